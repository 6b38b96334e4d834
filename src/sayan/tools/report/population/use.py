"""The figures on hospital use.

They all split the same admissions and the same ED visits. Were each to count its own, the
difference between two totals could be a few people.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sayan.sql.expressions import listed, month_of, year_month
from sayan.sql.quoting import literal, literals
from sayan.tools.report.chart_data import Unit
from sayan.tools.report.population.figures import HIDDEN, Row, Table, Topic, hidden_row, ratio
from sayan.tools.report.population.scope import YEAR, Scope, within, worded
from sayan.tools.report.population.suppression import suppressed

_STAY, _VISIT = "acute inpatient", "emergency department"
_OF_CORE = ("core.encounter", "core.member_month")
_PQI_GROUPS = {
    "Diabetes": ("01", "03", "14", "16"),
    "COPD and asthma": ("05", "15"),
    "Heart failure and hypertension": ("07", "08"),
    "Pneumonia and urinary infection": ("11", "12"),
}
_AVOIDABLE_ED_CLASSES = {
    "Not an emergency": 1,
    "Treatable in primary care": 2,
    "Preventable emergency": 3,
}


@dataclass(frozen=True)
class _Events:
    """Encounters from claims that start in a complete month in which the person was a member."""

    scope: Scope
    encounter_type: str
    facts: str | None = None
    """A query for further columns, with at most one row for an `encounter_id`."""

    def split(self, parts: Mapping[str, str]) -> dict[str, int | None]:
        """The events that meet each of some exclusive conditions; None where that is suppressed."""
        scope = self.scope
        counts = (
            f"count(case when {condition} then 1 end),"
            f" count(distinct case when {condition} then event.person_id end)"
            for condition in parts.values()
        )
        facts = f"left join ({self.facts}) as facts on facts.encounter_id = event.encounter_id"
        (found,) = scope.engine.rows(f"""
            select {listed(counts)}
            from (
                select encounter_id, person_id,
                    {year_month(month_of("encounter_start_date"))} as start_month
                from core.encounter
                where {scope.own} and encounter_source_type = 'claim'
                    and encounter_type = {literal(self.encounter_type)}
            ) as event
            join ({scope.enrolled(scope.complete)}) as enrolled
                on enrolled.person_id = event.person_id and year_month = start_month
            {facts if self.facts else ""}""")
        events, hidden = found[::2], suppressed(found[1::2])
        return {name: None if n in hidden else events[n] for n, name in enumerate(parts)}


def _why_not(scope: Scope) -> str | None:
    if not scope.has_medical_claims:
        return "This source has no medical claims."
    return None if scope.complete else "No month of this source's claims is complete yet."


def _per_thousand(scope: Scope, events: int, months: range) -> float | None:
    return ratio(events * 1000 * YEAR, scope.member_months_in(months))


def _rates(scope: Scope) -> Table | str:
    if reason := _why_not(scope):
        return reason
    years = {worded(months): months for months in scope.years}
    columns = {"Count": Unit.COUNT, "Per 1,000": Unit.PER_THOUSAND}
    rows = []
    for name, encounter_type in (("Admissions", _STAY), ("ED visits", _VISIT)):
        counts = _Events(scope, encounter_type).split({y: within(m) for y, m in years.items()})
        for year, count in counts.items():
            label, months = f"{name}, {year}", years[year]
            # A count and its rate give the member months.
            is_thin = len(scope.hidden_months.intersection(months)) == len(months)
            if count is None or is_thin:
                rows.append(hidden_row(label, columns))
            else:
                rows.append(Row(label, [count, _per_thousand(scope, count, months)]))
    return Table(
        period=worded(scope.complete), axis="Use", columns=columns, rows=rows, bars="Per 1,000"
    )


def _readmissions(scope: Scope) -> Table | str:
    if reason := _why_not(scope):
        return reason
    stays = _Events(
        scope,
        _STAY,
        f"""select encounter_id, unplanned_readmit_30_flag as readmitted
        from quality_measures.readmission_summary where {scope.own} and index_admission_flag = 1""",
    )
    index = stays.split({"index": "readmitted is not null", "other": "readmitted is null"})["index"]
    outcomes = stays.split({"Readmitted": "readmitted = 1", "Not readmitted": "readmitted = 0"})
    columns = {"Stays": Unit.COUNT, "Rate": Unit.RATE}
    rows = [
        hidden_row(label, columns)
        if count is None or index is None
        else Row(label, [count, ratio(count, index)])
        for label, count in outcomes.items()
    ]
    total = Row("Stays followed", [HIDDEN if index is None else index, None], is_total=True)
    return Table(
        period=worded(scope.complete),
        axis="Within 30 days",
        columns=columns,
        rows=[*rows, total],
        bars="Rate",
    )


def _avoidable(
    events: _Events, noun: str, kinds: Mapping[str, str], rest: Mapping[str, str]
) -> Table:
    """The avoidable events, their `kinds`, and the `rest`."""
    avoidable = "Possibly avoidable"
    whole = events.split({avoidable: " or ".join(kinds.values()), **rest})
    details = dict.fromkeys(kinds) if whole[avoidable] is None else events.split(kinds)
    total = events.split({"all": "true"})["all"] or 0
    columns = {noun: Unit.COUNT, "Share": Unit.RATE}

    def rows(counts: Mapping[str, int | None]) -> Sequence[Row]:
        return [
            hidden_row(label, columns)
            if count is None
            else Row(label, [count, ratio(count, total)])
            for label, count in counts.items()
        ]

    first, *others = rows(whole)
    return Table(
        period=worded(events.scope.complete),
        axis="Kind",
        columns=columns,
        rows=[first, *(replace(row, is_detail=True) for row in rows(details)), *others],
        bars="Share",
    )


def _avoidable_admissions(scope: Scope) -> Table | str:
    if reason := _why_not(scope):
        return reason
    # A stay can meet two indicators, and counts under the first.
    facts = f"""
        select encounter_id, min(pqi_number) as pqi
        from ahrq_quality_indicators.pqi_num_long where {scope.own} group by encounter_id"""
    return _avoidable(
        _Events(scope, _STAY, facts),
        "Admissions",
        kinds={name: f"pqi in {literals(numbers)}" for name, numbers in _PQI_GROUPS.items()},
        rest={"Other admissions": "pqi is null"},
    )


def _avoidable_visits(scope: Scope) -> Table | str:
    if reason := _why_not(scope):
        return reason
    facts = f"""
        select encounter_id, cast(ed_classification_order as integer) as ed_class
        from ed_classification.summary where {scope.own}"""
    return _avoidable(
        _Events(scope, _VISIT, facts),
        "Visits",
        kinds={name: f"ed_class = {order}" for name, order in _AVOIDABLE_ED_CLASSES.items()},
        rest={
            "Other visits": f"ed_class > {max(_AVOIDABLE_ED_CLASSES.values())}",
            "Not classified": "ed_class is null",
        },
    )


RATES = Topic(
    title="Admissions and ED visits",
    meaning="Acute hospital stays and emergency department (ED) visits for every 1,000 members in a"
    " year. A visit that is billed with a stay counts as the stay.",
    reads=_OF_CORE,
    measure=_rates,
)
READMISSIONS = Topic(
    title="Readmission rate",
    meaning="How often a stay was followed by an unplanned one within 30 days. Transfers, deaths"
    " and some other stays are not followed. It is not adjusted for how ill the members are.",
    reads=["quality_measures.readmission_summary", *_OF_CORE],
    measure=_readmissions,
)
AVOIDABLE_ADMISSIONS = Topic(
    title="Avoidable admissions",
    meaning="Adults' stays for conditions that good care outside the hospital can often keep in"
    " check, by AHRQ's Prevention Quality Indicators.",
    reads=["ahrq_quality_indicators.pqi_num_long", *_OF_CORE],
    measure=_avoidable_admissions,
)
AVOIDABLE_VISITS = Topic(
    title="Avoidable ED visits",
    meaning="Visits for diagnoses that can usually be treated elsewhere or prevented, by the NYU"
    " algorithm. It is no verdict on any one visit, and does not classify newer codes.",
    reads=["ed_classification.summary", *_OF_CORE],
    measure=_avoidable_visits,
)
