"""Enrollment from the user's own list of who was covered when."""

from pathlib import Path

from sayan.connectors.base import Extract, Tally, Workspace
from sayan.connectors.fhir.coverage import DEMOGRAPHICS, MEMBERS, Terms
from sayan.connectors.fhir.mapping import select_list
from sayan.connectors.roster import END, MBI, OPEN_END, START, read_roster
from sayan.errors import ConfigError
from sayan.sql.quoting import literal

# Each way of naming a member, with the query that says which Patient a value means.
_KEYS = {
    "patient_id": "select patient_id, patient_id from identified",
    MBI: """
        select upper(own.value), patient_id
        from (select patient_id, unnest(identifiers) as own from identified)
        where ends_with(own.system, 'us-mbi')""",
}


def from_roster(
    workspace: Workspace, file: Path, terms: Terms, data_source: str, *, from_cms: bool
) -> Extract:
    db = workspace.db
    _read(workspace, file)
    db.execute("""
        create table roster_span as
        select patient_id, min(first_day) as first_day, max(last_day) as last_day
        from (
            select *, sum(begins::integer) over (partition by patient_id order by first_day) as span
            from (
                select *, coalesce(first_day - 1 > max(last_day) over (
                    partition by patient_id order by first_day, last_day
                    rows between unbounded preceding and 1 preceding
                ), true) as begins
                from roster where first_day <= last_day
            )
        )
        group by patient_id, span""")
    ((rows, after_death, absent, spans),) = db.execute("""
        select count(*), count(*) filter (first_day > last_day),
            count(distinct patient_id) filter (is_absent), (select count(*) from roster_span)
        from roster""").fetchall()
    if not from_cms and terms.payer is None:
        raise ConfigError(
            "The fhir connector has a roster, which does not say who the payer is. Set payer, and"
            " plan if it has a name of its own."
        )
    columns = {
        "person_id": "coalesce(person.person_id, span.patient_id)",
        "member_id": "span.patient_id",
        START: "first_day",
        END: f"nullif(last_day, {OPEN_END})",
        **terms.fixed(literal(from_cms)),
        "payer_type": literal("medicare" if from_cms else None),
        **DEMOGRAPHICS,
        "file_name": literal(file.name),
        "data_source": literal(data_source),
    }
    query = f"""
        select {select_list(columns)} from roster_span as span
        left join {MEMBERS} on member._id = span.patient_id
        left join person on person.patient_id = span.patient_id"""
    counts = {
        None: rows,
        "the roster's row starts after the month of death": after_death,
        "joined into one span with another row of the roster": rows - after_death - spans,
    }
    return Extract(
        {"eligibility": query},
        [Tally(data_source, "eligibility", n, reason=why) for why, n in counts.items() if n],
        [
            f"FHIR: {absent:,} member(s) on the roster have no Patient in the export. They are"
            " kept, and may bring months without claims."
        ]
        * bool(absent),
    )


def _read(workspace: Workspace, file: Path) -> None:
    """Makes the table `roster`, in which coverage ends with the month of death."""
    key = read_roster(file, workspace, list(_KEYS))
    workspace.db.execute(f"""
        create table roster as
        select coalesce(known.id, named) as patient_id, known.id is null as is_absent, first_day,
            least(last_day, last_day(as_date(member.death_date))) as last_day
        from roster_file
        left join (
            select named, min(id) as id from ({_KEYS[key]}) as keys(named, id) group by named
        ) as known using (named)
        left join {MEMBERS} on member._id = known.id""")
