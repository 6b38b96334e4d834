"""Spells out the short forms that users' models may have, and that only DuckDB knows."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

from sayan.errors import QueryError

ColumnsOf = Callable[[str, str], Mapping[str, str]]
"""Gives the columns and types of a schema's table, or none if it is unknown."""

_NO_SCHEMA = "_sayan_default"


class CountingFromOne(DuckDB):
    """Leaves list indexes as written. SQLGlot would shift only those that it knows for integers."""

    INDEX_OFFSET = 0


def spelt_out(tree: exp.Expr, columns_of: ColumnsOf) -> tuple[exp.Expr, dict[str, str]]:
    """The query, and the spelling of the columns with capitals by their lower-cased names."""
    schema: dict[str, dict[str, dict[str, str]]] = {}
    spellings: dict[str, str] = {}
    for table in tree.find_all(exp.Table):
        if table.name and (columns := columns_of(table.db, table.name)):
            spellings |= {name.lower(): name for name in columns if name != name.lower()}
            schema.setdefault(table.db or _NO_SCHEMA, {})[table.name] = {
                name: "date" if kind == "date" else "unknown" for name, kind in columns.items()
            }
    # The engine's own message about a wrong column is the better one.
    with suppress(SqlglotError):
        tree = qualify(
            tree.copy(),
            dialect="duckdb",
            db=_NO_SCHEMA,
            schema=dict(schema),
            validate_qualify_columns=False,
        )
        if tree.find(exp.Sub):
            _count_days(tree, annotate_types(tree.copy(), dict(schema), dialect="duckdb"))
    for table in tree.find_all(exp.Table):
        if table.db == _NO_SCHEMA:
            table.set("db", None)
    return _by_position(tree), spellings


def _count_days(tree: exp.Expr, typed: exp.Expr) -> None:
    """A date minus a date is a number of days, where Spark would give an interval."""
    subtractions = zip(tree.find_all(exp.Sub), typed.find_all(exp.Sub), strict=True)
    for node, known in reversed(list(subtractions)):
        if known.left.is_type("date") and known.right.is_type("date"):
            node.replace(exp.DateDiff(this=node.left, expression=node.right, unit=exp.var("day")))


def _by_position(tree: exp.Expr) -> exp.Expr:
    """Spells out each `union by name`, which only DuckDB has."""
    holder = exp.Paren(this=tree)
    while union := next((u for u in holder.find_all(exp.Union) if u.args.get("by_name")), None):
        branches = [
            exp.Subquery(
                this=branch.unnest(), alias=exp.TableAlias(this=exp.to_identifier(f"side_{n}"))
            )
            for n, branch in enumerate(_branches(union))
        ]
        if any(branch.is_star for branch in branches):
            raise QueryError("In a union by name, list the columns that `*` stands for.")
        first_in: dict[str, exp.Subquery] = {}
        for branch in branches:
            for name in branch.named_selects:
                first_in.setdefault(name, branch)
        # PostgreSQL would take two nulls for text, so an empty branch gives the types first.
        aligned: exp.Query = exp.select(
            *(exp.column(name, branch.alias) for name, branch in first_in.items())
        ).where("false")
        first, *others = {branch.alias: branch for branch in first_in.values()}.values()
        aligned.set("from_", exp.From(this=first.copy()))
        aligned.set("joins", [exp.Join(this=other.copy(), kind="CROSS") for other in others])
        for branch in branches:
            own = set(branch.named_selects)
            values = (exp.column(name) if name in own else exp.null() for name in first_in)
            rows = exp.select(*values).from_(branch, copy=False)
            aligned = exp.Union(this=aligned, expression=rows, distinct=union.args["distinct"])
        for modifier in ("with_", "order", "limit", "offset"):
            aligned.set(modifier, union.args.get(modifier))
        union.replace(aligned)
    result: exp.Expr = holder.this
    return result


def _branches(union: exp.Union) -> list[exp.Query]:
    left = union.left
    alike = all(left.args.get(key) == union.args.get(key) for key in ("by_name", "distinct"))
    return [*(_branches(left) if isinstance(left, exp.Union) and alike else [left]), union.right]
