"""Care in an office or at home, which clinicians and suppliers bill."""

from sayan.tools.demo.care.pattern import Bill, Line, Onset, Pattern, ambulance, professional
from sayan.tools.demo.pharmacy import Drug
from sayan.tools.demo.population import Condition
from sayan.tools.demo.providers import Provider

ADULT = (18, 120)
CHILD = (0, 17)
SENIOR = (65, 120)


def _office(provider: Provider, *lines: Line, copay: int | None = 30) -> Bill:
    return professional(provider, "11", *lines, copay=copay)


def _lab(*lines: Line, percent: int = 100) -> Bill:
    return professional(Provider.LABORATORY, "81", *lines, percent=percent, copay=0)


def _supplies(*lines: Line) -> Bill:
    return professional(Provider.SUPPLIER, "12", *lines)


_SHORT_VISIT = Line("99213", 92)
_LONG_VISIT = Line("99214", 130)
_VIDEO_VISIT = Line("99213", 88, modifier="95")
_BLOOD_DRAW = Line("36415", 9, percent=80)
_FLU_SHOT = Line("90686", 21, percent=35)
_ROUTINE_LAB = _lab(
    Line("80053", 11),
    Line("80061", 13, percent=70),
    Line("85025", 8, percent=60),
    _BLOOD_DRAW,
    percent=60,
)

# fmt: off
PATTERNS = (
    Pattern("infant check", 5500, "Z00.129",
            (_office(Provider.PEDIATRICIAN, Line("99391", 100), copay=0),), ages=(0, 0)),
    Pattern("child check", 750, "Z00.129",
            (_office(Provider.PEDIATRICIAN, Line("99393", 108), _FLU_SHOT, copay=0),),
            ages=(5, 11)),
    Pattern("adult check", 500, "Z00.00",
            (_office(Provider.PRIMARY_CARE, Line("99396", 128), _FLU_SHOT, copay=0), _ROUTINE_LAB),
            ages=(40, 64)),
    Pattern("wellness visit", 550, "Z00.00",
            (_office(Provider.PRIMARY_CARE, Line("G0439", 130), _FLU_SHOT, copay=0),), ages=SENIOR),
    Pattern("well woman", 450, "Z01.419",
            (_office(Provider.OBSTETRICIAN, Line("99395", 120), copay=0),
             _lab(Line("88175", 27), percent=50)), ages=(21, 39), sex="female"),
    Pattern("sick child", 1900, "H66.91|J02.0|J01.90",
            (_office(Provider.PEDIATRICIAN, _SHORT_VISIT),), ages=CHILD, drug=Drug.AMOXICILLIN),
    Pattern("sick adult", 1700, "J06.9|M54.50|K21.9|R53.83|R05.9|G43.909|L30.9",
            (_office(Provider.PRIMARY_CARE, _SHORT_VISIT),), ages=ADULT),
    Pattern("bladder infection", 110, "N30.00",
            (_office(Provider.PRIMARY_CARE, _SHORT_VISIT, Line("81003", 3)),),
            ages=ADULT, sex="female", drug=Drug.NITROFURANTOIN),
    Pattern("video visit", 500, "J06.9|F41.1|G47.00|J30.9",
            (professional(Provider.PRIMARY_CARE, "10", _VIDEO_VISIT, copay=10),), ages=ADULT),
    Pattern("urgent care", 300, "J02.0|J01.90|H66.92",
            (professional(Provider.URGENT_CARE, "20", Line("99203", 125), copay=50),),
            drug=Drug.AMOXICILLIN),
    Pattern("blood pressure", 1800, "I10",
            (_office(Provider.PRIMARY_CARE, _LONG_VISIT), _ROUTINE_LAB),
            condition=Condition.HYPERTENSION),
    Pattern("diabetes", 2400, "E11.9|E11.65|E11.42",
            (_office(Provider.PRIMARY_CARE, _LONG_VISIT),
             _lab(Line("83036", 10), _BLOOD_DRAW, percent=80)),
            condition=Condition.DIABETES),
    Pattern("asthma", 1000, "J45.40",
            (_office(Provider.PRIMARY_CARE, _SHORT_VISIT, Line("94010", 28, percent=30)),),
            ages=ADULT, condition=Condition.ASTHMA),
    Pattern("heart failure", 2200, "I50.22",
            (_office(Provider.CARDIOLOGIST, _LONG_VISIT, Line("93306", 200, percent=30),
                     copay=50),),
            condition=Condition.HEART_FAILURE),
    Pattern("heart rhythm", 1500, "I48.0",
            (_office(Provider.CARDIOLOGIST, _LONG_VISIT, Line("93000", 15), copay=50),),
            condition=Condition.ATRIAL_FIBRILLATION),
    Pattern("counseling", 900, "F33.1", (_office(Provider.PSYCHOLOGIST, Line("90834", 102)),),
            condition=Condition.DEPRESSION, visits=8, over_days=112),
    Pattern("skin lesion", 160, "L57.0",
            (_office(Provider.DERMATOLOGIST, Line("17000", 68), copay=50),), ages=(45, 120)),
    Pattern("knee injection", 110, "M17.11|M17.12",
            (_office(Provider.ORTHOPEDIST, Line("20610", 66), Line("J3301", 5, units=4),
                     Line("73562", 41, percent=50), copay=50),), ages=(50, 120)),
    Pattern("vitamin injections", 15, "D51.0",
            (_office(Provider.PRIMARY_CARE, Line("96372", 15), Line("J3420", 2), copay=None),),
            ages=(50, 120), visits=4, over_days=112),
    Pattern("eye exam", 550, "H25.13|H40.1131",
            (_office(Provider.OPHTHALMOLOGIST, Line("92014", 125), copay=50),), ages=SENIOR),
    Pattern("retina injections", 40, "H35.3211",
            (_office(Provider.OPHTHALMOLOGIST, Line("67028", 114, modifier="RT"),
                     Line("J0178", 1720, units=2), copay=None),),
            ages=SENIOR, visits=6, over_days=336, once=True),
    Pattern("office imaging", 90, "M54.16|M48.061",
            (_office(Provider.RADIOLOGIST, Line("72148", 260), copay=None),), ages=(30, 120)),
    Pattern("physical therapy", 140, "M54.50|M25.511|M25.562",
            (_office(Provider.PHYSICAL_THERAPIST, Line("97110", 58, units=2, modifier="GP"),
                     Line("97140", 27, percent=60, modifier="GP")),),
            ages=(14, 120), visits=8, over_days=28),
    Pattern("lab only", 550, "E03.9|E55.9|R73.03",
            (_lab(Line("80053", 11), Line("84443", 17, percent=60), _BLOOD_DRAW),), ages=ADULT),
    Pattern("sleep apnea", 14, "G47.33", (_supplies(Line("E0601", 55, modifier="RR")),),
            ages=(35, 120), visits=10, over_days=300, once=True),
    Pattern("home oxygen", 130, "J44.9 J96.11", (_supplies(Line("E1390", 105, modifier="RR")),),
            condition=Condition.COPD, visits=12, over_days=360, once=True),
    Pattern("transport", 18, "R53.1|R55", (ambulance(100),), ages=SENIOR),
    Pattern("dialysis oversight", 0, "N18.6 Z99.2",
            (professional(Provider.NEPHROLOGIST, "65", Line("90960", 355)),),
            condition=Condition.KIDNEY_FAILURE, onset=Onset.ENROLLMENT, visits=40, over_days=1120),
)
# fmt: on
