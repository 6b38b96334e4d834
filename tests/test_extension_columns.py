from datetime import date
from decimal import Decimal

import pytest

from sayan import SayanError
from sayan.contract import CORE_TABLES, INPUT_TABLES
from sayan.contract.extensions import find_extensions
from sayan.engines import open_engine
from sayan.errors import ConfigError, InputError
from sayan.tools.explain.column import explain_column
from tests.support.rows import (
    CLINICIAN_P,
    CLINICIAN_Q,
    HOSPITAL_X,
    HOSPITAL_Y,
    MEMBER,
    fill,
    institutional,
    span,
)

pytestmark = pytest.mark.batched

CLAIMS = ("eligibility", "medical_claim", "pharmacy_claim")
SHARED = (
    "condition",
    "encounter",
    "location",
    "medication",
    "patient",
    "practitioner",
    "procedure",
)
PAIRS = (*CLAIMS, "appointment", "immunization", "lab_result", "observation", *SHARED)
DERIVED = ("member_month", "cost", "utilization", "person_id_crosswalk")

CODES = {
    "diagnosis_code_type": "icd-10-cm",
    "diagnosis_code_1": "I10",
    "procedure_code_type": "icd-10-pcs",
    "procedure_code_1": "0DTJ4ZZ",
    "rendering_npi": CLINICIAN_P,
    "billing_npi": HOSPITAL_Y,
}
# One row for each pair. The claims also give each shared table a row or more.
ROWS = {
    table: {name: "C1" for name in INPUT_TABLES[table].key if name != "data_source"}
    for table in PAIRS
} | {
    "eligibility": span(),
    "medical_claim": institutional("A", "3/5", **CODES),
    "pharmacy_claim": fill(
        "R", "3/5", ndc_code="00000000001", prescribing_provider_npi=CLINICIAN_Q
    ),
}
ATTRIBUTION = {**MEMBER, "year_month": "202403"}

TYPED = {
    "x_amount": ("decimal(12,3)", Decimal("1234.567")),
    "x_day": ("date", date(2024, 2, 29)),
    "x_flag": ("boolean", False),
    "x_count": ("bigint", 2**53 + 1),
    "x_text": ("varchar", " 007 "),
}
AWKWARD = (
    *("X_Mixed", "x_x_twice", "x_two words", 'x_say "hi"', "x_it's", "x_select", "x_größe"),
    *("x_core.patient", "x_a--b", "x_rowid", "x_main", "x_{0}\\1", "x__sayan_row"),
)


def extended(table):
    typed = {name: value for name, (_, value) in TYPED.items()}
    return {**typed, **{name: name for name in AWKWARD}, f"x_of_{table}": table}


def quoted(names):
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


def extras(built, table):
    return [name for name in built.columns(f"core.{table}") if name not in CORE_TABLES[table].types]


def explained(built, name):
    with open_engine(built.target) as engine:
        return [(route.goes_to, route.note) for route in explain_column(engine, name)]


@pytest.fixture(scope="module", params=[False, True], ids=["kept", "stripped"])
def strip(request):
    return request.param


@pytest.fixture(scope="module")
def everything(build, strip):
    return build(
        **{t: [{**ROWS[t], **extended(t), "unmarked": "u", "rowid": "r"}] for t in PAIRS},
        provider_attribution=[{**ATTRIBUTION, "x_panel": "north"}],
        types={table: {name: kind for name, (kind, _) in TYPED.items()} for table in PAIRS},
        vars={"passthrough": {"strip": True}} if strip else {},
    )


@pytest.mark.parametrize("table", PAIRS)
def test_a_column_reaches_its_own_core_table_with_its_value_and_type(
    everything, strip, table, engine
):
    given = {engine.spelling(name): value for name, value in extended(table).items()}
    final = {name: name[2:] if strip else name for name in given}
    in_input = everything.columns(f"input_layer.input_layer__{table}")
    in_core = everything.columns(f"core.{table}")

    standard = list(CORE_TABLES[table].types)
    place = standard.index("file_date" if table in CLAIMS else "ingest_datetime")
    added = [final[name] for name in in_input if name in given]
    assert list(in_core) == [*standard[:place], *added, *standard[place:]]
    assert [in_core[final[name]] for name in given] == [in_input[name] for name in given]
    schema = "intermediate" if table.endswith("_claim") else "normalized_layer"
    assert set(given) <= set(everything.columns(f"{schema}.normalized__{table}"))

    own, *from_claims = everything.rows(table, quoted(final.values()))
    assert own == tuple(given.values())
    assert set(from_claims) == ({(None,) * len(given)} if table in SHARED else set())


def test_derived_tables_get_no_extension_column(everything):
    assert [extras(everything, table) for table in DERIVED] == [[]] * 4


def test_only_clinical_encounters_have_a_value(everything, strip):
    assert everything.query(f"""
        select encounter_source_type, count({"text" if strip else "x_text"}) from core.encounter
        group by encounter_source_type order by encounter_source_type
    """) == [("claim", 0), ("clinical", 1)]


def test_a_column_on_provider_attribution_is_reported(everything):
    (notice,) = (notice for notice in everything.result.notices if "reach Core" in notice)
    assert notice.startswith("x_panel in provider_attribution")
    ((goes_to, note),) = explained(everything, "x_panel")
    assert goes_to is None
    assert "no Core table of its own" in note


def test_explain_gives_the_final_name_however_it_is_asked(everything, strip):
    for asked in ("x_of_patient", "OF_PATIENT"):
        ((goes_to, note),) = explained(everything, asked)
        assert goes_to == f"core.patient.{'' if strip else 'x_'}of_patient"
        assert "null on the rows that come from claims" in note
        assert ("passthrough.strip" in note) == strip


def test_explain_says_why_a_column_is_not_in_core(everything):
    goes_to, note = explained(everything, "x_unmarked")[0]
    assert goes_to is None
    assert "lacks the prefix x_" in note
    with pytest.raises(InputError, match=r"Did you mean x_amount\?.*run `sayan build`"):
        explained(everything, "x_amonut")


def test_overlapping_rows_keep_the_values_of_the_row_that_wins(build):
    built = build(
        eligibility=[span(x_note="from eligibility")],
        medical_claim=[ROWS["medical_claim"]],
        patient=[
            {"person_id": "P1", "patient_id": "1", "x_note": "dropped"},
            {"person_id": "P1", "patient_id": "1", "x_note": "kept", "data_source": "s2"},
        ],
        location=[
            {"location_id": HOSPITAL_X, "x_note": "same key"},
            {"location_id": HOSPITAL_Y, "x_note": "other source", "data_source": "s2"},
        ],
        practitioner=[{"practitioner_id": CLINICIAN_P, "x_note": "same key"}],
    )
    assert built.rows("patient", "data_source, x_note") == [("s1", None), ("s2", "kept")]
    assert built.rows("location", "location_id, data_source, x_note") == [
        (HOSPITAL_X, "s1", "same key"),
        (HOSPITAL_Y, "s1", None),
        (HOSPITAL_Y, "s2", "other source"),
    ]
    assert built.rows("practitioner", "practitioner_id, x_note") == [(CLINICIAN_P, "same key")]


def test_a_disabled_domain_adds_no_column_and_is_reported(build):
    built = build(
        eligibility=[span()],
        encounter=[{"encounter_id": "E1", "x_department": "ICU"}],
        vars={"clinical_enabled": False},
    )
    assert extras(built, "encounter") == []
    assert any("x_department in encounter does not reach" in n for n in built.result.notices)
    assert explained(built, "department") == [
        (None, "The clinical domain is turned off. Set clinical_enabled to true.")
    ]


@pytest.mark.slow_on("duckdb")
@pytest.mark.parametrize(("prefix", "strip"), [("Custom_", False), ("é. %'", True)])
def test_any_prefix_in_any_case_replaces_the_default(build, prefix, strip, engine):
    name = f"{prefix.upper()}origin"
    built = build(
        **{table: [{**row, name: "v", "x_other": "w"}] for table, row in ROWS.items()},
        vars={"passthrough": {"prefix": prefix, "strip": strip}},
    )
    final = "origin" if strip else engine.spelling(name)
    for table in PAIRS:
        assert extras(built, table) == [final]
        assert built.rows(table, quoted([final]))[0] == "v"


@pytest.mark.slow_on("duckdb")
def test_a_change_needs_only_a_rebuild_and_a_refused_one_changes_nothing(build, engine):
    target = engine.new_target()

    def rebuild(columns, **passthrough):
        row = {**ROWS["patient"], **columns}
        return build(target, patient=[row], vars={"passthrough": passthrough})

    first = rebuild({"x_old": "1", "x_gone": "2"})
    for columns, settings in (({"x_person_id": "3"}, {"strip": True}), ({}, {"prefix": ""})):
        with pytest.raises(ConfigError):
            rebuild(columns, **settings)
        assert first.rows("patient", "x_old, x_gone") == [("1", "2")]
        assert first.rows("input_layer.patient", "x_old") == ["1"]

    second = rebuild({"x_renamed": "1", "x_added": "4"})
    assert extras(second, "patient") == ["x_renamed", "x_added"]
    assert second.rows("patient", "x_renamed, x_added") == [("1", "4")]


@pytest.mark.parametrize(
    ("passthrough", "expected"),
    [
        (True, "passthrough must be a mapping"),
        (["x_"], "passthrough must be a mapping"),
        ({"mode": "strict"}, "passthrough.mode is not a known setting. Use one of: prefix, strip"),
        ({"prefix": ""}, "passthrough.prefix must not be empty"),
        ({"prefix": 1}, "passthrough.prefix must be text"),
        ({"prefix": None}, "passthrough.prefix must be text"),
        ({"strip": "true"}, "passthrough.strip must be true or false, without quotes"),
        ({"strip": 1}, "passthrough.strip must be true or false"),
    ],
)
def test_invalid_settings_are_refused(build, passthrough, expected):
    with pytest.raises(SayanError, match=expected):
        build(vars={"passthrough": passthrough})


@pytest.mark.parametrize("table", PAIRS)
@pytest.mark.parametrize(
    ("names", "prefix", "strip", "expected"),
    [
        (["x_Data_Source"], "x_", True, r"x_Data_Source would collide .*strip to false"),
        (["x_tuva_last_run"], "x_", True, r"x_tuva_last_run would collide .*Rename"),
        (["x_"], "x_", True, r"x_ has no name left .*Rename"),
        (["x_a", "X_A"], "x_", False, r"X_A and x_a would both become .*Rename one"),
        (["tuva_last_run"], "tuva_", False, r"tuva_last_run collides .*narrower"),
        (["data_source"], "DATA", False, r"standard column .*data_source.*narrower prefix"),
    ],
)
def test_collisions_name_the_column_and_the_remedy(table, names, prefix, strip, expected):
    with pytest.raises(ConfigError, match=expected) as error:
        find_extensions(table, dict.fromkeys(names, "varchar"), prefix, strip)
    assert f"{table}." in str(error.value)


@pytest.mark.parametrize("table", PAIRS)
def test_a_standard_name_is_free_while_it_keeps_the_prefix(table):
    (found,) = find_extensions(table, {"x_data_source": "varchar"}, "x_", strip=False)
    assert found.core_name == "x_data_source"
