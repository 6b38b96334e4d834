"""The families that look a value up in a code set.

Each distinct value is sought once. Records then join the few values that were not found.
"""

from collections.abc import Iterable, Mapping, Sequence

from sayan.sql.expressions import any_of, union_all
from sayan.sql.model import ROW, Model
from sayan.sql.quoting import literal, literals
from sayan.sql.run_date import UNDATED
from sayan.terminology.states import is_unverified, unverified_from
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import LOOKUP_DATE
from sayan.transform.normalize.rows import diagnosis_slots, procedure_slots, select_list
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import (
    ALWAYS,
    Condition,
    Kind,
    Listing,
    Logic,
    Test,
    on_records,
    present,
)
from sayan.transform.quality.families.values import having

_DATED_BY = {
    "pharmacy_claim": "rec.dispensing_date",
    "condition": "rec.recorded_date",
    "encounter": "rec.encounter_end_date, rec.encounter_start_date",
    "immunization": "rec.occurrence_date",
    "lab_result": "cast(rec.result_datetime as date)",
    "medication": "rec.dispensing_date, rec.prescribing_date",
    "observation": "rec.observation_date",
    "procedure": "rec.procedure_date",
}
_REMEDY = (
    "Look for lost leading zeros, stray spaces or local codes; if the code is new, update the"
    " code set."
)


def _day(table: str) -> str:
    """The date on which a record's codes are judged against a set's horizon."""
    if table == "medical_claim":
        return f"rec.{LOOKUP_DATE}"
    if table in _DATED_BY:
        return f"coalesce({_DATED_BY[table]}, {UNDATED})"
    return UNDATED


def _sought(table: str, column: str, applies: str, listings: Mapping[Listing, str]) -> Logic:
    """The logic of a test that looks a column up in code sets.

    `listings` gives each with the condition under which the column is sought in it.
    """
    aliases = {listing: f"{column}_{listing.code_set}" for listing in listings}
    values = {
        listing: f"rec.{column}" if when == "true" else f"case when {when} then rec.{column} end"
        for listing, when in listings.items()
    }
    missed = any_of(f"{alias}.missed is not null" for alias in aliases.values())
    unverified = any_of(is_unverified(alias, _day(table)) for alias in aliases.values())
    return Logic(
        applies,
        f"{missed} and not coalesce({unverified}, false)",
        unverified=missed,
        joins=tuple(
            f"left join {listing.misses} as {alias} on {alias}.missed = {values[listing]}"
            for listing, alias in aliases.items()
        ),
        looks_up=tuple(
            (listing, f"select distinct {value} as sought from {checked(table)} as rec")
            for listing, value in values.items()
        ),
    )


def lookup(
    column: str, listing: Listing | str, severity: int = 2, scope: Condition = ALWAYS
) -> Test:
    found_in = Listing(listing) if isinstance(listing, str) else listing
    applies = f"{scope.sql} and {present(column)}"
    return Test(
        flag=f"{column}_invalid",
        kind=Kind.INVALID,
        severity=severity,
        columns=(column,),
        description=(
            f"{column} is not in the code set {found_in.code_set}{on_records(scope)}. {_REMEDY}"
        ),
        rule=lambda _, table: _sought(table, column, applies, {found_in: "true"}),
        code_sets=(found_in.code_set,),
    )


def is_listed(column: str, code_set: str) -> str:
    """For a later test of the same table as `lookup(column, code_set)`."""
    return f"{present(column)} and {column}_{code_set}.missed is null"


def typed_lookup(
    type_column: str,
    column: str,
    systems: Mapping[str, Listing],
    *,
    any_case: bool = False,
    scope: Condition = ALWAYS,
) -> Test:
    declared = f"lower(rec.{type_column})" if any_case else f"rec.{type_column}"
    applies = f"{scope.sql} and {present(column)} and {declared} in {literals(systems)}"
    listings = {listing: f"{declared} = {literal(name)}" for name, listing in systems.items()}
    return Test(
        flag=f"{column}_invalid",
        kind=Kind.INVALID,
        severity=2,
        columns=(type_column, column),
        description=_typed_description(column, type_column, systems, scope),
        rule=lambda _, table: _sought(table, column, applies, listings),
        code_sets=tuple(listing.code_set for listing in systems.values()),
    )


def _typed_description(
    subject: str, type_column: str, systems: Iterable[str], scope: Condition = ALWAYS
) -> str:
    return (
        f"{subject} is not in the system that {type_column} names ({', '.join(systems)})"
        f"{on_records(scope)}. Check the declared system. {_REMEDY}"
    )


def code_entries(stem: str) -> Model:
    """A medical line's 25 numbered codes as rows."""
    lines = checked("medical_claim")
    carried = {ROW: ROW, "code_type": f"{stem}_type"}
    if stem == "procedure_code":
        slots = procedure_slots(lines, select_list(carried))
    else:
        slots = diagnosis_slots(lines, carried)
    query = f"""
        select {ROW}, code_type, code_position, code
        from ({slots}) as slots where code is not null"""
    return Model(f"work.{stem}_entry", "a code in one position of a line", query)


def typed_lookup_of_many(stem: str, first: int, systems: Mapping[str, Listing]) -> Test:
    """Positions `first` to 25. One refuted code fails the line, whatever the others are."""
    columns = tuple(f"{stem}_{n}" for n in range(first, 26))
    name = f"{stem}_{first}_to_25"

    def rule(_: Context, table: str) -> Logic:
        entries = code_entries(stem)
        missed = union_all(
            f"""
            select entry.{ROW}, miss.unverified_from
            from {entries.name} as entry
            join {listing.misses} as miss on miss.missed = entry.code
            where entry.code_type = {literal(system)} and entry.code_position >= {first}"""
            for system, listing in systems.items()
        )
        lines = Model(
            f"work.unlisted__{name}",
            "a line with a code that is not listed",
            f"""
            select {ROW}, case when count(unverified_from) = count(*) then max(unverified_from) end
                as unverified_from
            from ({missed}) as misses group by {ROW}""",
        )
        has_miss = f"{name}.{ROW} is not null"
        return Logic(
            f"rec.{stem}_type in {literals(systems)} and {having(*columns).sql}",
            f"{has_miss} and not coalesce({is_unverified(name, _day(table))}, false)",
            unverified=has_miss,
            joins=(f"left join {lines.name} as {name} on {name}.{ROW} = rec.{ROW}",),
            models=(entries, lines),
            looks_up=tuple(
                (
                    listing,
                    f"select distinct code as sought from {entries.name}"
                    f" where code_type = {literal(system)}",
                )
                for system, listing in systems.items()
            ),
        )

    return Test(
        flag=f"{name}_invalid",
        kind=Kind.INVALID,
        severity=2,
        columns=(f"{stem}_type", *columns),
        description=_typed_description(
            f"One of {columns[0]} to {columns[-1]}", f"{stem}_type", systems
        ),
        rule=rule,
        code_sets=tuple(listing.code_set for listing in systems.values()),
    )


def npi_of_individual() -> Test:
    """Follows `lookup("npi", "provider")`, whose join it reads."""

    def rule(_: Context, table: str) -> Logic:
        unverified = is_unverified("npi_provider", UNDATED)
        return Logic(
            f"(directory.entity_type_code is not null or {unverified})",
            "directory.entity_type_code <> '1'",
            unverified=unverified,
            joins=("left join code_sets.provider as directory on directory.npi = rec.npi",),
        )

    description = (
        "npi belongs to an organization. Map the practitioner's own NPI, and put organizations in"
        " location."
    )
    return Test("npi_not_individual", Kind.INVALID, 2, ("npi",), description, rule, ("provider",))


def unlisted_values(context: Context, listing: Listing, sought: Sequence[str]) -> Model:
    found = context.terminology[listing.code_set]
    code_set = found.code_set

    def comparable(value: str) -> str:
        value = f"replace({value}, {literal(listing.ignoring)}, '')" if listing.ignoring else value
        return f"lower({value})" if code_set.ignores_case else value

    key = comparable("used.sought")
    source, since = f"code_sets.{code_set.name}", unverified_from(found, key)
    if found.closed and found.tests_past_horizon:
        since = "cast(null as date)"
    if code_set.name == "encounter_type" and not found.present:
        source, since = "work.encounter_type", "cast(null as date)"
    spellings = [code_set.columns[0], *code_set.aliases]
    if code_set.name == "coderx_packages" and listing.ignoring:
        spellings.append("ndc")
    members = union_all(f"select {comparable(name)} as code from {source}" for name in spellings)
    return Model(
        listing.misses,
        "a value in use that the code set does not list",
        f"""
        select used.sought as missed, {since} as unverified_from
        from (select distinct sought from ({union_all(sought)}) as all_values) as used
        left join ({members}) as members on members.code = {key}
        where members.code is null and used.sought is not null""",
    )
