"""`sayan explain stay`: what the marts readmissions and pqi made of a stay, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from sayan.engines import Engine
from sayan.errors import ConfigError
from sayan.sql.quoting import literal
from sayan.store import history
from sayan.store.format import require_build
from sayan.tools.explain.lookup import Fields, require_source, select
from sayan.transform.marts.pqi.indicators import INDICATORS
from sayan.transform.marts.pqi.stays import CANDIDATES
from sayan.transform.marts.pqi.tables import EXCLUSION
from sayan.transform.marts.readmissions import rules
from sayan.transform.marts.readmissions.tables import READMISSION_SUMMARY
from sayan.transform.marts.readmissions.verdicts import VERDICTS

_HOW_TO_GET = (
    "Name it under `marts` in sayan.yml or with `--marts`, supply its code lists, and build."
)
_DETAILS = {
    "overlaps_with_another_encounter_flag": "better_encounter_id",
    "lacks_follow_up": "latest_discharge",
    "has_excluded_diagnosis": "exclusion_category",
    "by_procedure": "always_planned_procedure",
    "by_elective_procedure": "potentially_planned_procedure",
}
"""For some rules, the column with the value that made them hold."""


@dataclass(frozen=True)
class Finding:
    question: str
    answer: bool
    reasons: list[str]


@dataclass(frozen=True, kw_only=True)
class Stay:
    encounter_id: str
    data_source: str
    person_id: str | None
    admit_date: date | None
    discharge_date: date | None
    principal_diagnosis: str | None
    findings: list[Finding]
    notes: list[str]


def explain_stay(engine: Engine, encounter_id: str, source: str | None = None) -> list[Stay]:
    """One explanation for each source that has the stay."""
    require_build(engine, history.RUNS.name)
    absent = [
        mart
        for mart, table in (("readmissions", VERDICTS), ("pqi", CANDIDATES))
        if not engine.find(table)
    ]
    if "readmissions" in absent and "pqi" in absent:
        raise ConfigError(
            f"{engine.label} has neither the mart readmissions nor pqi. {_HOW_TO_GET}"
        )
    return [
        Stay(
            encounter_id=encounter_id,
            data_source=stay["data_source"],
            person_id=stay["person_id"],
            admit_date=stay["encounter_start_date"],
            discharge_date=stay["encounter_end_date"],
            principal_diagnosis=stay["primary_diagnosis_code"],
            findings=[
                *(() if "readmissions" in absent else _readmissions(engine, stay)),
                *(() if "pqi" in absent else _indicators(engine, stay)),
            ],
            notes=[f"The mart {mart} is not built. {_HOW_TO_GET}" for mart in absent],
        )
        for stay in _find(engine, encounter_id, source)
    ]


def _find(engine: Engine, encounter_id: str, source: str | None) -> list[Fields]:
    found = select(
        engine,
        f"""
        select data_source, encounter_id, person_id, encounter_type, encounter_start_date,
            encounter_end_date, primary_diagnosis_code
        from core.encounter where encounter_id = {literal(encounter_id)} order by data_source""",
    )
    if not found:
        raise ConfigError(
            "No encounter has that encounter_id. Give it exactly as core.encounter spells it;"
            " `sayan explain claim` shows a claim's."
        )
    require_source(source, (each["data_source"] for each in found), "stay")
    of_source = [each for each in found if source in (None, each["data_source"])]
    stays = [each for each in of_source if each["encounter_type"] == "acute inpatient"]
    if not stays:
        raise ConfigError(
            f"That encounter's type is {of_source[0]['encounter_type']}. Readmissions and PQIs"
            " count only those of type acute inpatient."
        )
    return stays


def _rows_of(engine: Engine, table: str, stay: Fields, key: str = "encounter_id") -> list[Fields]:
    own = (
        f"data_source = {literal(stay['data_source'])} and {key} = {literal(stay['encounter_id'])}"
    )
    return select(engine, f"select * from {table} where {own}")


def _holding(some: Iterable[rules.Rule], verdict: Fields) -> list[str]:
    def worded(rule: rules.Rule) -> str:
        detail = verdict[_DETAILS[rule.column]] if rule.column in _DETAILS else None
        return f"{rule.meaning.removesuffix('.')}: {detail}." if detail else rule.meaning

    return [worded(rule) for rule in some if verdict[rule.column]]


def _readmissions(engine: Engine, stay: Fields) -> Iterator[Finding]:
    verdict = _rows_of(engine, VERDICTS, stay)[0]
    faults = _holding(rules.QUALITY_FLAGS, verdict)
    yield Finding("Disqualified", bool(faults), faults)

    against = _holding(rules.NOT_INDEX, verdict)
    passed = f"It has {rules.WINDOW_DAYS} days of follow-up, and nothing rules it out."
    if faults:
        passed += " Being disqualified, it is still left out of the rate."
    yield Finding("Index stay", not against, against or [passed])

    planned = _holding(rules.PLANNED, verdict)
    if procedure := verdict["potentially_planned_procedure"]:
        unplanned = f"Procedure {procedure} may be planned, but the principal diagnosis is acute."
    else:
        unplanned = "Neither its principal diagnosis nor a procedure is listed as planned."
    yield Finding("Planned", bool(planned), planned or [unplanned])

    summary = READMISSION_SUMMARY.name
    for question, key, side in (
        ("Unplanned readmission", "readmission_encounter_id", "earlier"),
        ("Followed by an unplanned readmission", "encounter_id", "later"),
    ):
        pairs = [row for row in _rows_of(engine, summary, stay, key) if row["had_readmission_flag"]]
        if pairs:
            yield Finding(question, bool(pairs[0]["unplanned_readmit_30_flag"]), _pair(pairs[0]))
        elif faults:
            yield Finding(question, False, ["A disqualified stay is paired with no other."])
        else:
            yield Finding(question, False, [f"The member has no {side} stay that qualifies."])


def _pair(row: Fields) -> list[str]:
    """A row of the summary, which pairs a stay with the next."""
    days = row["days_to_readmit"]
    gap = (
        f"Stay {row['readmission_encounter_id']} began {days} day{'' if days == 1 else 's'} after"
        f" stay {row['encounter_id']} ended"
    )
    if not row["readmit_30_flag"]:
        return [f"{gap}, which is more than {rules.WINDOW_DAYS}."]
    if row["readmission_planned_flag"]:
        return [f"{gap}, and was a planned readmission."]
    if not row["index_admission_flag"]:
        return [f"{gap}.", "The earlier is no index stay, so the pair is not in the rate."]
    return [f"{gap}, and counts in the rate."]


def _indicators(engine: Engine, stay: Fields) -> Iterator[Finding]:
    candidates = {row["pqi_number"]: row for row in _rows_of(engine, CANDIDATES, stay)}
    if not candidates:
        reason = (
            "No indicator lists its principal diagnosis, and it is no amputation with diabetes."
        )
        yield Finding("PQI", False, [reason])
        return
    exclusions = _rows_of(engine, EXCLUSION.name, stay)
    for indicator in (each for each in INDICATORS if each.number in candidates):
        row = candidates[indicator.number]
        reasons = [f"It has the codes of: {row['pqi_name'] or 'this indicator'}."]
        reasons += sorted(
            f"It is excluded: {each['exclusion_reason']}."
            for each in exclusions
            if each["pqi_number"] == indicator.number
        )
        if not row["is_enrolled"]:
            reasons.append("The person has no member month in the year of admission.")
        if not row["is_of_age"]:
            age = "unknown" if row["age"] is None else row["age"]
            limit = f"to {indicator.max_age}" if indicator.max_age else "and over"
            reasons.append(f"Age on admission is {age}; it counts {indicator.min_age} {limit}.")
        yield Finding(f"PQI {indicator.number}", bool(row["is_counted"]), reasons)
