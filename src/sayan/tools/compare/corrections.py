"""Finds the differences that follow from Sayan's corrections of Tuva's claims logic.

A correction is recognized on the lines that it acts on. Its effect spreads to every encounter that
traded lines with theirs, and to the rows built on those, but only in the columns that it can move.
"""

from dataclasses import dataclass
from fnmatch import fnmatch

from duckdb import DuckDBPyConnection

from sayan.sql.expressions import listed, same, union_all
from sayan.sql.quoting import literal, literals
from sayan.tools.compare.alignment import SIDES
from sayan.transform.claims.categories import LEVELS
from sayan.transform.claims.categories.rules import CATEGORIES
from sayan.transform.claims.encounters.stays import STILL_A_PATIENT
from sayan.transform.claims.encounters.types import STAYS, types_by
from sayan.transform.normalize.service_dates import ENDS, STARTS, end_of, has_placeholder, start_of

_CLAIM = ("data_source", "person_id", "claim_id")
_LINE = (*_CLAIM, "claim_line_number")
_STAY_TYPES = literals(kind.name for kind in types_by(*STAYS))


def _now_wins(label: str, code: str) -> str:
    """The line has this category here, and there one that it beats, though `code` is the same."""
    [winner] = [category for category in CATEGORIES if category.labels[2] == label]
    beaten = literals(c.labels[2] for c in CATEGORIES if c.priority > winner.priority)
    return f"""here.service_category_3 = {literal(label)} and other.service_category_3 in {beaten}
        and here.{code} is not distinct from other.{code}"""


def _merged_with(condition: str) -> str:
    """The line shares its stay with a `partner`, which is in another stay of that type there."""
    return f"""here.claim_type = 'institutional' and here.encounter_type in {_STAY_TYPES}
        and other.encounter_type = here.encounter_type
        and exists (
            select 1 from line_pair as partner
            where partner.here.data_source = pair.here.data_source
                and partner.here.encounter_id = pair.here.encounter_id
                and partner.here.claim_type = 'institutional'
                and partner.other.encounter_type = pair.other.encounter_type
                and partner.other.encounter_id <> pair.other.encounter_id
                and {condition})"""


@dataclass(frozen=True)
class Correction:
    summary: str
    acts_on: str
    """SQL over a `pair`, whose `here` and `other` are one line as the two sides have it."""
    moves_category: bool = False


# Those that reach furthest come first, since the first takes the rows where two meet.
CORRECTIONS = (
    Correction(
        "a placeholder date is ignored",
        # The date also chooses the release of the CCS table.
        has_placeholder("here"),
        moves_category=True,
    ),
    Correction(
        "a bill with no end date ends on its latest service date",
        f"{end_of('here')} is null and here.encounter_type in {_STAY_TYPES}"
        " and (here.claim_type = 'institutional'"
        " or here.service_category_2 = 'emergency department')",
    ),
    Correction(
        "bills link by a billing NPI, or one that the provider table lacks",
        f"other.facility_npi is null and {_merged_with('true')}",
    ),
    Correction(
        "a bill that starts on the day an interim bill ends continues its stay",
        f"here.discharge_disposition_code = '{STILL_A_PATIENT}' and "
        + _merged_with(f"{start_of('partner.here')} = {end_of('pair.here')}"),
    ),
    Correction(
        "CCS categories 2 to 9 and 18 to 99 are outpatient surgery",
        _now_wins("outpatient surgery", "hcpcs_code"),
        moves_category=True,
    ),
    Correction(
        "a DRG typed Surgical is surgical", _now_wins("surgical", "drg_code"), moves_category=True
    ),
)


@dataclass(frozen=True)
class Reach:
    """The rows of one table that a correction can change."""

    relation: str
    """Has one row for each `key` that is reached, with its `correction`."""
    key: tuple[str, ...]
    fixed: tuple[str, ...] = ("*",)
    """Patterns for the columns that no correction moves, unless they are among `moved`."""
    moved: tuple[str, ...] = ()
    adds_rows: bool = False

    def can_move(self, column: str) -> bool:
        return column in self.moved or not any(fnmatch(column, each) for each in self.fixed)


_GROUPING = ("encounter_id", "encounter_type", "encounter_group")
_PERSON = ("data_source", "person_id")
_NOT_COUNTED = ("*attributed*", "member_months")
_OF_CLAIM = (Reach("corrected_claim", _CLAIM, moved=("encounter_id",)),)

REACHES = {
    "medical_claim": (
        Reach("recategorized_line", _LINE, moved=(*LEVELS, *_GROUPING)),
        Reach("corrected_line", _LINE, moved=_GROUPING),
    ),
    "encounter": (
        Reach(
            "corrected_encounter",
            ("data_source", "encounter_id"),
            fixed=("*_amount", "*claim_count", "person_id"),
            adds_rows=True,
        ),
    ),
    "condition": (*_OF_CLAIM, Reach("split_claim", _CLAIM, adds_rows=True)),
    "procedure": (*_OF_CLAIM, Reach("split_claim", _CLAIM, adds_rows=True)),
    "cost": (
        Reach(
            "recategorized_person",
            _PERSON,
            fixed=(*_NOT_COUNTED, "total_*", "medical_paid", "medical_allowed"),
        ),
    ),
    "utilization": (Reach("corrected_person", _PERSON, fixed=_NOT_COUNTED),),
}


def trace(db: DuckDBPyConnection) -> None:
    """Makes the relations that `REACHES` names."""
    _pair_lines(db)
    acted_on = union_all(
        f"""select {listed(_LINE, "here")}, {number} as correction,
            {correction.moves_category} as moves_category
        from line_pair as pair where {correction.acts_on}"""
        for number, correction in enumerate(CORRECTIONS)
    )
    db.execute(f"create temp table acted_on as {acted_on}")
    db.execute(f"""
        create temp table corrected_encounter as
        with recursive traded as (
            select distinct here.data_source, here_name as first, other_name as second
            from line_pair where here_name <> other_name
        ),
        reached(data_source, encounter_id, correction) as (
            -- An anchor line decides the encounters of its whole claim.
            select here.data_source, unnest([here_name, other_name]), correction
            from line_pair
            join (select distinct {listed(_CLAIM)}, correction from acted_on) as claim
                on {same("claim", "here", _CLAIM)}
            union
            select data_source, second, correction
            from reached
            join (from traded union all select data_source, second, first from traded) as link
                using (data_source)
            where link.first = reached.encounter_id
        )
        select data_source, encounter_id, min(correction) as correction
        from reached group by all""")
    lines = f"""(
        select {listed(_LINE, "here")}, here_name, other_name, correction
        from line_pair join corrected_encounter as reached
            on reached.data_source = here.data_source and reached.encounter_id = here_name)"""
    split = f"""(
        from {lines} semi join (
            select {listed(_CLAIM, "here")} from line_pair group by all
            having count(distinct here_name) > 1 or count(distinct other_name) > 1
        ) using ({listed(_CLAIM)}))"""
    recategorized = "(from acted_on where moves_category)"
    for name, key, source in (
        ("corrected_line", _LINE, lines),
        ("corrected_claim", _CLAIM, lines),
        ("corrected_person", _PERSON, lines),
        ("split_claim", _CLAIM, split),
        ("recategorized_line", _LINE, recategorized),
        ("recategorized_person", _PERSON, recategorized),
    ):
        db.execute(f"""
            create temp table {name} as
            select {listed(key)}, min(correction) as correction from {source} group by all""")


def _pair_lines(db: DuckDBPyConnection) -> None:
    columns = listed(
        (
            *_LINE,
            *STARTS,
            *ENDS,
            *LEVELS,
            *_GROUPING,
            "claim_type",
            "hcpcs_code",
            "drg_code",
            "facility_npi",
            "discharge_disposition_code",
        )
    )
    here, other = (
        f"""(select struct_pack({columns}) as {side}, encounter_name as {side}_name
        from {side}_medical_claim
        left join {side}_encounter_name on named_source = data_source and named_id = encounter_id
        ) as {side}_side"""
        for side in SIDES
    )
    db.execute(f"""
        create temp table line_pair as
        from {here} join {other} on {same("here", "other", _LINE)}""")
