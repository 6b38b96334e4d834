"""The 32 encounter types: what starts each, how its lines are gathered, and what it flags."""

from dataclasses import dataclass
from enum import StrEnum

from sayan.sql.quoting import inline_table, literals
from sayan.transform.claims.categories.rules import has_candidate, wins


class Method(StrEnum):
    STAY = "stay"
    EMERGENCY_STAY = "emergency stay"
    SPAN = "span"
    DAY = "day"
    ANCHOR_DAY = "anchor day"
    DAY_AND_CODE = "day and code"
    OWN_DAY = "own day"
    OFFICE_IMAGING = "office imaging"
    OFFICE_DAY = "office day"
    LEFTOVER = "leftover"


METHOD_DESCRIPTIONS = {
    Method.STAY: "claims that overlap or continue one another at one facility, with the"
    " professional, lab, equipment and ambulance lines dated within them",
    Method.EMERGENCY_STAY: "emergency claims that touch at one facility, or are a day apart at"
    " most if one is professional, with the professional and outpatient lines dated within them",
    Method.SPAN: "every line within a run of overlapping dates of the anchor claims",
    Method.DAY: "every line on one date of an anchor claim",
    Method.ANCHOR_DAY: "every line on the date of an anchor line",
    Method.DAY_AND_CODE: "every line with the date and the HCPCS code of an anchor line",
    Method.OWN_DAY: "the anchor lines of one date",
    Method.OFFICE_IMAGING: "the office imaging lines with one date and one HCPCS code",
    Method.OFFICE_DAY: "the office lines of one date, named for the first type listed that fits",
    Method.LEFTOVER: "the lines of one claim that nothing else takes",
}


@dataclass(frozen=True)
class EncounterType:
    name: str
    group: str
    priority: int
    """A line that several encounters could take goes to the lowest."""
    method: Method
    anchor: str
    """The condition on a line that starts an encounter."""
    flags: str = ""
    """The optional flags that this type computes; the others are 0."""
    key_label: str = ""
    """Goes into the id, where it is not the name."""
    attached_priority: int | None = None
    """For lines that fall within a stay but are not on its claims, where it differs."""

    @property
    def number(self) -> int:
        return ENCOUNTER_TYPES.index(self)


FLAGS = {
    "lab_flag": (None, has_candidate("lab")),
    "dme_flag": (None, has_candidate("durable medical equipment")),
    "ambulance_flag": (None, has_candidate("ambulance")),
    "observation_flag": ("obs", has_candidate("observation")),
    "pharmacy_flag": ("rx", has_candidate("pharmacy")),
    "ed_flag": ("ed", has_candidate("emergency department")),
    "snf_part_b_flag": ("partb", has_candidate("inpatient part B")),
    "delivery_flag": ("birth", wins("l/d - vaginal delivery", "l/d - cesarean delivery")),
    "newborn_flag": ("birth", wins("l/d - newborn", "l/d - newborn nicu")),
    "nicu_flag": ("birth", wins("l/d - newborn nicu")),
}
"""Each flag, the word that asks for it (None: always), and the condition on any one line."""


def _facility(category: str) -> str:
    return f"claim_type = 'institutional' and {wins(category)}"


def _stay(name: str, priority: int, category: str, flags: str = "") -> EncounterType:
    anchor = _facility(category)
    return EncounterType(name, "inpatient", priority, Method.STAY, anchor, f"obs rx ed {flags}")


def _office(name: str, anchor: str) -> EncounterType:
    return EncounterType(name, "office based", 8, Method.OFFICE_DAY, anchor, "rx", "office based")


def _day(name: str, priority: int, anchor: str, flags: str = "obs rx") -> EncounterType:
    return EncounterType(name, "outpatient", priority, Method.DAY, anchor, flags)


def _orphaned(label: str, priority: int, category: str) -> EncounterType:
    name = f"{label} - orphaned"
    return EncounterType(name, "other", priority, Method.OWN_DAY, wins(category), key_label=label)


_INJECTION = "substring(hcpcs_code, 1, 1) = 'J'"

# fmt: off
ENCOUNTER_TYPES = (
    _stay("acute inpatient", 0, "acute inpatient", "birth"),
    EncounterType("emergency department", "outpatient", 1, Method.EMERGENCY_STAY,
                  wins("emergency department"), "obs rx"),
    EncounterType("inpatient hospice", "inpatient", 1, Method.STAY,
                  _facility("inpatient hospice"), "obs rx ed", attached_priority=7),
    _stay("inpatient psych", 2, "inpatient psychiatric"),
    _stay("inpatient rehabilitation", 3, "inpatient rehabilitation"),
    _stay("inpatient long term acute care", 4, "inpatient long term acute care"),
    _stay("inpatient skilled nursing", 5, "skilled nursing", "partb"),
    _stay("inpatient substance use", 6, "inpatient substance use"),
    EncounterType("office visit radiology", "office based", 7, Method.OFFICE_IMAGING,
                  "is_office_imaging", "rx"),
    _office("office visit surgery", wins("office-based surgery")),
    _office("office visit injections", _INJECTION),
    _office("office visit pt/ot/st", wins("office-based pt/ot/st")),
    _office("office visit", wins("office-based visit")),
    _office("telehealth", wins("telehealth visit")),
    _office("office visit - other", "true"),
    _day("urgent care", 9, wins("urgent care")),
    _day("outpatient psych", 10, wins("outpatient psychiatric")),
    _day("outpatient rehabilitation", 11, wins("outpatient rehabilitation")),
    EncounterType("ambulatory surgery center", "outpatient", 12, Method.SPAN,
                  wins("ambulatory surgery center")),
    _day("dialysis", 13, wins("dialysis"), flags=""),
    _day("outpatient hospice", 14, wins("outpatient hospice")),
    _day("home health", 15, wins("home health"), flags=""),
    _day("outpatient surgery", 16, wins("outpatient surgery")),
    EncounterType("outpatient injections", "outpatient", 17, Method.ANCHOR_DAY,
                  f"is_outpatient_facility and {_INJECTION}", "obs rx"),
    _day("outpatient pt/ot/st", 18, wins("outpatient pt/ot/st")),
    _day("outpatient substance use", 19, _facility("outpatient substance use")),
    EncounterType("outpatient radiology", "outpatient", 20, Method.DAY_AND_CODE,
                  wins("outpatient radiology"), "obs rx"),
    _day("outpatient hospital or clinic", 999,
         wins("outpatient hospital or clinic", "observation")),
    _orphaned("lab", 1_000_000, "lab"),
    _orphaned("dme", 1_000_001, "durable medical equipment"),
    _orphaned("ambulance", 1_000_002, "ambulance"),
    EncounterType("orphaned claim", "other", 9_999_999, Method.LEFTOVER, "true", "rx"),
)
# fmt: on

STAYS = (Method.STAY, Method.EMERGENCY_STAY)
WINS_TIES = "inpatient hospice"


def types_by(*methods: Method) -> list[EncounterType]:
    return [kind for kind in ENCOUNTER_TYPES if kind.method in methods]


def is_by(*methods: Method, column: str = "encounter_kind") -> str:
    return f"{column} in {literals(kind.number for kind in types_by(*methods))}"


def anchored_kind(*methods: Method) -> str:
    """The number of the first type of these methods that a line anchors, or null."""
    cases = " ".join(f"when {kind.anchor} then {kind.number}" for kind in types_by(*methods))
    return f"case {cases} end"


def type_rows() -> str:
    """A query for the types. A lower rank beats a higher one when both want a line."""

    def rank(kind: EncounterType, priority: int) -> int:
        return priority * 2 + (kind.name != WINS_TIES)

    names = ("encounter_kind", "encounter_type", "encounter_group", "method", "key_label")
    return inline_table(
        (*names, "own_rank", "attached_rank"),
        (
            (
                kind.number,
                kind.name,
                kind.group,
                kind.method,
                kind.key_label or kind.name,
                rank(kind, kind.priority),
                rank(kind, kind.attached_priority or kind.priority),
            )
            for kind in ENCOUNTER_TYPES
        ),
    )
