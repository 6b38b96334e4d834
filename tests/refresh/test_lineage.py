"""Impact's lineage. `test_reference_pages` checks that the written file is current."""

import pytest

from sayan.contract import CORE_TABLES, INPUT_TABLES
from sayan.sql.lineage import NO_ORIGINS, ROWS, trace
from sayan.sql.model import Model
from sayan.transform.normalize.rows import promoted
from sayan.trust import outputs
from sayan.trust.tracing import Tracer


def three_columns(name):
    return {column: frozenset([(name, column)]) for column in "abc"} | {ROWS: NO_ORIGINS}


@pytest.mark.parametrize(
    ("query", "of_x", "of_rows"),
    [
        ("select a + b as x from s.t where c > 0", "t.a t.b", "t.c"),
        ("select b, sum(a) as x from s.t group by 1", "t.a", "t.b"),
        ("select t.a as x from s.t join s.u on u.b = t.b", "t.a", "t.b u.b"),
        ("select t.a as x from s.t left join s.u on u.b = t.b", "t.a", ""),
        ("select u.a as x from s.t left join s.u on u.b = t.b", "t.b u.a u.b", ""),
        ("select a as x from s.t union all select b from s.u", "t.a u.b", ""),
        ("with w as (select a as x, b from s.t) select * from w", "t.a", ""),
        ("select a as x from s.t where b in (select c from s.u)", "t.a", "t.b u.c"),
    ],
)
def test_what_a_column_and_the_rows_depend_on(query, of_x, of_rows):
    found = trace(query, three_columns)
    names = [" ".join(sorted(f"{t[2:]}.{c}" for t, c in found[each])) for each in ("x", ROWS)]
    assert names == [of_x, of_rows]


def test_a_new_model_is_traced_without_being_described():
    deaths = f"select person_id, birth_date from {promoted('eligibility')} where death_flag = 1"
    models = [
        Model("work.death", "a span", deaths),
        Model("mortality.person", "a person", "select distinct person_id from work.death"),
    ]
    assert Tracer(models).origins("mortality.person") == {
        ("eligibility", "person_id"),
        ("eligibility", "death_flag"),
    }


def test_every_core_table_is_an_output():
    assert {f"core.{name}" for name in CORE_TABLES} <= outputs.built_in().keys()


def test_member_months_read_the_spans_alone():
    columns = "person_id member_id payer plan data_source enrollment_start_date enrollment_end_date"
    assert outputs.built_in()["member_months"] == {"eligibility": set(columns.split())}


def test_categories_read_their_own_header_codes_but_not_the_others():
    reads = outputs.built_in()["service_categories"]["medical_claim"]
    assert {"bill_type_code", "drg_code"} <= reads
    assert reads.isdisjoint({"admit_type_code", "discharge_disposition_code", "paid_amount"})


def test_claims_bear_on_member_months_only_where_attribution_is_computed_from_them():
    assert "medical_claim" not in outputs.built_in()["core.member_month"]
    reads = outputs.behind(["core.member_month"], computes_attribution=True)
    assert {"hcpcs_code", "rendering_npi"} <= reads["medical_claim"]


def test_a_mart_on_an_input_table_reads_all_of_it():
    assert outputs.behind(["input_layer.eligibility"]) == {
        "eligibility": set(INPUT_TABLES["eligibility"].types)
    }
