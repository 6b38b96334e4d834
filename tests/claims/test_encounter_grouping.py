"""Which lines share an encounter, and of what type."""

from tests.claims.cases import cases, encounters, notices
from tests.support.builds import given_rows
from tests.support.rows import (
    CLINICIAN_P,
    CLINICIAN_Q,
    HOSPITAL_X,
    HOSPITAL_Y,
    UNLISTED_NPI,
    day,
    inpatient,
    institutional,
    professional,
)

ACUTE = "acute inpatient"
ED = "emergency department"
HOSPICE = "inpatient hospice"
ASC = "ambulatory surgery center"
CLINIC = "outpatient hospital or clinic"
ORPHAN = "orphaned claim"
VISIT = ("office visit", None)


def emergency(claim_id, start, end=..., **columns):
    return institutional(claim_id, start, end, rev="0450", **columns)


def billed_by(npi, facility=None):
    return {"billing_npi": npi, "facility_npi": facility}


def hospice(claim_id, start, end):
    return inpatient(claim_id, start, end, bill="821", drg=None)


@cases(
    {
        "interim bills on following days": (
            [inpatient("A", "1/10", "1/31", disp="30"), inpatient("B", "2/1", "2/9")],
            ["A B"],
        ),
        "a discharge and a readmission next day": (
            [inpatient("A", "1/10", "1/31"), inpatient("B", "2/1", "2/9")],
            ["A", "B"],
        ),
        "an interim bill that ends on the day the next starts": (
            [inpatient("A", "4/1", "4/5", disp="30"), inpatient("B", "4/5", "4/9")],
            ["A B"],
        ),
        "a discharge and a readmission on one day": (
            [inpatient("A", "4/1", "4/5"), inpatient("B", "4/5", "4/9")],
            ["A", "B"],
        ),
        "an interim bill, and another hospital's on the same day": (
            [
                inpatient("A", "4/1", "4/5", disp="30"),
                inpatient("B", "4/5", "4/9", facility_npi=HOSPITAL_Y),
            ],
            ["A", "B"],
        ),
        "an interim bill with the same start": (
            [inpatient("A", "4/1", "4/1", disp="30"), inpatient("B", "4/1", "4/9")],
            ["A B"],
        ),
        "the same end": ([inpatient("A", "4/1", "4/5"), inpatient("B", "4/5", "4/5")], ["A B"]),
        "a claim from elsewhere that ends between two linked claims": (
            [
                inpatient("A", "5/1", "5/10"),
                inpatient("B", "5/11", "5/12", facility_npi=HOSPITAL_Y),
                inpatient("C", "5/8", "5/20"),
            ],
            ["A B C"],
        ),
        "an overlapping claim from elsewhere that ends later": (
            [
                inpatient("A", "6/1", "6/2"),
                inpatient("B", "6/10", "6/12"),
                inpatient("C", "6/1", "6/30"),
                inpatient("D", "6/5", "7/2", facility_npi=HOSPITAL_Y),
            ],
            ["A B C", "D"],
        ),
        "no facility": (
            [inpatient(claim, "7/1", "7/4", facility_npi=None) for claim in "AB"],
            ["A", "B"],
        ),
        "a facility missing from the provider table": (
            [inpatient(claim, "7/1", "7/4", facility_npi=UNLISTED_NPI) for claim in "AB"],
            ["A B"],
        ),
        "interim bills with only a billing NPI": (
            [
                inpatient("A", "3/20", "3/31", disp="30", **billed_by(UNLISTED_NPI)),
                inpatient("B", "4/1", "4/9", **billed_by(UNLISTED_NPI, facility=" ")),
            ],
            ["A B"],
        ),
        "a hospital named as the facility and then as the biller": (
            [inpatient("A", "7/1", "7/4"), inpatient("B", "7/2", "7/6", **billed_by(HOSPITAL_X))],
            ["A B"],
        ),
        "two billers": (
            [
                inpatient("A", "7/1", "7/4", **billed_by(HOSPITAL_X)),
                inpatient("B", "7/1", "7/4", **billed_by(HOSPITAL_Y)),
            ],
            ["A", "B"],
        ),
        "two facilities with one biller": (
            [
                inpatient("A", "7/1", "7/4", **billed_by(HOSPITAL_X)),
                inpatient("A", "7/1", "7/4", n=2, **billed_by(HOSPITAL_X, facility=UNLISTED_NPI)),
                inpatient("B", "7/1", "7/4", **billed_by(HOSPITAL_X, facility=HOSPITAL_X)),
            ],
            ["A A.2", "B"],
        ),
        "emergency claims with only a billing NPI": (
            [emergency(claim, "4/1", **billed_by(HOSPITAL_X)) for claim in "AB"],
            ["A B"],
        ),
        "only a claim's first facility links it": (
            [
                inpatient("A", "7/1", "7/4"),
                inpatient("A", "7/1", "7/4", n=2, facility_npi=HOSPITAL_Y),
                inpatient("B", "7/2", "7/6", facility_npi=HOSPITAL_Y),
            ],
            ["A A.2", "B"],
        ),
        "a change of plan": (
            [inpatient("A", "7/1", "7/4"), inpatient("B", "7/2", "7/6", plan="b", member_id="M2")],
            ["A B"],
        ),
        "emergency claims that share a day": (
            [emergency("A", "4/1", "4/2"), emergency("B", "4/2", "4/3")],
            ["A B"],
        ),
        "emergency claims on following days": (
            [emergency("A", "4/1"), emergency("B", "4/2")],
            ["A", "B"],
        ),
        "a professional emergency claim next day": (
            [emergency("A", "8/1"), professional("B", "8/2", pos="23")],
            ["A B"],
        ),
        "a professional emergency claim two days later": (
            [emergency("A", "8/1"), professional("B", "8/3", pos="23")],
            ["A", "B"],
        ),
    }
)
def test_claims_merge_into_stays(built, expected):
    assert sorted(encounters(built)) == expected
    assert notices(built) == []


@given_rows(
    medical_claim=[
        inpatient("A", "1/1", "1/5", disp="30"),
        inpatient("B", "1/6", None),
        inpatient("B", "1/6", None, n=2, claim_line_start_date=day("1/8")),
        inpatient("C", "9/1", "9/3", facility_npi=HOSPITAL_Y),
    ]
)
def test_a_claim_without_an_end_ends_on_its_latest_date_and_is_reported(built):
    assert encounters(built, "length_of_stay, discharge_disposition_code") == {
        "A B B.2": (7, "01"),
        "C": (2, "01"),
    }
    (notice,) = notices(built)
    assert notice.startswith("1 ")
    assert "no end date" in notice


@cases(
    {
        f"discharged on {end}": (
            [inpatient("A", "3/1", "3/5", discharge_date=end), professional("V", "6/15")],
            {"A": (ACUTE, 4), "V": VISIT},
        )
        for end in ("9999-12-31", "2999-12-31", "2099-12-31", "2078-12-31", "1900-01-01")
    }
    | {
        f"admitted on {start}": (
            [inpatient("A", "3/1", "3/5", admission_date=start), professional("V", "1/15")],
            {"A": (ACUTE, 4), "V": VISIT},
        )
        for start in (
            "0001-01-01",
            "1753-01-01",
            "1899-12-30",
            "1900-01-01",
            "1970-01-01",
            "9999-12-31",
        )
    }
    | {
        "a stay with no real end": (
            [inpatient("A", "3/1", "9999-12-31"), professional("V", "6/15")],
            {"A": (ACUTE, 1), "V": VISIT},
        ),
        "a stay with no real start": (
            [inpatient("A", "1900-01-01", "3/5"), professional("V", "1/15")],
            {"A": (ACUTE, None), "V": VISIT},
        ),
        "an emergency visit": (
            [emergency("A", "3/1", "9999-12-31"), professional("V", "6/15")],
            {"A": (ED, 1), "V": VISIT},
        ),
        "a surgery centre": (
            [professional("A", "3/1", "9999-12-31", pos="24"), professional("V", "6/15", pos="22")],
            {"A": (ASC, 1), "V": (CLINIC, None)},
        ),
    }
)
def test_a_placeholder_date_takes_in_no_other_care_and_is_reported(built, expected):
    assert encounters(built, "encounter_type, length_of_stay") == expected
    (notice,) = notices(built)
    assert notice.startswith("1 medical lines have a placeholder date")


@given_rows(medical_claim=[inpatient("A", "3/1", "3/5", drg="990", discharge_date="9999-12-31")])
def test_a_placeholder_stays_on_its_line_and_does_not_excuse_an_unknown_code(built):
    assert built.rows("medical_claim", "discharge_date, drg_code") == [(day("9999-12-31"), None)]


@cases(
    {
        "of two stays the lower closing claim wins": (
            [
                inpatient("A", "4/1", "4/5"),
                inpatient("B", "4/5", "4/9"),
                professional("P", "4/5", pos="21"),
            ],
            {"A P": ACUTE, "B": ACUTE},
        ),
        "claim ids compare as text": (
            [
                inpatient("C9", "4/1", "4/5"),
                inpatient("C10", "4/5", "4/9"),
                professional("P", "4/5", pos="21"),
            ],
            {"C9": ACUTE, "C10 P": ACUTE},
        ),
        "capitals come before small letters": (
            [
                inpatient("a", "4/1", "4/5"),
                inpatient("B", "4/5", "4/9"),
                professional("P", "4/5", pos="21"),
            ],
            {"a": ACUTE, "B P": ACUTE},
        ),
        "a claim is split by its lines' starts": (
            [
                inpatient("A", "4/1", "4/5"),
                professional("P", "4/5", "4/20"),
                professional("P", "4/6", n=2),
            ],
            {"A P": ACUTE, "P.2": "office visit"},
        ),
        "an admission takes the doctor and the lab but not the emergency room": (
            [
                inpatient("A", "9/1", "9/4"),
                emergency("E", "9/1"),
                institutional("E", "9/1", n=2, rev="0300", hcpcs="80053"),
                professional("P", "9/1", pos="23"),
            ],
            {"A E.2 P": ACUTE, "E": ED},
        ),
        "an emergency visit takes other outpatient bills": (
            [emergency("E", "9/1"), institutional("O", "9/1", rev="0510")],
            {"E O": ED},
        ),
        "hospice takes professional lines": (
            [hospice("H", "12/1", "12/9"), professional("P", "12/3", pos="34")],
            {"H P": HOSPICE},
        ),
        "hospice wins its tie with office imaging": (
            [hospice("H", "12/1", "12/9"), professional("P", "12/3", hcpcs="71046")],
            {"H P": HOSPICE},
        ),
        "hospice yields professional lines to a nursing stay": (
            [
                hospice("H", "12/1", "12/9"),
                inpatient("N", "12/1", "12/9", bill="211", drg=None),
                professional("P", "12/3", pos="34"),
            ],
            {"H": HOSPICE, "N P": "inpatient skilled nursing"},
        ),
        "hospice keeps its own claim from the emergency room": (
            [
                inpatient("H", "12/1", "12/9", bill="821", drg=None, rev="0450"),
                emergency("E", "12/1"),
            ],
            {"H": HOSPICE, "E": ED},
        ),
        "an outpatient nursing bill starts an inpatient stay": (
            [institutional("N", "3/1", "3/9", bill="231")],
            {"N": "inpatient skilled nursing"},
        ),
        "drugs and observation alone start no stay": (
            [
                inpatient("A", "3/1", "3/3", rev="0250"),
                inpatient("A", "3/1", "3/3", n=2, rev="0762"),
            ],
            {"A A.2": CLINIC},
        ),
        "an undetermined line joins nothing": (
            [inpatient("A", "3/1", "3/9"), professional("U", "3/2", claim_type="undetermined")],
            {"A": ACUTE, "U": ORPHAN},
        ),
    }
)
def test_lines_attach_to_stays(built, expected):
    assert encounters(built) == expected


def office_day(*services):
    return [professional("C", "3/6", n=n, hcpcs=code) for n, code in enumerate(services, 1)]


@cases(
    {
        "imaging and an outside lab leave an office visit": (
            [
                *office_day("99213", "80053", "71046"),
                professional("L", "3/6", pos="81", hcpcs="80053"),
            ],
            {"C C.2": "office visit", "C.3": "office visit radiology", "L": "lab - orphaned"},
        ),
        "surgery names the day": (
            office_day("99213", "20610", "J1100"),
            {"C C.2 C.3": "office visit surgery"},
        ),
        "then an injection": (office_day("97110", "J1100"), {"C C.2": "office visit injections"}),
        "then therapy": (office_day("99213", "97110"), {"C C.2": "office visit pt/ot/st"}),
        "then a visit, whoever gave it": (
            [
                professional("A", "3/6", pos="02", rendering_npi=CLINICIAN_P),
                professional("B", "3/6", rendering_npi=CLINICIAN_Q),
            ],
            {"A B": "office visit"},
        ),
        "then telehealth": (
            [*office_day("80053"), professional("T", "3/6", pos="10")],
            {"C T": "telehealth"},
        ),
        "undated office lines are one day": (
            [professional(claim, None, hcpcs="1036F") for claim in "AB"],
            {"A B": "office visit - other"},
        ),
        "other undated lines are orphaned": (
            [professional(claim, None, pos="20") for claim in "AB"],
            {"A": ORPHAN, "B": ORPHAN},
        ),
        "a monthly bill makes an encounter for each date": (
            [
                institutional("D", "10/2", bill="721"),
                institutional("D", "10/4", bill="721", n=2),
                institutional("D", "10/6", bill="721", n=3),
                professional("P", "10/4", pos="41", hcpcs="A0428"),
            ],
            {"D": "dialysis", "D.2 P": "dialysis", "D.3": "dialysis"},
        ),
        "a scan joins its reading": (
            [
                institutional("I", "11/4", hcpcs="70450"),
                institutional("I", "11/4", n=2, rev="0510", hcpcs="99213"),
                professional("P", "11/4", pos="22", hcpcs="70450"),
            ],
            {"I P": "outpatient radiology", "I.2": CLINIC},
        ),
        "a hospital injection takes the day": (
            [institutional("I", "11/4", hcpcs="J1100"), professional("P", "11/4", pos="22")],
            {"I P": "outpatient injections"},
        ),
        "surgery centre spans join when they share a day": (
            [
                professional("A", "11/11", "11/12", pos="24"),
                professional("B", "11/12", "11/13", pos="24"),
                professional("C", "11/14", pos="24"),
                professional("L", "11/13", pos="81", hcpcs="80053"),
            ],
            {"A B L": ASC, "C": ASC},
        ),
        "a span that ends before it starts holds nothing": (
            [professional("A", "11/11", "11/9", pos="24")],
            {"A": ORPHAN},
        ),
        "an undated record stretches the last span": (
            [
                professional("A", "11/11", pos="24"),
                professional("B", None, "11/20", pos="24"),
                professional("L", "11/15", pos="81", hcpcs="80053"),
            ],
            {"A L": ASC, "B": ORPHAN},
        ),
    }
)
def test_lines_group_by_day(built, expected):
    assert encounters(built) == expected


@given_rows(
    medical_claim=[
        professional("C", "3/5", pos="20"),
        professional("C", "3/5", n=2, pos="99", person_id="P2"),
    ]
)
def test_two_persons_on_a_claim_are_grouped_apart_and_reported(built):
    assert encounters(built, "person_id, encounter_type") == {
        "C": ("P1", "urgent care"),
        "C.2": ("P2", ORPHAN),
    }
    (notice,) = notices(built)
    assert notice.startswith("1 ")
    assert "more than one person" in notice
