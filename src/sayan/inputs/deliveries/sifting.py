"""A narrow table of one rule's rows, in which each step gives some of them a reason to go."""

from collections.abc import Mapping

from sayan.engines import Engine
from sayan.engines.base import Row
from sayan.inputs.deliveries.order import Deliveries
from sayan.inputs.deliveries.rule import Reason
from sayan.sql.expressions import listed
from sayan.sql.model import Model
from sayan.sql.quoting import literal

STANDS = "reason is null"


class Sieve:
    """`rows` has the rule's facts, `part`, `delivery`, `family` and `reason`."""

    def __init__(self, engine: Engine, deliveries: Deliveries, prefix: str, query: str) -> None:
        self.engine, self.deliveries = engine, deliveries
        self._prefix, self._made = prefix, 0
        self._tables: list[str] = []
        self.rows = self.table(query)
        self.columns = list(engine.columns(f"select * from {self.rows}"))

    def table(self, query: str) -> str:
        """Stores a query's rows until `close`."""
        self._made += 1
        name = f"{self._prefix}_{self._made}"
        self.engine.create(Model(name, "a step in combining deliveries", query))
        self._tables.append(name)
        return name

    def ask(self, query: str) -> list[Row]:
        return self.engine.rows(query)

    def set_aside(
        self, reasons: Mapping[Reason, str], rows: str, changed: Mapping[str, str] | None = None
    ) -> None:
        """`rows` is a query for them all, with whatever more the conditions read."""
        cases = " ".join(f"when {test} then {literal(why.value)}" for why, test in reasons.items())
        values = {name: name for name in self.columns} | dict(changed or {})
        values["reason"] = f"coalesce(reason, case {cases} end)"
        selected = listed(f"{sql} as {name}" for name, sql in values.items())
        earlier, self.rows = self.rows, self.table(f"select {selected} from ({rows}) as judged")
        self.columns = list(values)
        self.drop(earlier)

    def drop(self, name: str) -> None:
        self._tables.remove(name)
        self.engine.drop(name)

    def close(self) -> None:
        for name in list(self._tables):
            self.drop(name)


def among_standing(*columns: str) -> str:
    """A window's partition, in which no row that is set aside competes with one that stands."""
    return f"partition by {listed(('data_source', 'reason', *columns))}"
