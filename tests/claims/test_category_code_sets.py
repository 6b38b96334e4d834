"""Service categories under a folder's own tables, and under the bundle alone."""

from tests.claims.cases import by_line, cases, encounters
from tests.support.builds import given_rows
from tests.support.code_sets import USUAL_SETS
from tests.support.rows import (
    HOSPITAL_X,
    UNLISTED_NPI,
    day,
    inpatient,
    institutional,
    professional,
)

GROUPER = "claims_preprocessing.service_category_grouper"
CLINIC = "outpatient hospital or clinic"
ACUTE = "acute inpatient"
PSYCHIATRIC = "inpatient psychiatric"
REHABILITATION = "inpatient rehabilitation"
SUBSTANCE_USE = "inpatient substance use"


def ccs(code, category, release, first=None, last=None):
    return {
        "hcpcs_code": code,
        "ccs_category": category,
        "release_year": release,
        "start_valid_date": first or f"{release}-01-01",
        "end_valid_date": last or f"{release}-12-31",
    }


SURGICAL = ["1", "2", "9", "10", "18", "76", "077", "99", "100", "176", "229", "244"]
NOT_SURGICAL = ["0", "177", "1000", "1X"]
OWN_TABLES = USUAL_SETS | {
    "ccs_services_procedures": [
        ccs("Z0001", "233", 2021),
        ccs("Z0001", "240", 2022),
        ccs("Z0001", "243", 2023),
        ccs("Z0002", "233", 2022),
        ccs("Z0003", "233", 2021, last="2022-12-31"),
        ccs("Z0003", "243", 2022),
        ccs("Z0004", "58", 2023),
        ccs("Z0004", "233", 2023),
        ccs("Z0005", "233", 2023, last="2023-06-30"),
        *(ccs(f"Y{category:0>4}", category, 2023) for category in SURGICAL + NOT_SURGICAL),
    ],
    "nitos": [{"hcpcs_code": "Z0006", "modality": "Magnetic resonance"}],
}


def service(code, start, **columns):
    return [professional("C", start, pos="22", hcpcs=code, **columns)]


@cases(
    {
        "first day of a window": (service("Z0001", "2022-01-01"), "240"),
        "last day of a window": (service("Z0001", "2021-12-31"), "233"),
        "before every window": (service("Z0001", "2020-12-31"), None),
        "no date": (service("Z0001", None), None),
        "later years use the newest release": (service("Z0001", "2024-03-05"), "243"),
        "a code missing from the newest release has lapsed": (service("Z0002", "2024-03-05"), None),
        "a window that ends within the newest year": (service("Z0005", "2023-07-01"), None),
        "that window in the year after": (service("Z0005", "2024-01-01"), "233"),
        "of two windows the later release wins": (service("Z0003", "2022-06-01"), "243"),
        "within a release the lowest text wins": (service("Z0004", "2023-06-01"), "233"),
        "the line's date comes before the claim's": (
            service("Z0001", "2022-01-01", claim_start_date=day("2021-12-01")),
            "240",
        ),
        "the admission date comes before the line's": (
            [institutional("C", "2022-01-02", hcpcs="Z0001", admission_date=day("2021-12-31"))],
            "233",
        ),
    },
    code_sets=OWN_TABLES,
)
def test_ccs_is_looked_up_by_date_and_never_doubles_a_line(built, expected):
    assert built.rows(GROUPER, "ccs_category", where="duplicate_row_number = 1") == [expected]
    assert by_line(built, "claim_id") == ["C"]


@cases(
    {name: (service(f"Y{name:0>4}", "3/5"), "outpatient surgery") for name in SURGICAL}
    | {name: (service(f"Y{name:0>4}", "3/5"), CLINIC) for name in NOT_SURGICAL},
    code_sets=OWN_TABLES,
)
def test_surgical_ccs_categories_are_a_range_of_numbers(built, expected):
    assert by_line(built, "service_category_2") == [expected]


@cases(
    {
        "lab": (service("80053", "3/5"), CLINIC),
        "imaging": (service("70450", "3/5"), CLINIC),
        "the table's own imaging": (service("Z0006", "3/5"), "mri"),
    },
    code_sets=OWN_TABLES,
)
def test_ranges_are_not_used_beside_a_table(built, expected):
    assert by_line(built, "service_category_3") == [expected]


def test_priorities_in_a_folder_replace_ours(build):
    columns = ("service_category_1", "service_category_2", "service_category_3", "priority")
    priorities = [
        ("outpatient", "emergency department", "emergency department", 1),
        ("ancillary", "lab", "lab", 2),
        ("outpatient", CLINIC, CLINIC, 3),
    ]
    built = build(
        medical_claim=[
            professional("A", "3/5", pos="23", hcpcs="80053"),
            professional("B", "4/5", pos="22", hcpcs="80053"),
        ],
        code_sets={"service_categories": [dict(zip(columns, p, strict=True)) for p in priorities]},
    )
    assert by_line(built, "service_category_2, encounter_type") == [
        ("emergency department", "emergency department"),
        ("lab", "lab - orphaned"),
    ]


def stay(*revenue_codes, **columns):
    return [
        inpatient("C", "3/5", "3/8", n=n, rev=rev, **columns)
        for n, rev in enumerate(revenue_codes, 1)
    ]


ROOMS = {
    PSYCHIATRIC: "0114 0124 0134 0144 0154 0204",
    REHABILITATION: "0024 0118 0128 0138 0148 0158",
    SUBSTANCE_USE: "0116 0126 0136 0146 0156 1002",
}


@cases(
    {rev: (stay(rev, "0300"), kind) for kind, codes in ROOMS.items() for rev in codes.split()}
    | {
        "two rooms of one kind": (stay("0114", "0204"), PSYCHIATRIC),
        "a general room as well": (stay("0124", "0120"), ACUTE),
        "the first room code as well": (stay("0124", "0100"), ACUTE),
        "the last room code as well": (stay("0124", "0219"), ACUTE),
        "a special charge is not a room": (stay("0124", "0220"), PSYCHIATRIC),
        "a line without a code is not a room": (stay("0124", None), PSYCHIATRIC),
        "rooms of two kinds": (stay("0124", "0128"), ACUTE),
        "no room": (stay("0300"), ACUTE),
        "0024 beside a general room": (stay("0024", "0120"), REHABILITATION),
        "1002 beside a general room": (stay("1002", "0120"), SUBSTANCE_USE),
    },
    code_sets={},
)
def test_an_unverified_facility_is_typed_by_its_rooms(built, expected):
    assert set(by_line(built, "service_category_2")) == {expected}


@cases(
    {
        "listed": (stay("0124", facility_npi=HOSPITAL_X), ACUTE),
        "missing from a complete table": (stay("0124", facility_npi=UNLISTED_NPI), ACUTE),
    },
    code_sets=OWN_TABLES,
)
def test_rooms_do_not_type_a_facility_that_could_be_looked_up(built, expected):
    assert by_line(built, "service_category_2") == [expected]


@given_rows(
    medical_claim=[
        inpatient("A", "3/1", "3/5", facility_npi=UNLISTED_NPI),
        inpatient("B", "3/3", "3/9", facility_npi=UNLISTED_NPI),
    ],
    code_sets={},
)
def test_stays_merge_on_an_unverified_facility(built):
    assert encounters(built, "facility_npi, facility_name") == {"A B": (UNLISTED_NPI, None)}


def outpatient_bill(system, drg):
    return [institutional("C", "3/5", drg_code_type=system, drg_code=drg)]


@cases(
    {
        "unverified": (outpatient_bill("apr-drg", "139"), ("139", "acute inpatient - other")),
        "malformed": (outpatient_bill("apr-drg", "000"), (None, CLINIC)),
        "unlisted": (outpatient_bill("ms-drg", "990"), (None, CLINIC)),
        "of no system": (outpatient_bill(None, "193"), (None, CLINIC)),
    },
    code_sets={},
)
def test_a_drg_marks_a_claim_inpatient_unless_it_is_known_to_be_wrong(built, expected):
    assert by_line(built, "drg_code, service_category_3") == [expected]


DRG_KINDS = {
    "246": ("Surgical", "surgical"),
    "247": ("SURG", "surgical"),
    "248": ("p", "surgical"),
    "291": ("Medical", "medical"),
    "998": (None, "acute inpatient - other"),
}


@cases(
    {
        str(kind): ([inpatient("C", "3/5", "3/7", drg=drg)], category)
        for drg, (kind, category) in DRG_KINDS.items()
    },
    code_sets={
        "ms_drg": [
            {"ms_drg_code": drg, "medical_surgical": kind} for drg, (kind, _) in DRG_KINDS.items()
        ]
    },
)
def test_a_drgs_kind_may_be_spelled_out_in_any_case(built, expected):
    assert by_line(built, "service_category_3") == [expected]
