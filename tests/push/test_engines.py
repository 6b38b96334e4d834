"""Each of Sayan's engines as the source."""

import pytest

import sayan
from tests.push.places import LocalDelta
from tests.support.builds import given_rows
from tests.support.rows import professional, span

pytestmark = pytest.mark.batched


@given_rows(
    eligibility=[span("1/1", "1/31")],
    medical_claim=[professional("C1", "1/5", paid_amount="100.25")],
)
def test_a_table_and_a_view_arrive_from_the_engine(built, tmp_path_factory):
    place = LocalDelta(tmp_path_factory.mktemp("lake"))
    wanted = {
        "core.medical_claim": ["claim_id", "claim_start_date", "paid_amount", "tuva_last_run"],
        "core.cost": ["year_month", "total_paid"],
    }

    sayan.push(place.address, target=built.target.address, only=[*wanted])

    for name, columns in wanted.items():
        [row] = (row for row in place.rows(name) if row["data_source"] == built.source)
        assert [tuple(map(row.get, columns))] == built.rows(name, ", ".join(columns))
