"""From a proposal to SQL for each column, with what the keys need and the file lacks."""

from collections.abc import Sequence
from pathlib import Path

from sayan.contract import CLAIM_TABLES, INPUT_TABLES, Type
from sayan.sql.quoting import literal
from sayan.tools.drafting.adjustments import draft_adjustments
from sayan.tools.drafting.cents import in_dollars
from sayan.tools.drafting.lines import SLOT, draft_lines
from sayan.tools.drafting.lookups import Directory, look_up_npis
from sayan.tools.drafting.planning import YEAR_IN_NAME
from sayan.tools.drafting.proposal import Proposal
from sayan.tools.drafting.selection import Selection
from sayan.tools.drafting.sources import settle_types
from sayan.tools.drafting.values import (
    READ_AS,
    TRANSLATIONS,
    as_text,
    as_type,
    code_system,
    icd_version,
    translated,
)
from sayan.tools.drafting.words import read_name

_CODE_OF_SYSTEM = {
    "code_system": "source_code",
    "source_code_type": "source_code",
    "source_component_type": "source_component_code",
}
_BY_SHAPE = "by the codes' shapes"


def draft_selection(
    proposal: Proposal,
    label: str,
    scratch: Path,
    *,
    is_dated: bool,
    directories: Sequence[Directory],
) -> Selection:
    table = INPUT_TABLES[proposal.table]
    selection = Selection(proposal, notes=dict(proposal.doubts), is_dated=is_dated)
    wanted = {
        field.header: READ_AS[kind]
        for column, kind in table.types.items()
        if kind in READ_AS and column not in TRANSLATIONS
        for field in (*proposal.fields_of(column), proposal.runners_up.get(column))
        if field and not field.parts
    }
    refused = settle_types(proposal.source, wanted, scratch)
    for column, kind in table.types.items():
        if proposal.has(column):
            _map(selection, column, kind, refused)

    _identify_people(selection)
    if (death := selection.sql.get("death_date")) and "death_flag" not in selection.sql:
        selection.put("death_flag", f"cast({death} is not null as integer)", "from the date")
    if table.name == "eligibility":
        _enrollment(selection)
    if table.name in CLAIM_TABLES:
        _doubt_paid_amount(selection)
        draft_adjustments(selection)
    if table.name == "medical_claim":
        look_up_npis(selection, directories)
        _claim_dates_and_type(selection)
    _code_systems(selection)
    if table.name in CLAIM_TABLES:
        draft_lines(selection)
    for column in proposal.in_cents & selection.sql.keys():
        selection.sql[column] = in_dollars(selection.sql[column])
    if table.key[0] not in selection.sql:
        _make_id(selection, table.key[0])
    for column in ("payer", "plan", "data_source"):
        if column in table.types and column not in selection.sql:
            note = proposal.doubts.get(column, "a placeholder") + "; keep it the same in all models"
            selection.put(column, literal(label), note)
    if is_dated:
        selection.sql["file_name"] = selection.file
    elif "file_name" in table.types:
        selection.sql.setdefault("file_name", selection.file)
    return selection


def _doubt_paid_amount(selection: Selection) -> None:
    proposal = selection.proposal
    is_flagged = any(each.startswith("paid_amount") for each in selection.warnings)
    if "paid_amount" not in selection.sql:
        if not is_flagged:
            note = selection.notes.get("paid_amount", "no header was found for it")
            selection.put("paid_amount", None, note, warn=True)
        return
    selection.paid_fields = [
        part for each in proposal.fields_of("paid_amount") for part in each.stored
    ]
    other = proposal.runners_up.get("paid_amount")
    if other and not is_flagged and other.name.words.isdisjoint({"claim", "header", "total"}):
        selection.warnings.append(f"paid_amount: {selection.notes['paid_amount']}")


def _map(selection: Selection, column: str, kind: Type, refused: dict[str, str]) -> None:
    proposal = selection.proposal
    fields = proposal.fields_of(column)
    note = proposal.doubts.get(column, "by name")
    if other := proposal.runners_up.get(column):
        note += f"; or {other.sql}"
    if column in TRANSLATIONS:
        sql = translated(column, fields[0])
        if not sql and column == "encounter_type" and fields[0].looks_like("words"):
            sql = as_text(fields[0])
        selection.put(
            column, sql, "translated" if sql else f"translate the codes of {fields[0].sql}"
        )
    else:
        values = {f.header: as_type(proposal.source, f, kind) for f in fields}
        if unread := [f for f in fields if f.header in refused or values[f.header] is None]:
            note = f"not every value of {unread[0].sql} is a {READ_AS[kind]}"
            selection.put(column, None, note, warn=unread[0].header not in refused)
            if error := refused.get(unread[0].header):
                selection.warnings.append(f"{column} is null, because of {error}")
        elif slots := proposal.slots.get(column):
            places = range(1, max(slots) + 1)
            listed = ", ".join(
                str(values[slots[n].header]) if n in slots else "null" for n in places
            )
            selection.put(column, f"([{listed}])[{SLOT}]", f"{note}, one for each line")
        else:
            selection.put(column, values[fields[0].header], note)
    if column in selection.sql:
        selection.used.update(part.header for field in fields for part in field.stored)
        if column in proposal.unsure:
            selection.warnings.append(f"{column}: {proposal.doubts[column]}")


def _identify_people(selection: Selection) -> None:
    proposal = selection.proposal
    types, found = INPUT_TABLES[proposal.table].types, proposal.columns
    if "person_id" not in types:
        return
    field = found.get("person_id") or found.get("member_id") or found["subscriber_id"]
    person, note = as_text(field), "must be the same for a person in every model"
    selection.used.add(field.header)
    is_family = not proposal.has("person_id member_id")
    if (dependent := found.get("dependent")) and is_family:
        person = f"concat_ws('-', {person}, {as_text(dependent)})"
        selection.used.add(dependent.header)
    elif is_family or dependent:
        note = f"if a family shares {field.sql}, add what tells its members apart"
    selection.put("person_id", person, note, warn=bool(dependent) != is_family)
    for column in ("member_id", "patient_id"):
        if column in types and column not in selection.sql:
            selection.put(column, person, proposal.doubts.get(column, "the same as person_id"))
    member = found.get("member_id")
    if "member_id" in types and member and member != field and member.filled < proposal.source.rows:
        selection.put("member_id", f"coalesce({as_text(member)}, {person})", "else person_id")


def _enrollment(selection: Selection) -> None:
    found = selection.proposal.columns
    death = selection.sql.get("death_date")
    if "enrollment_start_date" in found:
        if "enrollment_end_date" not in selection.sql:
            note = "no end date was mapped, so all coverage is open-ended"
            selection.put("enrollment_end_date", None, note, warn=True)
        return
    if field := found.get("month"):
        digits = f"regexp_replace({as_text(field)}, '[-/]', '')"
        start = f"cast(strptime({digits}, '%Y%m') as date)"
        end, note = f"last_day({start})", "each row is taken as one month"
    else:
        field = found.get("year")
        year = as_text(field) if field else f"regexp_extract(_file, {literal(YEAR_IN_NAME)}, 1)"
        start, end = (f"cast({year} || '{day}' as date)" for day in ("-01-01", "-12-31"))
        end = f"least({end}, last_day({death}))" if death else end
        note = (
            "there are no dates, so each row is taken as the whole year of"
            f" {field.sql if field else 'its file'}, which overstates the months of anyone who"
            " joined or left"
        )
    source = selection.proposal.source
    if field and source.ask(f"select count(try({start})) from {source.table}")[0] < field.filled:
        note = f"not every value of {field.sql} is a month or a year"
        selection.put("enrollment_start_date", None, note, warn=True)
        return
    selection.used.update([field.header] if field else [])
    selection.put("enrollment_start_date", start, note, warn="month" not in found)
    selection.put("enrollment_end_date", end, "as above")


def _claim_dates_and_type(selection: Selection) -> None:
    proposal, sql = selection.proposal, selection.sql
    start = selection.first("claim_start_date", "claim_line_start_date", "admission_date")
    if not start and (start := selection.first("claim_line_end_date", "claim_end_date")):
        selection.warnings.append("claim_start_date: the file has none, so the end date stands in")
    if start:
        end = selection.first("claim_end_date", "claim_line_end_date", "discharge_date") or start
        for edge, day, extreme in (("start", start, "min"), ("end", end, "max")):
            claim, line = f"claim_{edge}_date", f"claim_line_{edge}_date"
            if line not in sql:
                selection.put(line, day, "the row's date")
            if "claim_id" in sql and _varies(selection, day):
                whole = f"{extreme}({day}) over (partition by {', '.join(selection.bill)})"
                selection.put(claim, whole, "over the claim's lines")
            elif claim not in sql:
                selection.put(claim, day, "the row's date")

    named = {word for file in proposal.source.files for word in read_name(file.name).words}
    of_facility = [
        sql[c] for c in ("bill_type_code", "revenue_center_code", "drg_code") if c in sql
    ]
    is_facility = bool(named & {"inpatient", "outpatient", "institutional", "facility", "snf"})
    is_professional = bool(named & {"professional", "carrier", "dme"})
    note = "by the file's name"
    if is_facility != is_professional and not (is_facility and "place_of_service_code" in sql):
        kind = literal("institutional" if is_facility else "professional")
    else:
        note = "by the codes that the claim has"
        has = "count({}) over (partition by {}) > 0" if "claim_id" in sql else "{} is not null"
        of_office = [sql[c] for c in ("place_of_service_code",) if c in sql]
        cases = "".join(
            f"\n    when {has.format(code, sql.get('claim_id'))} then '{name}'"
            for name, codes in (("institutional", of_facility), ("professional", of_office))
            for code in codes
        )
        kind = f"case{cases}\n    else 'undetermined'\nend" if cases else "'undetermined'"
    if "claim_type" in sql:
        otherwise = kind.replace("\n", "\n    ")
        sql["claim_type"] = (
            translated("claim_type", proposal.columns["claim_type"], otherwise) or kind
        )
    else:
        is_unknown = kind == "'undetermined'"
        note = "nothing tells institutional claims from professional ones" if is_unknown else note
        selection.put("claim_type", kind, note, warn=is_unknown)


def _varies(selection: Selection, value: str) -> bool:
    source, bill = selection.proposal.source, selection.bill
    return source.count_distinct(*bill, value) > source.count_distinct(*bill)


def _code_systems(selection: Selection) -> None:
    proposal = selection.proposal
    types, found = INPUT_TABLES[proposal.table].types, proposal.columns
    day = selection.first("claim_end_date", "encounter_start_date")
    for column, prefix, suffix in (
        ("diagnosis_code_type", "diagnosis_code_", "cm"),
        ("primary_diagnosis_code_type", "primary_diagnosis_code", "cm"),
        ("procedure_code_type", "procedure_code_", "pcs"),
    ):
        codes = [field for name, field in found.items() if name.startswith(prefix)]
        if codes and column not in found:
            selection.put(column, icd_version(codes, day, suffix), _BY_SHAPE)
    if "drg_code" in selection.sql and "drg_code_type" not in found:
        system = literal("apr-drg" if "apr" in found["drg_code"].name.words else "ms-drg")
        known = f"case when {selection.sql['drg_code']} is not null then {system} end"
        selection.put("drg_code_type", known, "ms-drg or apr-drg: ask the payer")
    for column, code in _CODE_OF_SYSTEM.items():
        if column in types and code in found and column not in found:
            selection.put(column, code_system(proposal.table, found[code]), _BY_SHAPE)


def _make_id(selection: Selection, column: str) -> None:
    source = selection.proposal.source
    values = ", ".join(field.sql for field in source.fields if field.header in selection.used)
    digest = f"md5(concat_ws('|', {literal(source.name)}, {values}))"
    # A row that a later file repeats gets the same id, and so counts once.
    within = digest + ", _file" * selection.is_dated
    selection.put(
        column,
        f"{digest}\n|| '-' || row_number() over (\n    partition by {within}\n)",
        "the file has none, so one is made from the row's values",
        warn=column == "claim_id",
    )
