import re
from datetime import date

import pytest

from sayan.terminology import CODE_SETS, Origin, find_terminology
from tests.terminology.reading import rows, rows_by_code

TERMINOLOGY = find_terminology(None)
BUNDLED = [name for name, found in TERMINOLOGY.items() if found.present]


@pytest.mark.parametrize("name", CODE_SETS)
def test_every_set_has_its_declared_columns_and_types(name):
    code_set = CODE_SETS[name]
    described = [row[:2] for row in rows(f"describe {TERMINOLOGY[name].query}")]
    assert described == [(c, code_set.types.get(c, "varchar").upper()) for c in code_set.columns]


@pytest.mark.parametrize("name", [name for name in BUNDLED if len(CODE_SETS[name].key) > 1])
def test_a_bundled_key_of_several_columns_is_unique(name):
    keys = rows(f"select {', '.join(CODE_SETS[name].key)} from ({TERMINOLOGY[name].query})")
    assert len(set(keys)) == len(keys) > 0


@pytest.mark.parametrize("name", [name for name in BUNDLED if len(CODE_SETS[name].key) == 1])
def test_bundled_codes_are_unique_and_fit_their_shape(name):
    code_set = CODE_SETS[name]
    for column in (*code_set.key, *code_set.aliases):
        codes = [code for (code,) in rows(f"select {column} from ({TERMINOLOGY[name].query})")]
        assert len({code.lower() for code in codes}) == len(codes) > 0
        assert [code for code in codes if not re.fullmatch(code_set.shape, code)] == []


@pytest.mark.parametrize(
    ("name", "possible", "impossible"),
    [
        ("icd_10_cm", ["E119", "QA00101"], ["E1", "25000", "E11.9"]),
        ("icd_10_pcs", ["0SRC0J9"], ["OSRC0J9", "0SRC0J"]),
        ("icd_9_cm", ["250", "V5869", "E8490"], ["25", "E11", "I10"]),
        ("ms_drg", ["001", "010", "999"], ["000", "64", "0291"]),
        ("provider", ["1234567893"], ["9990000001", "123456789"]),
        ("ethnicity", ["2135-2", "unk"], ["hispanic", "2135-2x"]),
    ],
)
def test_a_shape_needs_only_anchors_around_it(name, possible, impossible):
    anchored = re.compile(f"^{CODE_SETS[name].shape}$")
    assert [code for code in possible + impossible if anchored.search(code)] == possible


def test_an_absent_set_is_open_and_empty():
    provider = TERMINOLOGY["provider"]
    assert (provider.origin, provider.closed, provider.horizon) == (Origin.ABSENT, False, None)
    assert rows(provider.query) == []


@pytest.mark.parametrize(
    ("name", "closed", "horizon"),
    [
        ("icd_10_cm", True, date(2027, 3, 31)),
        ("bill_type", True, date(2026, 12, 31)),
        ("revenue_center", False, date(2026, 12, 31)),
        ("payer_type", False, date(2026, 12, 31)),
    ],
)
def test_how_far_a_bundled_set_can_refute_a_code(name, closed, horizon):
    found = TERMINOLOGY[name]
    assert (found.origin, found.closed, found.horizon) == (Origin.BUNDLE, closed, horizon)


def test_diagnoses_include_headings_and_deleted_and_new_codes():
    diagnoses = rows_by_code(TERMINOLOGY["icd_10_cm"])
    assert diagnoses["E11"][1] == "Type 2 diabetes mellitus"
    assert diagnoses["M545"][1] == "Low back pain"
    assert diagnoses["QA00101"][1] == "SCN2A-related neurodevelopmental disorder"


def test_drgs_carry_their_mdc_and_type_from_the_first_to_the_newest_version():
    drgs = rows_by_code(TERMINOLOGY["ms_drg"])
    assert {code: drgs[code][:2] for code in ("001", "470", "775", "807", "210", "999")} == {
        "001": (None, "P"),
        "470": ("08", "P"),
        "775": ("14", "M"),
        "807": ("14", "M"),
        "210": ("05", "P"),
        "999": (None, None),
    }


def test_bill_types_join_a_facility_to_a_frequency():
    bill_types = rows_by_code(TERMINOLOGY["bill_type"])
    assert bill_types["137"] == ("Hospital, outpatient: replaces a bill",)
    assert {"111", "32A", "781", "871"} <= bill_types.keys()
    assert not {"116", "191", "911"} & bill_types.keys()


def test_revenue_codes_that_decide_a_category_are_listed():
    deciding = """
        0024 0114 0115 0116 0118 0124 0125 0126 0128 0134 0135 0136 0138 0144 0145 0146 0148 0154
        0155 0156 0158 0173 0174 0204 0235 0450 0451 0452 0456 0459 0490 0499 0513 0540 0547 0650
        0651 0652 0655 0656 0657 0658 0659 0762 0905 0981 1002
    """
    assert set(deciding.split()) <= rows_by_code(TERMINOLOGY["revenue_center"]).keys()
