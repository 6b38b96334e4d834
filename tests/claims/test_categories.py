"""Service categories, with a provider table and the HCPCS ranges."""

from tests.claims.cases import (
    LONG_TERM,
    PSYCHIATRIC,
    REHABILITATION,
    SPECIALIST_SETS,
    SUBSTANCE_USE,
    THERAPIST,
    by_line,
    cases,
)
from tests.support.builds import given_rows
from tests.support.rows import HOSPITAL_X, inpatient, institutional, professional

LABELS = "service_category_1, service_category_2, service_category_3"
GROUPER = "claims_preprocessing.service_category_grouper"


def labels(first, second, third=None):
    return first, second, third or second


def acute(kind):
    return labels("inpatient", "acute inpatient", kind)


def radiology(kind):
    return labels("outpatient", "outpatient radiology", kind)


OTHER = labels("other", "other")
LAB = labels("ancillary", "lab")
ED = labels("outpatient", "emergency department")
CLINIC = labels("outpatient", "outpatient hospital or clinic")
DRUG = labels("outpatient", "pharmacy")
OFFICE_OTHER = labels("office-based", "office-based other")


def pro(*services, **columns):
    """One professional claim, from a (place of service, HCPCS) for each line."""
    return [
        professional("C", "3/5", n=n, pos=pos, hcpcs=hcpcs, **columns)
        for n, (pos, hcpcs) in enumerate(services, 1)
    ]


def bill(bill_type, *services, **columns):
    """One institutional claim, from a (revenue code, HCPCS) for each line."""
    return [
        institutional("C", "3/5", n=n, bill=bill_type, rev=rev, hcpcs=hcpcs, **columns)
        for n, (rev, hcpcs) in enumerate(services, 1)
    ]


def stay(drg, *revenue_codes, **columns):
    return [
        inpatient("C", "3/5", "3/8", n=n, drg=drg, rev=rev, **columns)
        for n, rev in enumerate(revenue_codes, 1)
    ]


PROFESSIONAL = {
    "office visit": (pro(("11", "99213")), [labels("office-based", "office-based visit")]),
    "office surgery": (pro(("11", "20610")), [labels("office-based", "office-based surgery")]),
    "a code with a letter is not office surgery": (pro(("11", "1036F")), [OFFICE_OTHER]),
    "without a place a drug is pharmacy and a scan is nothing": (
        pro((None, "J1100"), (None, "70450")),
        [DRUG, OTHER],
    ),
    "colonoscopy is outpatient surgery": (
        pro(("22", "29881"), ("22", "45378")),
        [labels("outpatient", "outpatient surgery")] * 2,
    ),
    "lab beats the hospital setting": (pro(("21", "80053")), [LAB]),
    "a drug beats telehealth": (pro(("02", "J1100")), [DRUG]),
    "telehealth beats office surgery": (
        pro(("10", "20610")),
        [labels("office-based", "telehealth visit")],
    ),
    "a therapist counts in the office only": (
        pro(("11", "1036F"), ("22", "1036F"), rendering_npi=THERAPIST),
        [labels("office-based", "office-based pt/ot/st"), CLINIC],
    ),
    "all nuclear medicine is pet": (
        pro(("11", "78306"), ("22", "78306")),
        [labels("office-based", "office-based radiology", "pet"), radiology("pet")],
    ),
    "a substance use diagnosis changes nothing": (
        pro(("22", "99213"), diagnosis_code_type="icd-10-cm", diagnosis_code_1="F1020"),
        [CLINIC],
    ),
}

INSTITUTIONAL = {
    "scans and labs leave an emergency claim": (
        bill("131", ("0450", "99284"), ("0351", "70450"), ("0300", "80053"), ("0270", None)),
        [ED, radiology("ct"), LAB, ED],
    ),
    "nuclear medicine stays on an emergency claim": (
        bill("131", ("0450", None), ("0341", "78306"), ("0320", "71046"), ("0610", "70551")),
        [ED, ED, radiology("general"), radiology("mri")],
    ),
    "drugs and observation leave a stay": (
        stay("470", "0120", "0250", "0450", "0762"),
        [
            acute("surgical"),
            labels("inpatient", "pharmacy"),
            acute("surgical"),
            labels("outpatient", "observation"),
        ],
    ),
    "drugs stay with a vaginal delivery": (
        stay("807", "0112", "0250"),
        [acute("l/d - vaginal delivery")] * 2,
    ),
    "drugs leave a cesarean delivery": (
        stay("788", "0112", "0250"),
        [acute("l/d - cesarean delivery"), labels("inpatient", "pharmacy")],
    ),
    "one intensive nursery line marks the claim": (
        stay("831", "0120", "0174"),
        [acute("l/d - newborn nicu")] * 2,
    ),
    "one therapy line marks the claim": (
        bill("131", ("0420", "97110"), ("0270", None)),
        [labels("outpatient", "outpatient pt/ot/st")] * 2,
    ),
    "a DRG makes an outpatient bill inpatient": (
        bill("131", ("0300", "80053"), drg_code_type="ms-drg", drg_code="291"),
        [acute("medical")],
    ),
    "bill type 31x is acute": (bill("311", ("0551", None)), [acute("acute inpatient - other")]),
    "bill type 28x is acute": (bill("281", ("0120", None)), [acute("acute inpatient - other")]),
    "an urgent care code takes a stay without a DRG": (
        bill("111", ("0120", None), ("0510", "S9088")),
        [labels("outpatient", "urgent care")] * 2,
    ),
    "a substance use diagnosis leaves a stay acute": (
        stay("897", "0120", diagnosis_code_type="icd-10-cm", diagnosis_code_1="F1020"),
        [acute("medical")],
    ),
}

FACILITIES = {
    kind: (stay("193", "0120", facility_npi=npi), [labels("inpatient", kind)])
    for npi, kind in {
        PSYCHIATRIC: "inpatient psychiatric",
        REHABILITATION: "inpatient rehabilitation",
        SUBSTANCE_USE: "inpatient substance use",
        LONG_TERM: "inpatient long term acute care",
    }.items()
} | {
    "rehabilitation beats substance use for outpatients": (
        bill("131", ("0510", None), facility_npi=SUBSTANCE_USE),
        [labels("outpatient", "outpatient rehabilitation")],
    ),
    "only the first facility of a claim counts": (
        [
            inpatient("C", "3/5", "3/8", n=2, facility_npi=None),
            inpatient("C", "3/5", "3/8", n=9, facility_npi=HOSPITAL_X),
            inpatient("C", "3/5", "3/8", n=10, facility_npi=PSYCHIATRIC),
        ],
        [acute("medical")] * 3,
    ),
}

CLAIM_TYPES = {
    "no rule is tried on an undetermined line": (
        pro(("23", "99284"), claim_type="undetermined"),
        [OTHER],
    ),
    "a claim rule skips the professional lines of a mixed claim": (
        [institutional("C", "3/5", rev="0450"), professional("C", "3/5", n=2, pos="99")],
        [ED, OTHER],
    ),
}


@cases(PROFESSIONAL | INSTITUTIONAL | FACILITIES | CLAIM_TYPES, code_sets=SPECIALIST_SETS)
def test_labels(built, expected):
    assert by_line(built, LABELS) == expected


@given_rows(
    medical_claim=stay("470", "0120", "0250", "0450", "0762"),
    code_sets=SPECIALIST_SETS,
)
def test_the_grouper_keeps_losing_candidates_in_order(built):
    ranked = built.rows(
        GROUPER,
        "duplicate_row_number, priority",
        where="claim_line_number = 2 and service_category_1 <> 'other'",
    )
    assert ranked == [(1, 7), (2, 21), (3, 23), (4, 27)]


@cases(
    {
        "first of a range": (pro(("22", "80047")), "lab"),
        "last of a range": (pro(("22", "80499")), "lab"),
        "just outside a range": (pro(("22", "80046")), CLINIC[1]),
        "a range ending in a letter": (pro(("22", "0202U")), "lab"),
        "another letter inside that range": (pro(("22", "0202T")), CLINIC[1]),
        "a letter inside a numeric range": (pro(("22", "1100F")), CLINIC[1]),
        "a short code inside a range": (pro(("22", "8005")), CLINIC[1]),
        "a long code inside a range": (pro(("22", "800531")), CLINIC[1]),
        "lower case": (pro(("22", "j1100")), CLINIC[1]),
        "equipment": (pro(("22", "E0601")), "durable medical equipment"),
        "dialysis": (pro(("22", "90935")), "dialysis"),
        "therapy": (pro(("22", "97161")), "outpatient pt/ot/st"),
        "a visit on a bill of no other kind": (bill("851", ("0510", "G0463")), CLINIC[1]),
    },
    code_sets=SPECIALIST_SETS,
)
def test_ranges_stand_in_for_ccs_without_claiming_a_category(built, expected):
    assert by_line(built, "service_category_2") == [expected]
    assert set(built.rows(GROUPER, "ccs_category")) == {None}


@given_rows(
    medical_claim=[
        professional("A", "3/5", paid_amount=1),
        professional("B", "3/5", claim_type=None, paid_amount=20),
        professional("C", "3/5", claim_type="Professional", paid_amount=300),
        professional("D", "3/5", person_id=None, paid_amount=4000),
    ],
    code_sets=SPECIALIST_SETS,
)
def test_lines_without_a_known_type_or_a_person_are_left_out_and_counted(built):
    assert by_line(built, "claim_id") == ["A"]
    left_out = [
        (entry.row_count, entry.paid_amount)
        for entry in built.result.reconciliation
        if (entry.data_source, entry.stage) == (built.source, "core") and entry.reason
    ]
    assert sorted(left_out) == [(1, 4000), (2, 320)]
