"""Stays, and the care that follows a discharge."""

from functools import partial

from sayan.tools.demo.care.pattern import (
    Bill,
    Covers,
    Line,
    Onset,
    Pattern,
    ambulance,
    anesthesia,
    facility,
    professional,
    reading,
)
from sayan.tools.demo.pharmacy import Drug
from sayan.tools.demo.population import Condition
from sayan.tools.demo.providers import Provider

ACQUIRED_IN_HOSPITAL = ("D62", "O70.0", "K56.7")
"""The diagnoses below that are not present on admission."""

_emergent = partial(Pattern, admit_type="1", admit_source="1")
_elective = partial(Pattern, admit_type="3", admit_source="2", once=True)
_transfer = partial(Pattern, rate=0, admit_type="3", admit_source="4")
_newborn = partial(Pattern, admit_type="4", admit_source="5", onset=Onset.BIRTH)
_delivery = partial(_elective, ages=(20, 39), sex="female")


def _per_day(provider: Provider, bill_type: str, revenue: str, price: int) -> Bill:
    return facility(
        provider,
        bill_type,
        Line(None, price, revenue, daily=True),
        Line(None, price // 15, "0250", daily=True),
    )


def _rounds(provider: Provider, place: str) -> Bill:
    return professional(provider, place, Line("99232", 80, daily=True), covers=Covers.ALL_DAYS)


def _hospital(price: int, room: str, *departments: str) -> Bill:
    """A stay paid by the case: half for the room, and the rest shared among departments."""
    codes = ("0250", "0300", *departments)
    lines = [Line(None, price // 2 // len(codes), code) for code in codes]
    return facility(Provider.HOSPITAL, "111", Line(None, price // 2, room), *lines)


def _medical(price: int, room: str = "0120") -> tuple[Bill, ...]:
    return (
        _hospital(price, room, "0450", "0324"),
        professional(Provider.EMERGENCY, "23", Line("99285", 175)),
        professional(Provider.HOSPITALIST, "21", Line("99223", 172)),
        _rounds(Provider.HOSPITALIST, "21"),
        professional(Provider.HOSPITALIST, "21", Line("99239", 113), covers=Covers.LAST_DAY),
        reading("21", "71045", 9),
        ambulance(40),
    )


def _surgical(
    price: int, surgeon: Provider, hcpcs: str, fee: int, anesthesia_hcpcs: str
) -> tuple[Bill, ...]:
    return (
        _hospital(price, "0120", "0360", "0272", "0370", "0710"),
        professional(surgeon, "21", Line(hcpcs, fee)),
        anesthesia("21", anesthesia_hcpcs, fee // 3),
    )


def _birth(price: int, hcpcs: str, fee: int, anesthesia_hcpcs: str) -> tuple[Bill, ...]:
    return (
        _hospital(price, "0122", "0720"),
        professional(Provider.OBSTETRICIAN, "21", Line(hcpcs, fee)),
        anesthesia("21", anesthesia_hcpcs, 620),
    )


def _nursery(price: int, room: str, line: Line) -> tuple[Bill, ...]:
    return _hospital(price, room), professional(Provider.PEDIATRICIAN, "21", line)


def _recovery(diagnoses: str) -> tuple[Pattern, Pattern]:
    """A nursing facility, or nurses at home."""
    nursing = (
        _per_day(Provider.NURSING_FACILITY, "211", "0120", 520),
        professional(Provider.PRIMARY_CARE, "31", Line("99305", 132)),
    )
    home = facility(Provider.HOME_HEALTH, "329", Line("G0299", 190, "0551", units=4), copay=0)
    return (
        _transfer(
            f"nursing facility, {diagnoses}",
            diagnoses=diagnoses,
            bills=nursing,
            nights=(9, 28),
            referral_status="03",
        ),
        Pattern(
            f"home health, {diagnoses}",
            0,
            diagnoses,
            (home,),
            visits=8,
            over_days=28,
            referral_status="06",
        ),
    )


# fmt: off
_STROKE_REHAB = _transfer(
    "stroke rehabilitation", diagnoses="I69.351 I69.320", drg="057", nights=(10, 18),
    bills=(_per_day(Provider.REHAB_HOSPITAL, "111", "0128", 1650),
           _rounds(Provider.HOSPITALIST, "61")), referral_status="62")
_LONG_TERM_CARE = _transfer(
    "long-term acute care", diagnoses="J96.21 J18.9", drg="189", nights=(20, 30),
    bills=(_per_day(Provider.LONG_TERM_HOSPITAL, "111", "0120", 1600),
           _rounds(Provider.HOSPITALIST, "21")), referral_status="63")

PATTERNS = (
    _emergent("sepsis", 28, "A41.9 J18.9 J96.01 N17.9", _medical(15500, "0200"), drg="871",
              ages=(55, 120), nights=(4, 12),
              aftercare=(*_recovery("J18.9 M62.81"), _LONG_TERM_CARE)),
    _emergent("pneumonia", 16, "J18.9 E87.1 R09.02", _medical(7200), drg="194",
              ages=(50, 120), nights=(2, 6), aftercare=_recovery("J18.9 R53.1")),
    _emergent("heart failure stay", 220, "I11.0 I50.23 J96.01", _medical(10200), drg="291",
              condition=Condition.HEART_FAILURE, nights=(3, 8),
              aftercare=_recovery("I11.0 I50.22")),
    _emergent("lung disease stay", 120, "J44.1 J96.11 Z87.891", _medical(7000), drg="191",
              condition=Condition.COPD, nights=(2, 5)),
    _emergent("kidney infection", 14, "N10 B96.20 E86.0", _medical(6600), drg="690",
              ages=(65, 120), nights=(2, 5)),
    _emergent("stroke", 18, "I63.512 G81.91 R47.01", _medical(8600), drg="065",
              ages=(60, 120), nights=(3, 7), once=True, aftercare=(_STROKE_REHAB,)),
    _emergent("bowel infection", 10, "A08.4 E86.0 E87.6", _medical(6200), drg="392",
              ages=(2, 120), nights=(1, 4)),
    _emergent("hip fracture", 14, "S72.141A D62 W19.XXXA",
              (*_surgical(16500, Provider.ORTHOPEDIST, "27245", 1230, "01230"), ambulance(90)),
              drg="481", procedure="0QS606Z", ages=(72, 120), nights=(4, 7), once=True,
              aftercare=_recovery("S72.141D R26.89")),
    _emergent("gallbladder", 8, "K80.00 R11.2",
              _surgical(10800, Provider.SURGEON, "47562", 670, "00790"), drg="419",
              procedure="0FT44ZZ", ages=(20, 120), nights=(1, 4), once=True, drug=Drug.OXYCODONE),
    _elective("knee replacement", 20, "M17.11 M21.161",
              _surgical(14800, Provider.ORTHOPEDIST, "27447", 1300, "01402"), drg="470",
              procedure="0SRC0J9", ages=(52, 85), nights=(1, 3), drug=Drug.OXYCODONE,
              aftercare=_recovery("Z47.1 Z96.651")),
    _elective("colon resection", 6, "C18.7 K56.7 D62",
              _surgical(19000, Provider.SURGEON, "44140", 1360, "00790"), drg="330",
              procedure="0DTN0ZZ", ages=(48, 120), nights=(4, 10)),
    _elective("heart bypass", 6, "I25.110 D62",
              _surgical(33000, Provider.CARDIAC_SURGEON, "33533", 1850, "00567"), drg="236",
              procedure="02100Z9", ages=(52, 85), nights=(5, 10),
              aftercare=_recovery("Z48.812 Z95.1")),
    _delivery("vaginal delivery", 52, "O70.0 Z37.0 Z3A.39", _birth(4900, "59400", 2400, "01967"),
              drg="807", procedure="10E0XZZ", nights=(1, 3)),
    _delivery("cesarean delivery", 24, "O32.1XX0 Z37.0 Z3A.39",
              _birth(7400, "59510", 2650, "01961"),
              drg="788", procedure="10D00Z1", nights=(2, 4), drug=Drug.OXYCODONE),
    _newborn("healthy newborn", 88, "Z38.00 Z23", _nursery(1400, "0171", Line("99460", 92)),
             drg="795", nights=(1, 3)),
    _newborn("early newborn", 12, "Z38.01 P07.37 P59.0",
             _nursery(19000, "0173", Line("99477", 340)), drg="792", nights=(7, 18)),
    _emergent("psychiatric stay", 45, "F33.2 R45.851",
              (_per_day(Provider.PSYCHIATRIC_HOSPITAL, "111", "0124", 880),
               _rounds(Provider.PSYCHIATRIST, "51")),
              drg="885", condition=Condition.DEPRESSION, nights=(4, 12)),
    _emergent("withdrawal", 3, "F10.239 F17.210",
              (_per_day(Provider.ADDICTION_HOSPITAL, "111", "0126", 620),
               _rounds(Provider.PSYCHIATRIST, "55")), drg="897", ages=(21, 70), nights=(4, 14)),
    _emergent("last hospital stay", 30, "A41.9 R65.21 J96.01 Z66", _medical(17000, "0200"),
              drg="871", onset=Onset.DEATH, nights=(2, 9), discharge_status="20"),
    _elective("hospice stay", 30, "C25.9 G89.3|I50.84 R06.03",
              (facility(Provider.HOSPICE, "821", Line("Q5006", 1130, "0656", daily=True),
                        copay=0),),
              onset=Onset.DEATH, nights=(2, 8), discharge_status="41"),
)
# fmt: on
