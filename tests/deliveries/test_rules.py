"""What each rule keeps. The cases share one build, each as a source."""

from dataclasses import replace
from zipfile import ZipFile

import pytest

from sayan.engines import Engine, open_engine
from sayan.tools.explain.claim import explain_claim
from tests.deliveries.projects import build_project, claim, write_files, write_settings
from tests.test_portability import unsafe_constructs

pytestmark = pytest.mark.batched

KEYS = {"combine": "by_key", "version": "x_seq", "replaces": "x_original", "void": "x_status = 'V'"}
NET = {"net": True, "void": "x_status = 'V'"}
MONTHS = {"combine": "by_month", "month_of": "paid_date"}

# A rule (None for the table's), the rows by file, and the claims and amounts that stand.
CASES = {
    "a_claim_comes_whole": (
        None,
        {"202401": [claim("A", 1), claim("A", 2, n=2), claim("B", 3)], "202402": [claim("A", 4)]},
        [("A", 4), ("B", 3)],
    ),
    "file_date_beats_the_name": (
        None,
        {"202401": [claim("A", 1, file_date="2024-03-01")], "202402": [claim("A", 2)]},
        [("A", 1)],
    ),
    "one_file_of_several_deliveries": (
        None,
        {"all": [claim("A", 1, file_name="c_Mar2024.txt"), claim("A", 2, file_name="c_Feb2024")]},
        [("A", 1)],
    ),
    "an_order_that_does_not_matter": (
        None,
        {"east": [claim("A", 1)], "west": [claim("B", 2)]},
        [("A", 1), ("B", 2)],
    ),
    "rows_without_a_key_stay": (
        None,
        {"202401": [claim(None, 1, x_seq=1)], "202402": [claim(None, 2, x_seq=2)]},
        [(None, 1), (None, 2)],
    ),
    "versions_in_text": (
        None,
        {"202401": [claim("A", 1, x_seq="V10")], "202402": [claim("A", 2, x_seq="v9")]},
        [("A", 1)],
    ),
    "a_denied_line": (
        None,
        {"202401": [claim("A", 1), claim("A", 2, 2, x_status="V")]},
        [("A", 1)],
    ),
    "an_original_names_itself": (None, {"202401": [claim("A", 1, x_original="A")]}, [("A", 1)]),
    "two_replace_one_that_never_came": (
        None,
        {
            "202401": [claim("B", 1, x_original="A")],
            "202402": [claim("B", 1, x_original="A"), claim("C", 2, x_original="A")],
        },
        [("C", 2)],
    ),
    "a_reversal_beside_the_replacement": (
        None,
        {"202401": [claim("A", 5), claim("R", -5, x_original="A"), claim("B", 4, x_original="A")]},
        [("B", 4)],
    ),
    "nothing_stands": (
        None,
        {
            "202401": [claim("A", 1), claim("B", 2, x_original="A")],
            "202402": [claim("B", 0, x_status="V")],
        },
        [],
    ),
    "a_source_exempted": (
        {"combine": "append"},
        {"202401": [claim("A", 1)], "202402": [claim("A", 2)]},
        [("A", 1), ("A", 2)],
    ),
    "parts_of_the_newest": (
        {"combine": "newest"},
        {"202401": [claim("A", 1)], "202402_ip": [claim("B", 2)], "202402_op": [claim("C", 3)]},
        [("B", 2), ("C", 3)],
    ),
    "rows_without_a_month": (
        MONTHS,
        {
            "202401": [claim("A", 1), claim("B", 2), claim("C", 3, paid_date="2024-01-05")],
            "202402": [claim("B", 4, paid_date="2024-01-20"), claim("D", 5)],
        },
        [("A", 1), ("B", 4), ("D", 5)],
    ),
    "a_chain_through_a_claim_that_is_gone": (
        MONTHS | {"replaces": "x_original"},
        {
            "202401": [
                claim("A", 1, paid_date="2024-01-05"),
                claim("X", 7, paid_date="2024-01-05"),
            ],
            "202402": [
                claim("B", 2, paid_date="2024-02-05", x_original="A"),
                claim("Y", 8, paid_date="2024-02-05", x_original="X"),
            ],
            "202403": [claim("C", 3, paid_date="2024-02-20", x_original="B")],
        },
        [("C", 3), ("X", 7)],
    ),
    "netted": (
        NET,
        {
            "202401": [claim("A", 9, service_unit_quantity=3), claim("B", 5), claim("Z", 0)],
            "202402": [
                claim("A", -9, service_unit_quantity=3),
                claim("A", 7, service_unit_quantity=2, x_seq="rebill"),
                claim("B", -5),
            ],
        },
        [("A", 7), ("Z", 0)],
    ),
    "a_partial_reversal_in_a_later_file": (
        NET | {"combine": "by_key"},
        {
            "202401": [claim("A", 100), claim("B", 50)],
            "202402": [claim("A", -30), claim("B", 50), claim("B", -20)],
        },
        [("A", 70), ("B", 30)],
    ),
    "voided_after_netting": (
        NET,
        {
            "202401": [claim("A", 9), claim("B", 0, x_status="V")],
            "202402": [claim("A", 0, x_status="V"), claim("B", 4)],
        },
        [("B", 4)],
    ),
}


def span(person, start, end):
    dates = {"enrollment_start_date": start, "enrollment_end_date": end}
    return {"person_id": person, "member_id": None, "payer": "Acme", "plan": "gold", **dates}


@pytest.fixture(scope="module")
def models():
    """What the build gave the engine to make."""
    seen, create = [], Engine.create
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Engine, "create", lambda *call: (seen.append(call[1]), create(*call)))
        yield seen


@pytest.fixture(scope="module")
def core(engine, tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("rules")
    files = {}
    for source, (_, own, _) in CASES.items():
        for name, rows in own.items():
            files.setdefault(f"{name}.csv", []).extend(r | {"data_source": source} for r in rows)
    write_files(folder / "medical_claim", files)

    fills = {"2024-01/rx.csv": [claim("A", 1)], "2024-02/rx.csv": [claim("A", 2)]}
    write_files(folder / "raw", fills, data_source="zipped")
    with ZipFile(folder / "pharmacy_claim.zip", "w") as archive:
        for name in fills:
            archive.write(folder / "raw" / name, name)

    spans = {
        "2023/12/members.csv": [
            span("P1", "2023-01-01", "2023-06-30"),
            span("P1", "2023-09-01", "2023-12-31"),
            span("P2", "2023-01-01", "2023-12-31"),
        ],
        "2024/01/members.csv": [span("P1", "2023-01-01", "2023-05-31")],
    }
    write_files(folder / "members", spans, data_source="modelled")
    (folder / "models").mkdir()
    (folder / "models/eligibility.sql").write_text(
        "select person_id, member_id, payer, plan, enrollment_start_date, enrollment_end_date,"
        " data_source, _file as file_name from raw.members"
    )
    patient = {"person_id": "P1", "patient_id": "1", "data_source": "clinic"}
    people = {
        "Mar2024.csv": [patient | {"city": "Old"}],
        "Apr2024.csv": [patient | {"city": "New"}],
    }
    write_files(folder / "patient", people)

    rules = [rule | {"data_source": source} for source, (rule, *_) in CASES.items() if rule]
    others = [
        {"table": t, "combine": "by_key"} for t in ("pharmacy_claim", "eligibility", "patient")
    ]
    types = dict.fromkeys(("enrollment_start_date", "enrollment_end_date"), "date")
    sources = {"members": {"path": "members", "types": types}}
    write_settings(folder, [KEYS, *rules, *others], sources=sources)
    return build_project(folder, engine.new_target())


@pytest.mark.parametrize("source", CASES)
def test_the_claims_that_stand(core, source):
    found = replace(core, source=source).rows("input_layer.medical_claim", "claim_id, paid_amount")
    assert found == CASES[source][2]


@pytest.mark.only_on("duckdb")
def test_combining_keeps_to_the_constructs_that_engines_read_alike(core, models):
    own = [each for each in models if "sifted__" in each.query + each.name]
    assert own
    assert {found for each in own for found in unsafe_constructs(each.query)} == set()


def test_a_netted_line_has_its_last_bills_columns_and_quantity(core):
    own, columns = replace(core, source="netted"), "x_seq, service_unit_quantity"
    assert own.rows("medical_claim", columns, where="claim_id = 'A'") == [("rebill", 2)]
    entries = own.rows("data_quality.reconciliation", "reason, row_count, paid_amount")
    assert ("summed into another row of its line", 2, 0) in entries
    assert ("its line nets to zero", 2, 0) in entries


def test_the_folders_in_an_archive_date_its_members(core):
    assert core.rows("pharmacy_claim", "paid_amount") == [2]


def test_the_folders_behind_a_model_date_its_rows_and_a_members_spans_come_whole(core):
    found = core.rows("input_layer.eligibility", "person_id, cast(enrollment_end_date as varchar)")
    assert found == [("P1", "2023-05-31"), ("P2", "2023-12-31")]


def test_a_clinical_record_comes_from_the_newest_delivery(core):
    assert core.rows("input_layer.patient", "city") == ["New"]


def test_a_claim_of_which_nothing_stands_is_explained_by_its_versions(core):
    with open_engine(core.target) as engine:
        (found,) = explain_claim(engine, "A", "nothing_stands")
    assert found.lines == []
    assert [(v.claim_id, v.file, v.paid_amount, v.set_aside_because) for v in found.versions] == [
        ("A", "medical_claim/202401.csv", 1, "replaced under another id"),
        ("B", "medical_claim/202401.csv", 2, "sent again in a later delivery"),
        ("B", "medical_claim/202402.csv", 0, "void"),
    ]
