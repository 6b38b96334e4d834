"""Column lineage over a build's models: which input columns can change which output columns.

A column depends on what its expression reads and on whatever decides which rows there are.
The condition of a left join counts only for the columns that come from the joined relation.
"""

from collections import defaultdict
from functools import cache

import sqlglot
from sqlglot import exp

from sayan.contract import INPUT_TABLES
from sayan.transform.normalize.rows import promoted

ROWS = "(rows)"
_INPUTS = {promoted(name): name for name in INPUT_TABLES}
# Code sets cut down to the values in use: a look-up depends only on the value that is sought.
_LOOK_UPS = ("intermediate.claim_npi", "intermediate.claim_diagnosis_code")
# Every line has a category and an encounter, so the inner joins to their labels drop none.
_SAME_ROWS = {"core.medical_claim": "work.line_category"}
# These codes are tallied together and stacked in one column, but each vote stands alone.
_BALLOTS, _STACKED = "work.header_ballot", "work.header_code"
_VOTED = {
    "admit_source_code": "source",
    "admit_type_code": "type",
    "discharge_disposition_code": "disposition",
    "bill_type_code": "bill",
    **dict.fromkeys(("drg_code", "drg_code_type", "drg_code_set"), "drg"),
}


class Lineage:
    """A relation is a dict from each column, and from `ROWS`, to `table.column` names."""

    def __init__(self, queries, columns):
        self._queries, self._columns = queries, columns
        self.of = cache(self._relation)

    def _relation(self, name):
        if table := _INPUTS.get(name):
            contract = INPUT_TABLES[table].types
            reads = {c: {f"{table}.{c}"} if c in contract else set() for c in self._columns[name]}
            return reads | {ROWS: set()}
        if name not in self._queries:
            return {column: set() for column in (*self._columns[name], ROWS)}
        relation = self._query(sqlglot.parse_one(self._queries[name], read="duckdb"), {}, {})
        if name in _LOOK_UPS:
            return {column: set() for column in relation}
        if name == _BALLOTS:
            return relation | {ROWS: relation[ROWS] - {f"medical_claim.{c}" for c in _VOTED}}
        if name == _STACKED:
            return {
                column: reads
                - {f"medical_claim.{c}" for c in _VOTED if _VOTED[c] != _VOTED.get(column)}
                for column, reads in relation.items()
            }
        if name in _SAME_ROWS:
            return relation | {ROWS: self.of(_SAME_ROWS[name])[ROWS]}
        return relation

    def _query(self, node, ctes, outer):
        node = node.unnest()
        for cte in node.ctes:
            ctes = ctes | {cte.alias: _renamed(self._query(cte.this, ctes, outer), cte)}
        if isinstance(node, exp.SetOperation):
            left, right = (self._query(side, ctes, outer) for side in (node.left, node.right))
            return {n: left[n] | reads for n, reads in zip(left, right.values(), strict=True)}
        return self._select(node, ctes, outer)

    def _source(self, node, ctes, scope):
        if isinstance(node, exp.Subquery):
            return _renamed(self._query(node.this, ctes, scope), node)
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            return self.of(f"{node.db}.{node.name}") if node.db else ctes[node.name]
        return dict.fromkeys((*node.alias_column_names, ROWS), self._reads(node, ctes, scope))

    def _reads(self, node, ctes, scope):
        found = set()
        for part in node.walk(prune=lambda n: isinstance(n, exp.Query)):
            if isinstance(part, exp.Query):
                found.update(*self._query(part, ctes, scope).values())
            elif isinstance(part, exp.Column):
                among = [scope[part.table]] if part.table else scope.values()
                found |= next(source for source in among if part.name in source)[part.name]
        return found

    def _select(self, node, ctes, outer):
        own, rows = {}, set()
        for clause in filter(None, (node.args.get("from_"), *(node.args.get("joins") or ()))):
            alias = clause.this.alias_or_name
            own[alias] = source = self._source(clause.this, ctes, _nested(own, outer))
            on = clause.args.get("on")
            decides = source[ROWS] | (self._reads(on, ctes, _nested(own, outer)) if on else set())
            if clause.text("side").lower() == "left":
                own[alias] = {name: reads | decides for name, reads in source.items()}
            else:
                rows |= decides
        scope, columns = _nested(own, outer), {}
        for place, item in enumerate(node.selects):
            if item.is_star:
                for source in [own[item.table]] if item.text("table") else own.values():
                    columns |= {name: reads for name, reads in source.items() if name != ROWS}
            else:
                name = item.alias_or_name
                name = f"({place})" if name in ("", *columns) else name
                columns[name] = self._reads(item, ctes, scope)
        for key in ("where", "group", "having", "qualify", "order"):
            if clause := node.args.get(key):
                rows |= self._reads(clause, ctes, scope | {"": columns})
        for key in node.args["group"].expressions if node.args.get("group") else ():
            if key.is_int:
                rows |= list(columns.values())[key.to_py() - 1]
        return columns | {ROWS: rows}


def _nested(own, outer):
    return own | {alias: source for alias, source in outer.items() if alias not in own}


def _renamed(relation, node):
    names = node.alias_column_names
    return dict(zip((*names, ROWS), relation.values(), strict=True)) if names else relation


def by_table(reads):
    tables = defaultdict(set)
    for name in reads:
        table, _, column = name.partition(".")
        tables[table].add(column)
    return dict(tables)
