"""CCSR's categories of diagnoses and procedures."""

from tests.marts.clinical_rows import clinical_diagnosis, given, stay, visit

CONDITIONS = "ccsr.ccsr__long_condition_category"


@given(visit("I110 E1122 Z9981 G20A1"))
def test_a_diagnosis_has_a_row_for_each_category_or_one_of_nulls(built):
    columns = "ccsr_category_rank, ccsr_category, is_ip_default_category, is_op_default_category"
    assert built.rows(CONDITIONS, f"code, {columns}") == [
        ("E1122", 1, "END003", 1, 1),
        ("E1122", 2, "END005", 0, 0),
        ("E1122", 3, "GEN003", 0, 0),
        ("G20A1", None, None, None, None),
        ("I110", 1, "CIR008", 0, 0),
        ("I110", 2, "CIR019", 1, 1),
        ("Z9981", 1, "FAC025", 0, 1),
    ]
    where = "records = 'diagnoses'"
    assert built.rows("ccsr.list_coverage", "unclassified_share", where=where) == [0.25]


@given(condition=[clinical_diagnosis(None, "I5023")])
def test_a_clinical_diagnosis_needs_no_encounter(built):
    assert built.rows(CONDITIONS, "ccsr_category, body_system") == [("CIR019", "Circulation")]


@given(stay("M1711", procedure="0SRC0J9"), stay("C187", "6/1", "6/3", "0DTN0ZZ"))
def test_a_procedure_keeps_its_row_with_or_without_a_category(built):
    columns = "code, ccsr_category, ccsr_parent_category"
    assert built.rows("ccsr.ccsr__long_procedure_category", columns) == [
        ("0DTN0ZZ", None, None),
        ("0SRC0J9", "MST006", "MST"),
    ]
    wide = built.rows("ccsr.ccsr__wide_procedure_category", "prccsr_car003, prccsr_mst006")
    assert wide == [(0, 0), (0, 1)]


@given(visit("I110 I5023 E1122"))
def test_the_wide_table_tells_the_first_diagnosis_from_later_ones(built):
    columns = "dxccsr_fac025, dxccsr_cir008, dxccsr_cir019, dxccsr_end003"
    assert built.rows("ccsr.ccsr__wide_condition_category", columns) == [(0, 1, 2, 3)]
