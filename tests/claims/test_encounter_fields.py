"""What an encounter's row says about its lines."""

from decimal import Decimal

from tests.claims.cases import cases, encounters
from tests.support.builds import given_rows
from tests.support.rows import HOSPITAL_X, HOSPITAL_Y, day, inpatient, institutional, professional

DATES = "encounter_start_date, encounter_end_date, length_of_stay"
FLAGS = [
    *("observation", "lab", "dme", "ambulance", "pharmacy", "ed"),
    *("delivery", "newborn", "nicu", "snf_part_b"),
]


def dx(code, system="icd-10-cm"):
    return {"diagnosis_code_1": code, "diagnosis_code_type": system}


@given_rows(
    medical_claim=[
        inpatient("C1", "1/10", "1/31", disp="30", drg="193", admit_type_code="1", **dx("J189")),
        inpatient("C2", "2/1", "2/29", disp="30", drg="291", admit_type_code="2", **dx("I509")),
        inpatient("C3", "3/1", "3/6", disp="01", drg="470", admit_type_code="3", **dx("M170")),
    ]
)
def test_a_stay_is_admitted_by_its_first_claim_and_discharged_by_its_last(built):
    assert built.rows("encounter", DATES) == [(day("1/10"), day("3/6"), 56)]
    codes = "drg_code, primary_diagnosis_code, admit_type_code, discharge_disposition_code"
    assert built.rows("encounter", codes) == [("193", "J189", "1", "01")]
    assert built.rows("encounter", "facility_npi, facility_name, facility_type") == [
        (HOSPITAL_X, "Hospital X", "General hospital")
    ]


@cases(
    {
        "a same-day stay lasts a day": ([inpatient("A", "3/1", "3/1")], ("3/1", "3/1", 1)),
        "a reversed stay is negative": ([inpatient("A", "3/5", "3/1")], ("3/5", "3/1", -4)),
        "a stay without an end ends on its start": (
            [inpatient("A", "3/5", None)],
            ("3/5", "3/5", 1),
        ),
        "attached lines do not move a stay": (
            [inpatient("A", "3/1", "3/3"), professional("P", "3/3", "3/20", pos="21")],
            ("3/1", "3/3", 2),
        ),
        "a professional claim lengthens an emergency stay": (
            [institutional("A", "8/1", rev="0450"), professional("B", "8/2", pos="23")],
            ("8/1", "8/2", 1),
        ),
        "a surgery centre span": (
            [
                professional("A", "11/11", "11/12", pos="24"),
                professional("B", "11/12", "11/13", pos="24"),
            ],
            ("11/11", "11/13", 2),
        ),
        "a day ignores its lines' ends": ([professional("A", "3/1", "3/9")], ("3/1", "3/1", None)),
        "an orphaned claim ends at its last start": (
            [
                professional("A", "12/20", "12/21", pos="21"),
                professional("A", "12/22", "12/27", pos="21", n=2),
            ],
            ("12/20", "12/22", None),
        ),
        "a date in another century is kept": (
            [professional("A", "2205-01-01", claim_start_date=day("3/1"))],
            ("2205-01-01", "2205-01-01", None),
        ),
    }
)
def test_dates(built, expected):
    start, end, length = expected
    assert built.rows("encounter", DATES) == [(day(start), day(end), length)]


def clinic(claim_id, paid, **columns):
    return institutional(claim_id, "3/5", paid_amount=paid, **columns)


@cases(
    {
        "amounts add up across claims": (
            [
                clinic("A", 50, **dx("E119")),
                clinic("B", 30, **dx("I10")),
                clinic("C", 30, **dx("I10")),
            ],
            "I10",
        ),
        "a tie goes to the lowest": (
            [clinic("A", 5, **dx("I10")), clinic("B", 5, **dx("E119"))],
            "E119",
        ),
        "a refund beats no amount": (
            [clinic("A", None, **dx("E119")), clinic("B", -5, **dx("I10"))],
            "I10",
        ),
        "no diagnosis does not compete": ([clinic("A", 90), clinic("B", 1, **dx("I10"))], "I10"),
        "a claim has its largest diagnosis": (
            [clinic("A", 90, **dx("e11.9")), clinic("A", 1, n=2, **dx("I10"))],
            "I10",
        ),
        "undetermined lines keep their own": (
            [
                clinic("A", 90, claim_type="undetermined", **dx("e11.9")),
                clinic("A", 1, claim_type="undetermined", n=2, **dx("I10")),
            ],
            "E119",
        ),
        "an emergency stay reads its institutional claim": (
            [
                institutional("B", "8/2", rev="0450", **dx("I10")),
                professional("A", "8/1", pos="23", paid_amount=900, **dx("E119")),
            ],
            "I10",
        ),
        "and has none without one": ([professional("A", "8/1", pos="23", **dx("E119"))], None),
    }
)
def test_primary_diagnosis(built, expected):
    assert built.rows("encounter", "primary_diagnosis_code") == [expected]


@cases(
    {
        "best paid": ([clinic("A", 5), clinic("B", 6, facility_npi=HOSPITAL_Y)], HOSPITAL_Y),
        "tied": ([clinic("A", 5, facility_npi=HOSPITAL_Y), clinic("B", 5)], HOSPITAL_X),
    }
)
def test_a_day_takes_its_best_paid_facility(built, expected):
    assert built.rows("encounter", "facility_npi") == [expected]


@given_rows(
    medical_claim=[
        inpatient("A", "3/1", "3/3", n=10, drg_code_type=None, **dx("I10", "icd-9-cm")),
        inpatient("A", "3/1", "3/3", n=9, **dx("I10")),
    ]
)
def test_the_lowest_line_number_speaks_for_a_claim(built):
    assert built.rows("encounter", "drg_code_type, primary_diagnosis_code_type") == [
        ("ms-drg", "icd-10-cm")
    ]


@given_rows(
    medical_claim=[
        institutional("E", "3/1", "3/2", rev="0450"),
        institutional("N", "3/2", "3/9", bill="231", **dx("I10")),
        professional("P", "3/5", pos="31"),
    ]
)
def test_a_stay_that_keeps_only_attached_lines_still_has_a_row(built):
    found = encounters(built, f"encounter_type, {DATES}, facility_npi, primary_diagnosis_code")
    assert sorted(found) == ["E N", "P"]
    assert found["P"] == ("inpatient skilled nursing", day("3/2"), day("3/9"), 7, None, None)


@given_rows(
    medical_claim=[
        inpatient("A", "3/1", "3/3", paid_amount="0.10", charge_amount=7),
        inpatient("A", "3/1", "3/3", n=2, paid_amount="0.20"),
        professional("P", "3/3", pos="21", paid_amount="-0.05"),
        professional("P", "3/4", pos="21", n=2),
    ]
)
def test_amounts_are_exact_and_a_split_claim_counts_in_each_encounter(built):
    amounts = "paid_amount, allowed_amount, charge_amount"
    assert encounters(built, f"{amounts}, claim_count, inst_claim_count, prof_claim_count") == {
        "A A.2 P": (Decimal("0.25"), None, 7, 2, 1, 1),
        "P.2": (None, None, None, 1, 0, 1),
    }


def stay(**columns):
    return inpatient("A", "3/5", "3/8", **columns)


def visit(pos, hcpcs, n=1):
    return professional("P", "3/5", pos=pos, hcpcs=hcpcs, n=n)


@cases(
    {
        "a losing candidate raises a flag": ([stay(rev="0450")], {"ed"}),
        "so do attached lines": (
            [stay(), visit("23", "80053"), visit("21", "E0601", 2), visit("21", "G0378", 3)],
            {"ed", "lab", "dme", "observation"},
        ),
        "an emergency stay has no emergency flag": ([visit("23", "J1100")], {"pharmacy"}),
        "an office drug": ([visit("11", "J1100")], {"pharmacy"}),
        "an office lab": ([visit("11", "80053")], {"lab"}),
        "an office day has no observation flag": ([visit("11", "G0378")], set()),
        "dialysis has no pharmacy flag": (
            [visit("65", "90935"), visit("65", "J1100", 2), visit("41", "A0428", 3)],
            {"ambulance"},
        ),
        "nursing under part B": ([stay(bill="221", drg=None)], {"snf_part_b"}),
        "a delivery": (
            [stay(drg="807"), stay(drg="807", n=2, rev="0250")],
            {"delivery", "pharmacy"},
        ),
        "a newborn": ([stay(drg="795")], {"newborn"}),
        "a newborn in intensive care": ([stay(drg="790")], {"newborn", "nicu"}),
        "a delivery outside a stay": ([visit("21", "59400")], set()),
    }
)
def test_flags_are_one_or_zero(built, expected):
    assert built.rows("encounter", ", ".join(f"{name}_flag" for name in FLAGS)) == [
        tuple(int(name in expected) for name in FLAGS)
    ]


@cases(
    {
        "vaginal": ([stay(drg="807")], "vaginal"),
        "any cesarean line decides": ([stay(drg="807"), visit("21", "59510")], "cesarean"),
        "none": ([stay()], None),
    }
)
def test_delivery_type(built, expected):
    assert built.rows("encounter", "delivery_type") == [expected]
