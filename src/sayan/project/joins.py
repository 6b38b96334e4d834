"""How the raw sources behind a model meet: in a join, or only in a union."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations

from sqlglot import exp, parse_one

from sayan.project.graph import ModelGraph


class Joins:
    def __init__(self, graph: ModelGraph, model: str) -> None:
        self._graph = graph
        self._trees = {
            name: parse_one(graph.models[name].sql, read="duckdb")
            for name in graph.needed_for([model])
        }
        self._pairs = {pair for name in self._trees for pair in self._joined_in(name)}
        self.pivoted = {
            source
            for name, tree in self._trees.items()
            for pivot in tree.find_all(exp.Pivot)
            for source in self._under(name, pivot if pivot.this else pivot.parent or pivot)
        }
        """The raw sources whose values may become columns, so that a model needs their rows."""

    def joined_to(self, source: str) -> set[str]:
        return {other for one, other in self._pairs if one == source} - {source}

    @property
    def divides_by_100(self) -> bool:
        factors = {exp.Div: Decimal(100), exp.Mul: Decimal("0.01")}
        return any(
            number.is_number and number.to_py() == factors[type(operation)]
            for tree in self._trees.values()
            for operation in tree.find_all(exp.Div, exp.Mul)
            for number in operation.find_all(exp.Literal)
        )

    def _joined_in(self, model: str) -> Iterator[tuple[str, str]]:
        for node in self._trees[model].find_all(exp.Select, exp.Except, exp.Intersect):
            clauses = (each for each in node.iter_expressions() if not isinstance(each, exp.With))
            sides = [found for clause in clauses if (found := self._under(model, clause))]
            for left, right in permutations(sides, 2):
                yield from ((one, other) for one in left for other in right)

    def _under(self, model: str, start: exp.Expr) -> set[str]:
        """The raw sources that a part of a model reads, through CTEs and other models too."""
        references = {each.place.start: each for each in self._graph.models[model].references}
        sources: set[str] = set()
        pending, followed = [start], set()
        while pending:
            for table in pending.pop().walk(prune=lambda node: isinstance(node, exp.With)):
                if not (isinstance(table, exp.Table) and isinstance(table.this, exp.Identifier)):
                    continue
                if reference := references.get(table.parts[0].meta["start"]):
                    sources |= self._graph.sources_at(model, reference)
                elif (name := table.name.lower()) not in followed:
                    followed.add(name)
                    ctes = self._trees[model].find_all(exp.CTE)
                    pending += (cte.this for cte in ctes if cte.alias.lower() == name)
        return sources
