"""The report's second part: the cost, use of care and health of each source's members."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from sayan.engines import Engine
from sayan.store.history import OutputStatus, Usability
from sayan.tools.report.population import cost, health, use
from sayan.tools.report.population.figures import Table, Topic
from sayan.tools.report.population.scope import Scope, read_scope
from sayan.transform.marts import MART_OF_TABLE
from sayan.transform.through_dates import ThroughDates

_TOPICS = (
    cost.PMPM,
    cost.DRIVERS,
    cost.TRIANGLE,
    use.RATES,
    use.READMISSIONS,
    use.AVOIDABLE_ADMISSIONS,
    use.AVOIDABLE_VISITS,
    health.RISK_SCORES,
    health.GAPS,
    health.CONDITIONS,
    cost.CONCENTRATION,
)
_WARNINGS = {
    Usability.NOT_USABLE: "Do not rely on this: a fault in the input bears on it.",
    Usability.CAUTION: "Use with caution: failing tests bear on it.",
}


@dataclass(frozen=True, kw_only=True)
class Figure:
    title: str
    meaning: str
    table: Table | None
    absence: str | None
    """Why there is no table, and how to get one."""
    warning: str | None
    """It names no test and quotes no reason, since those come with counts."""


@dataclass(frozen=True)
class Population:
    figures: Sequence[Figure] = ()
    absence: str | None = None
    hidden_months: Set[int] = frozenset()
    """The trends must hide these too, or they would give them away."""


def read_population(
    engine: Engine,
    source: str | None,
    through: ThroughDates | None,
    statuses: Sequence[OutputStatus],
) -> Population:
    """`statuses` are those of the input that Core has."""
    scope = read_scope(engine, source, through)
    if isinstance(scope, str):
        return Population(absence=scope)
    return Population(list(_figures(scope, statuses)), hidden_months=scope.hidden_months)


def _figures(scope: Scope, statuses: Sequence[OutputStatus]) -> Iterator[Figure]:
    built = set(scope.engine.own({name.partition(".")[0] for t in _TOPICS for name in t.reads}))
    for topic in _TOPICS:
        found = topic.measure(scope) if built.issuperset(topic.reads) else _how_to_get(topic)
        borne = {each.status for each in statuses if each.output in topic.reads}
        yield Figure(
            title=topic.title,
            meaning=topic.meaning,
            table=found if isinstance(found, Table) else None,
            absence=found if isinstance(found, str) else None,
            warning=next((text for status, text in _WARNINGS.items() if status in borne), None),
        )


def _how_to_get(topic: Topic) -> str:
    if not (mart := MART_OF_TABLE.get(topic.reads[0])):
        return "This needs claims. Supply and enable them, and run `sayan build`."
    remedy = (
        f"The mart {mart.name} was not built. If it is off, name it under `marts` in sayan.yml and"
        " run `sayan build`."
    )
    if mart.code_sets:
        remedy += " If it was skipped for want of code sets, run `sayan terminology download`."
    return remedy
