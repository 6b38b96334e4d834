"""Care that a facility bills without admitting the member."""

from sayan.tools.demo.care.pattern import (
    Bill,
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

_BLOOD_COUNT = Line("85025", 18, "0305", percent=80)
_CHEMISTRY = Line("80053", 24, "0301", percent=80)


def _hospital(*lines: Line, copay: int | None = None) -> Bill:
    return facility(Provider.HOSPITAL, "131", *lines, copay=copay)


def _emergency(level: str, price: int, *lines: Line) -> tuple[Bill, ...]:
    return (
        _hospital(Line(level, price, "0450"), *lines, copay=200),
        professional(Provider.EMERGENCY, "23", Line(level, price // 3), copay=0),
    )


def _hospital_surgery(
    surgeon: Provider, hcpcs: str, price: int, fee: int, anesthesia_hcpcs: str
) -> tuple[Bill, ...]:
    return (
        _hospital(
            Line(hcpcs, price, "0360"),
            Line(None, price // 8, "0272"),
            Line(None, 120, "0250"),
            Line(None, 260, "0710"),
        ),
        professional(surgeon, "22", Line(hcpcs, fee)),
        anesthesia("22", anesthesia_hcpcs, 290),
    )


def _center_surgery(
    surgeon: Provider, hcpcs: str, price: int, fee: int, anesthesia_hcpcs: str
) -> tuple[Bill, ...]:
    return (
        facility(Provider.SURGERY_CENTER, "831", Line(hcpcs, price, "0490")),
        professional(surgeon, "24", Line(hcpcs, fee)),
        anesthesia("24", anesthesia_hcpcs, 140),
    )


# fmt: off
PATTERNS = (
    Pattern("emergency, minor", 130, "J06.9|R11.2|R50.9|S09.90XA W19.XXXA",
            _emergency("99283", 290, Line(None, 30, "0250", percent=50))),
    Pattern("emergency, sprain", 45, "S93.401A X50.1XXA",
            (*_emergency("99283", 290, Line("73610", 90, "0320")), reading("23", "73610", 9)),
            ages=(6, 120)),
    Pattern("emergency, abdomen", 100, "R10.31|N20.1|K57.32",
            (*_emergency("99284", 460, _BLOOD_COUNT, _CHEMISTRY, Line("74177", 380, "0352")),
             reading("23", "74177", 86)), ages=(18, 120)),
    Pattern("emergency, fall", 190, "R55|R42|S00.03XA W19.XXXA",
            (*_emergency("99285", 640, _BLOOD_COUNT, Line("70450", 130, "0351")),
             reading("23", "70450", 40), ambulance(50)), ages=(65, 120)),
    Pattern("observation", 40, "R07.89|R07.9",
            (*_emergency("99285", 640, Line("G0378", 1900, "0762", units=20),
                         Line("84484", 26, "0301"), Line("93005", 58, "0730")), ambulance(30)),
            ages=(40, 120), nights=(1, 1)),
    Pattern("hospital clinic", 380, "M15.9|R91.1|E04.1|D64.9",
            (_hospital(Line("G0463", 130, "0510")),
             professional(Provider.PRIMARY_CARE, "22", Line("99214", 97), copay=30)),
            ages=(40, 120)),
    Pattern("mammogram", 380, "Z12.31",
            (_hospital(Line("77067", 110, "0403"), copay=0),
             reading("22", "77067", 36)._replace(copay=0)), ages=(40, 74), sex="female"),
    Pattern("brain scan", 90, "R51.9|R42",
            (_hospital(Line("70553", 440, "0611")), reading("22", "70553", 108)), ages=(18, 120)),
    Pattern("stress test", 50, "I25.10|R06.09",
            (_hospital(Line("78452", 1330, "0341"), Line("93017", 290, "0482")),
             reading("22", "78452", 75)), ages=(50, 120)),
    Pattern("knee arthroscopy", 30, "S83.241A|S83.282A",
            _hospital_surgery(Provider.ORTHOPEDIST, "29881", 2900, 550, "01400"),
            ages=(16, 75), once=True, drug=Drug.OXYCODONE),
    Pattern("shoulder repair", 30, "M75.121|M75.122",
            _hospital_surgery(Provider.ORTHOPEDIST, "29827", 6300, 1070, "01630"),
            ages=(35, 80), once=True, drug=Drug.OXYCODONE),
    Pattern("hernia repair", 22, "K40.90",
            _hospital_surgery(Provider.SURGEON, "49650", 5200, 440, "00840"),
            ages=(18, 85), sex="male", once=True, drug=Drug.OXYCODONE),
    Pattern("hip replacement", 22, "M16.11|M16.12",
            _hospital_surgery(Provider.ORTHOPEDIST, "27130", 11500, 1300, "01214"),
            ages=(48, 85), once=True, drug=Drug.OXYCODONE),
    Pattern("ablation", 110, "I48.0",
            _hospital_surgery(Provider.CARDIOLOGIST, "93656", 20500, 930, "00537"),
            condition=Condition.ATRIAL_FIBRILLATION, once=True),
    Pattern("hysterectomy", 20, "D25.9 N92.0",
            _hospital_surgery(Provider.OBSTETRICIAN, "58571", 8600, 910, "00840"),
            ages=(43, 54), sex="female", once=True, drug=Drug.OXYCODONE),
    Pattern("prostate surgery", 22, "N40.1 R33.8",
            _hospital_surgery(Provider.UROLOGIST, "52601", 4500, 730, "00914"),
            ages=(60, 120), sex="male", once=True),
    Pattern("colonoscopy", 100, "Z12.11|Z12.11 K63.5",
            _center_surgery(Provider.GASTROENTEROLOGIST, "45380", 620, 200, "00811"),
            ages=(45, 80), once=True),
    Pattern("cataract", 80, "H25.11|H25.12",
            _center_surgery(Provider.OPHTHALMOLOGIST, "66984", 1180, 540, "00142"),
            ages=(62, 120), once=True),
    Pattern("hospital therapy", 14, "M54.2|M25.551",
            (_hospital(Line("97110", 62, "0420", units=2, modifier="GP")),),
            ages=(18, 120), visits=6, over_days=21),
    Pattern("balance therapy", 20, "R26.81",
            (facility(Provider.REHAB_CLINIC, "741", Line("97112", 68, "0420", units=2)),),
            ages=(65, 120), visits=6, over_days=21),
    Pattern("psychiatric day program", 35, "F33.2",
            (facility(Provider.PSYCHIATRIC_HOSPITAL, "131", Line("90853", 260, "0905", units=3)),),
            condition=Condition.DEPRESSION, visits=9, over_days=21),
    Pattern("addiction day program", 3, "F10.20|F11.20",
            (facility(Provider.ADDICTION_CLINIC, "891", Line("H0015", 170, "0906")),),
            ages=(18, 70), visits=9, over_days=21),
    Pattern("infusion", 0, "K50.90",
            (_hospital(Line("J1745", 1500, "0636", units=40), Line("96413", 320, "0335")),),
            condition=Condition.CROHNS_DISEASE, onset=Onset.ENROLLMENT, visits=20, over_days=1120),
    Pattern("immunotherapy", 800, "Z51.12 C34.11",
            (_hospital(Line("J9271", 11200, "0636", units=200), Line("96413", 320, "0335"),
                       _BLOOD_COUNT),
             professional(Provider.ONCOLOGIST, "22", Line("99215", 143), copay=50)),
            condition=Condition.LUNG_CANCER, visits=8, over_days=168, once=True),
    Pattern("breast cancer infusions", 9, "Z51.12 C50.411",
            (_hospital(Line("J9306", 6600, "0636", units=420), Line("96413", 320, "0335"),
                       _BLOOD_COUNT),
             professional(Provider.ONCOLOGIST, "22", Line("99215", 143), copay=50)),
            ages=(35, 85), sex="female", visits=12, over_days=252, once=True),
    Pattern("dialysis", 0, "N18.6 Z99.2",
            (facility(Provider.DIALYSIS_CENTER, "721", Line("90999", 285, "0821")),),
            condition=Condition.KIDNEY_FAILURE, onset=Onset.ENROLLMENT, visits=471, over_days=1099),
    Pattern("hospice at home", 40, "G30.9 F02.80|C25.9|I50.84",
            (facility(Provider.HOSPICE, "811", Line("Q5001", 215, "0651", daily=True), copay=0),),
            onset=Onset.DEATH, nights=(6, 20), discharge_status="40"),
)
# fmt: on
