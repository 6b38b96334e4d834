"""The 50 service categories, and the rules that make a line a candidate for each.

A line takes its candidate with the lowest priority number. Conditions read the attributes that
`attributes.py` derives; one that comes out null does not hold.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sayan.sql.quoting import literals


@dataclass(frozen=True)
class Category:
    priority: int
    level_1: str
    level_2: str
    level_3: str = ""
    """Empty where it repeats level 2."""
    professional: str = ""
    """Makes a professional line a candidate."""
    line: str = ""
    """Makes an institutional line a candidate."""
    claim: str = ""
    """Met by one institutional line, makes every institutional line of the claim a candidate."""

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.level_1, self.level_2, self.level_3 or self.level_2

    @property
    def bit(self) -> int:
        """This category's place in a line's set of candidates."""
        return 1 << self.priority


def _codes(codes: str) -> str:
    return literals(codes.split())


INPATIENT_BILLS = _codes(
    "11 12 15 16 17 18 21 22 25 26 27 28 31 41 42 45 46 47 48 61 62 65 66 67 68 82"
)
OFFICE_PLACES = _codes("11 02 10")

_VAGINAL_DRGS = "768 796 797 798 805 806 807"
_CESAREAN_DRGS = "783 784 785 786 787 788"
_NICU_DRGS = "789 790 791 792 793 794"
_DELIVERY_DRGS = f"{_VAGINAL_DRGS} {_CESAREAN_DRGS} 795"
_VAGINAL_SERVICES = "59400 59409 59410 59610 59612 59614"
_CESAREAN_SERVICES = "59510 59514 59515 59618 59620 59622"
_DELIVERY_SERVICES = _codes(f"{_VAGINAL_SERVICES} {_CESAREAN_SERVICES}")
_HOME_HEALTH_BILLS = _codes("31 32 33 34 35 36 37 38")
_THERAPISTS = literals(
    (
        "Occupational Health",
        "Occupational Medicine",
        "Occupational Therapist in Private Practice",
        "Occupational Therapy Assistant",
        "Physical Therapist",
        "Physical Therapist in Private Practice",
        "Physical Therapy Assistant",
        "Speech Language Pathologist",
        "Speech-Language Assistant",
    )
)

_MATERNITY = "inpatient and mdc in ('14', '15')"
_NICU_ROOM = "rev in ('0173', '0174')"
_PHARMACY_REVENUE = "(rev3 in ('025', '026', '063', '089') or rev = '0547')"
_OBSERVATION = "hcpcs in ('G0378', 'G0379')"
_AMBULANCE = "hcpcs between 'A0425' and 'A0436'"
_URGENT_CARE = "hcpcs in ('S9088', '99051', 'S9083')"
_EMERGENCY = f"hcpcs in {_codes('99281 99282 99283 99284 99285 G0380 G0381 G0382 G0383 G0384')}"
_HOSPICE = "hcpcs in ('Q5001', 'Q5002', 'Q5003', 'Q5009')"
_LAB = "ccs in (233, 234, 235)"
_DIALYSIS = "ccs in (57, 58, 91)"
_THERAPY = "ccs in (212, 213, 215)"
_SURGERY = "(ccs between 1 and 176 or ccs in (229, 230, 231, 232, 244))"
_CLINIC = f"pos in {_codes('15 17 19 22 49 50 60 71 72')}"
_SUBSTANCE_USE_FACILITY = "taxonomy in ('324500000X', '261QR0405X', '101YA0400X')"
_PSYCHIATRIC_FACILITY = "taxonomy in ('283Q00000X', '273R00000X')"
_DIALYSIS_FACILITY = f"taxonomy in {_codes('2472R0900X 163WD1100X 163WH0500X 261QE0700X')}"
_REHABILITATION_FACILITY = "taxonomy in " + _codes(
    "283X00000X 273Y00000X 261QR0400X 315D00000X 261QR0401X 208100000X 225400000X 324500000X"
    " 2278P1005X 261QR0405X 2081S0010X 261QR0404X"
)
_CT, _MRI, _PET = "'Computerized tomography'", "'Magnetic resonance'", "'Nuclear medicine'"
_IMAGING = {
    "general": f"modality not in ({_CT}, {_MRI}, {_PET})",
    "ct": f"modality = {_CT}",
    "mri": f"modality = {_MRI}",
    "pet": f"modality = {_PET}",
}


def _outpatient_radiology(priority: int, kind: str) -> Category:
    return Category(priority, "outpatient", "outpatient radiology", kind,
                    line=f"outpatient and {_IMAGING[kind]}",
                    professional=f"pos <> '11' and {_IMAGING[kind]}")  # fmt: skip


def _office_radiology(priority: int, kind: str) -> Category:
    return Category(priority, "office-based", "office-based radiology", kind,
                    professional=f"pos = '11' and {_IMAGING[kind]}")  # fmt: skip


# fmt: off
CATEGORIES = (
    Category(1, "outpatient", "pharmacy",
             line=f"outpatient and ({_PHARMACY_REVENUE} or ccs = 240)",
             professional="ccs = 240 and (pos <> '11' or pos is null)"),
    Category(2, "outpatient", "observation",
             line=f"rev = '0762' or {_OBSERVATION}",
             professional=_OBSERVATION),
    Category(3, "ancillary", "durable medical equipment",
             line="outpatient and ccs = 243",
             professional="ccs = 243"),
    Category(4, "ancillary", "ambulance",
             line=f"outpatient and ({_AMBULANCE} or rev = '0540')",
             professional=f"{_AMBULANCE} or pos in ('41', '42')"),
    Category(5, "ancillary", "lab",
             line=f"outpatient and (bill2 = '14' or {_LAB})",
             professional=f"pos = '81' or {_LAB}"),
    Category(6, "inpatient", "acute inpatient", "l/d - vaginal delivery",
             claim=f"{_MATERNITY} and drg in {_codes(_VAGINAL_DRGS)}",
             professional=f"pos = '21' and hcpcs in {_codes(_VAGINAL_SERVICES)}"),
    Category(7, "inpatient", "pharmacy",
             line=f"inpatient and {_PHARMACY_REVENUE}"),
    Category(8, "inpatient", "acute inpatient", "l/d - cesarean delivery",
             claim=f"{_MATERNITY} and drg in {_codes(_CESAREAN_DRGS)}",
             professional=f"pos = '21' and hcpcs in {_codes(_CESAREAN_SERVICES)}"),
    Category(9, "inpatient", "acute inpatient", "l/d - newborn",
             claim=f"{_MATERNITY} and drg = '795'"),
    Category(10, "inpatient", "acute inpatient", "l/d - newborn nicu",
             claim=f"{_MATERNITY} and (drg in {_codes(_NICU_DRGS)}"
                   f" or ({_NICU_ROOM} and drg not in {_codes(_DELIVERY_DRGS)}))"),
    Category(11, "inpatient", "acute inpatient", "l/d - other",
             claim=f"{_MATERNITY} and drg not in {_codes(f'{_DELIVERY_DRGS} {_NICU_DRGS}')}"
                   f" and (not {_NICU_ROOM} or rev is null)"),
    Category(12, "inpatient", "inpatient substance use",
             claim=f"inpatient and {_SUBSTANCE_USE_FACILITY}",
             professional="pos = '55'"),
    Category(13, "inpatient", "inpatient hospice",
             claim="inpatient and (bill2 = '82'"
                   f" or rev in {_codes('0115 0125 0135 0145 0155 0235 0655 0656 0658')})",
             professional="pos = '34'"),
    Category(14, "inpatient", "inpatient psychiatric",
             claim=f"inpatient and {_PSYCHIATRIC_FACILITY}",
             professional="pos in ('51', '56')"),
    Category(15, "inpatient", "inpatient rehabilitation",
             claim="inpatient and taxonomy in ('283X00000X', '273Y00000X')",
             professional="pos = '61'"),
    Category(16, "inpatient", "inpatient long term acute care",
             claim="inpatient and taxonomy = '282E00000X'"),
    Category(17, "inpatient", "skilled nursing",
             professional="pos in ('31', '32') and (ccs <> 243 or ccs is null)"),
    Category(18, "inpatient", "skilled nursing", "inpatient part A",
             claim="bill2 = '21'"),
    Category(19, "inpatient", "skilled nursing", "inpatient part B",
             claim="bill2 = '22'"),
    Category(20, "inpatient", "acute inpatient", "medical",
             claim="inpatient and medical_surgical in ('M', 'MED', 'MEDICAL')"),
    Category(21, "inpatient", "acute inpatient", "surgical",
             claim="inpatient and medical_surgical in ('P', 'SURG', 'SURGICAL')"),
    Category(22, "outpatient", "urgent care",
             claim=f"(rev = '0456' and bill2 in ('13', '71', '73')) or {_URGENT_CARE}",
             professional=f"pos = '20' or {_URGENT_CARE}"),
    Category(23, "inpatient", "acute inpatient", "acute inpatient - other",
             claim="inpatient",
             professional=f"pos = '21' and (hcpcs is null or hcpcs not in {_DELIVERY_SERVICES})"),
    _outpatient_radiology(24, "general"),
    _outpatient_radiology(25, "ct"),
    _outpatient_radiology(26, "mri"),
    Category(27, "outpatient", "emergency department",
             claim=f"rev in {_codes('0450 0451 0452 0459 0981')} or (outpatient and {_EMERGENCY})",
             professional=f"pos = '23' or {_EMERGENCY}"),
    _outpatient_radiology(28, "pet"),
    _office_radiology(29, "general"),
    Category(30, "office-based", "pharmacy",
             professional="pos = '11' and ccs = 240"),
    _office_radiology(31, "ct"),
    _office_radiology(32, "mri"),
    _office_radiology(33, "pet"),
    Category(34, "office-based", "office-based visit",
             professional="pos = '11' and ccs = 227"),
    Category(35, "office-based", "telehealth visit",
             professional="pos in ('02', '10')"),
    Category(36, "office-based", "office-based surgery",
             professional=f"pos in {OFFICE_PLACES} and hcpcs between '10021' and '69999'"
                          " and hcpcs_is_digits"),
    Category(37, "office-based", "office-based pt/ot/st",
             professional=f"pos = '11' and ({_THERAPY} or rendering_specialty in {_THERAPISTS})"),
    Category(38, "office-based", "office-based other",
             professional="pos = '11'"),
    Category(39, "outpatient", "ambulatory surgery center",
             claim="outpatient and (rev in ('0490', '0499') or taxonomy = '261QA1903X')",
             professional="pos = '24'"),
    Category(40, "outpatient", "dialysis",
             claim=f"outpatient and (bill2 = '72' or {_DIALYSIS_FACILITY} or {_DIALYSIS}"
                   f" or rev3 in {_codes('082 083 084 085 088')})",
             professional=f"pos = '65' or {_DIALYSIS}"),
    Category(41, "outpatient", "home health",
             claim=f"bill2 in {_HOME_HEALTH_BILLS}",
             professional="pos = '12'"),
    Category(42, "outpatient", "outpatient surgery",
             claim=f"outpatient and {_SURGERY}",
             professional=f"{_CLINIC} and {_SURGERY}"),
    Category(43, "outpatient", "skilled nursing",
             claim="bill2 in ('23', '28')"),
    Category(44, "outpatient", "outpatient hospice",
             claim=f"outpatient and (bill2 = '81' or rev in {_codes('0650 0651 0652 0657 0659')}"
                   f" or ({_HOSPICE} and (bill2 not in {_HOME_HEALTH_BILLS} or bill2 is null)))",
             professional=_HOSPICE),
    Category(45, "outpatient", "outpatient psychiatric",
             claim=f"outpatient and (rev in ('0513', '0905') or {_PSYCHIATRIC_FACILITY})",
             professional="pos in ('52', '53')"),
    Category(46, "outpatient", "outpatient rehabilitation",
             claim=f"outpatient and {_REHABILITATION_FACILITY}",
             professional="pos = '62'"),
    Category(47, "outpatient", "outpatient pt/ot/st",
             claim=f"outpatient and {_THERAPY}",
             professional=f"pos <> '11' and ({_THERAPY} or facility_specialty in {_THERAPISTS})"),
    Category(48, "outpatient", "outpatient substance use",
             claim=f"outpatient and {_SUBSTANCE_USE_FACILITY}",
             professional="pos in ('57', '58')"),
    Category(49, "outpatient", "outpatient hospital or clinic",
             claim=f"outpatient and (bill2 in {_codes('13 43 44 71 72 73 74 75 76 77 79')}"
                   " or ccs = 227)",
             professional=_CLINIC),
    Category(50, "other", "other"),
)
# fmt: on

FALLBACK = CATEGORIES[-1]
"""For a line with no candidate, as every undetermined line is."""


def _those(wanted: Callable[[Category], bool]) -> list[Category]:
    found = [category for category in CATEGORIES if wanted(category)]
    if not found:
        raise LookupError("no such service category")
    return found


def wins(*labels: str) -> str:
    """Whether a line's `category` has one of these labels at level 2 or 3."""
    found = _those(lambda category: not set(labels).isdisjoint(category.labels[1:]))
    return f"category in {literals(category.priority for category in found)}"


def has_candidate(label: str) -> str:
    """Whether a line's `candidates`, losers included, have this label at level 2 or 3."""
    found = _those(lambda category: label in category.labels[1:])
    return f"(candidates & {sum(category.bit for category in found)}) <> 0"
