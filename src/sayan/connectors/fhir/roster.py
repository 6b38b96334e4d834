"""Enrollment from the user's own list of who was covered when."""

from pathlib import Path

from sayan.connectors.base import Extract, Tally, Workspace
from sayan.connectors.fhir.coverage import DEMOGRAPHICS, MEMBERS, Terms
from sayan.connectors.fhir.mapping import select_list
from sayan.contract.declare import date, string
from sayan.contract.table import Table
from sayan.errors import ConfigError, InputError
from sayan.inputs.files import read_files
from sayan.sql.quoting import literal

# Each way of naming a member, with the query that says which Patient a value means.
_KEYS = {
    "patient_id": f"select _id, _id from {MEMBERS}",
    "current_bene_mbi_id": f"""
        select upper(own.value), _id from (select _id, unnest(identifiers) as own from {MEMBERS})
        where ends_with(own.system, 'us-mbi')""",
}
_MONTHS = ("member_month", "bene_member_month")
_START, _END = "enrollment_start_date", "enrollment_end_date"
_ROSTER = Table(
    "roster",
    "span or month",
    (),
    (),
    (*(string(name, "") for name in (*_KEYS, *_MONTHS)), date(_START, ""), date(_END, "")),
)
_OPEN = "date '9999-12-31'"


def enrollment(workspace: Workspace, file: Path, terms: Terms, data_source: str) -> Extract:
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
    ((rows, after_death, absent, spans, from_cms),) = db.execute(f"""
        select count(*), count(*) filter (first_day > last_day),
            count(distinct patient_id) filter (is_absent), (select count(*) from roster_span),
            (select coalesce(bool_or(from_cms), false) from {MEMBERS})
        from roster""").fetchall()
    if not from_cms and terms.payer is None:
        raise ConfigError(
            "The fhir connector has a roster, which does not say who the payer is. Set payer, and"
            " plan if it has a name of its own."
        )
    columns = {
        "person_id": "coalesce(person.person_id, span.patient_id)",
        "member_id": "span.patient_id",
        _START: "first_day",
        _END: f"nullif(last_day, {_OPEN})",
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
    db = workspace.db
    relation = read_files([file], _ROSTER, workspace.scratch, run_date=workspace.run_date)
    key = next((name for name in _KEYS if name in relation.columns), None)
    month = next((name for name in _MONTHS if name in relation.columns), None)
    has_spans = _START in relation.columns and _END in relation.columns
    if key is None or not (has_spans or month):
        raise InputError(
            f"{file}: a roster needs the column {' or '.join(_KEYS)}, and either {_START} with"
            f" {_END}, or {_MONTHS[0]}. Add or rename columns."
        )
    if has_spans:
        first, last = f"{_START}::date", f"coalesce({_END}::date, {_OPEN})"
    else:
        pattern = r"'^(\d{4})-?(\d\d)(-?\d\d)?( .*)?$'"
        first = rf"as_date(regexp_replace({month}::varchar, {pattern}, '\1-\2-01'))"
        last = f"last_day({first})"
    named = f"{key}::varchar" if key == "patient_id" else f"upper(replace({key}::varchar, '-', ''))"
    db.execute(f"""
        create table roster_file as
        select {named} as named, {first} as first_day, {last} as last_day
        from ({relation.query})""")
    faults = {
        f"have no {key}": "named is null",
        f"have no {_START}"
        if has_spans
        else f"have no {month} such as 202401": "first_day is null",
        "end before they start": "last_day < first_day",
    }
    for fault, condition in faults.items():
        ((count,),) = db.execute(f"select count(*) from roster_file where {condition}").fetchall()
        if count:
            raise InputError(f"{file}: {count:,} row(s) {fault}. Correct or remove them.")
    db.execute(f"""
        create table roster as
        select coalesce(known.id, named) as patient_id, known.id is null as is_absent, first_day,
            least(last_day, last_day(as_date(member.death_date))) as last_day
        from roster_file
        left join (
            select named, min(id) as id from ({_KEYS[key]}) as keys(named, id) group by named
        ) as known using (named)
        left join {MEMBERS} on member._id = known.id""")
