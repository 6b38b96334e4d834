"""Column lineage through one query: what can change each of its columns, and its rows.

A column depends on what its expression reads and on whatever decides which rows there are.
The condition of a left join counts only for the columns that come from the joined relation.
SQLGlot's own `lineage` follows expressions alone, so it would miss filters, joins and groups.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import sqlglot
from sqlglot import exp

ROWS = "(rows)"
"""Stands among a relation's columns for which rows it has."""

Origins = frozenset[tuple[str, str]]
"""Columns that a lineage starts from, each with its table."""

Lineage = dict[str, Origins]
"""The origins of each of a relation's columns, in order, and last those of `ROWS`."""

NO_ORIGINS: Origins = frozenset()
_ROW_CLAUSES = ("where", "group", "having", "qualify", "order")


@dataclass(frozen=True)
class _Names:
    """What the names in a part of a query refer to."""

    relation: Callable[[str], Lineage]
    ctes: dict[str, Lineage] = field(default_factory=dict)
    aliases: dict[str, Lineage] = field(default_factory=dict)
    """The innermost come first."""

    def within(self, own: dict[str, Lineage]) -> "_Names":
        outer = {alias: source for alias, source in self.aliases.items() if alias not in own}
        return replace(self, aliases=own | outer)


def trace(query: str, relation: Callable[[str], Lineage]) -> Lineage:
    """A query's lineage. `relation` gives that of each `schema.relation` that it reads."""
    return _query(sqlglot.parse_one(query, read="duckdb"), _Names(relation))


def _query(node: exp.Expr, names: _Names) -> Lineage:
    query = node.unnest()
    assert isinstance(query, exp.Select | exp.SetOperation)
    for cte in query.ctes:
        found = _renamed(_query(cte.this, names), cte)
        names = replace(names, ctes=names.ctes | {cte.alias: found})
    if isinstance(query, exp.Select):
        return _select(query, names)
    left, right = _query(query.left, names), _query(query.right, names)
    return {name: left[name] | origins for name, origins in zip(left, right.values(), strict=True)}


def _select(node: exp.Select, outer: _Names) -> Lineage:
    sources, rows = _joined(node, outer)
    names = outer.within(sources)
    columns: Lineage = {}
    for place, item in enumerate(node.selects):
        if item.is_star:
            for source in [sources[item.text("table")]] if item.text("table") else sources.values():
                columns |= {name: origins for name, origins in source.items() if name != ROWS}
        else:
            is_named = item.alias_or_name not in ("", *columns)
            columns[item.alias_or_name if is_named else f"({place})"] = _origins(item, names)

    with_own_columns = replace(names, aliases=names.aliases | {"": columns})
    for clause in filter(None, map(node.args.get, _ROW_CLAUSES)):
        rows |= _origins(clause, with_own_columns)
    for key in node.args["group"].expressions if node.args.get("group") else ():
        if key.is_int:
            rows |= list(columns.values())[key.to_py() - 1]
    return columns | {ROWS: rows}


def _joined(node: exp.Select, outer: _Names) -> tuple[dict[str, Lineage], Origins]:
    """The relations of the FROM clause by alias, and what decides the rows that it gives."""
    sources: dict[str, Lineage] = {}
    rows = NO_ORIGINS
    for clause in filter(None, (node.args.get("from_"), *(node.args.get("joins") or ()))):
        alias = clause.this.alias_or_name
        sources[alias] = source = _source(clause.this, outer.within(sources))
        deciding = source[ROWS]
        if condition := clause.args.get("on"):
            deciding |= _origins(condition, outer.within(sources))
        if clause.text("side").lower() == "left":
            sources[alias] = {name: origins | deciding for name, origins in source.items()}
        else:
            rows |= deciding
    return sources, rows


def _source(node: exp.Expr, names: _Names) -> Lineage:
    if isinstance(node, exp.Subquery):
        return _renamed(_query(node.this, names), node)
    if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
        return names.relation(f"{node.db}.{node.name}") if node.db else names.ctes[node.name]
    return dict.fromkeys((*node.alias_column_names, ROWS), _origins(node, names))


def _origins(node: exp.Expr, names: _Names) -> Origins:
    found = NO_ORIGINS
    for part in node.walk(prune=lambda each: isinstance(each, exp.Query)):
        if isinstance(part, exp.Query):
            found = found.union(*_query(part, names).values())
        elif isinstance(part, exp.Column):
            sources = [names.aliases[part.table]] if part.table else names.aliases.values()
            having = [source for source in sources if part.name in source]
            if not having:
                raise LookupError(f"No relation in scope has the column {part.sql()}.")
            found |= having[0][part.name]
    return found


def _renamed(relation: Lineage, node: exp.Expr) -> Lineage:
    names = node.alias_column_names
    return dict(zip((*names, ROWS), relation.values(), strict=True)) if names else relation
