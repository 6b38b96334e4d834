"""Tells whether a user's query gives the same rows whenever the tables that it names do."""

import re
from collections.abc import Iterator
from functools import cache

import duckdb
from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

# DuckDB's parser handles these itself, so its catalog may not list them. `error` is listed as
# volatile only to keep it from being run early.
_FIXED = {
    "array",
    "cast",
    "coalesce",
    "columns",
    "date",
    "error",
    "extract",
    "grouping",
    "grouping_id",
    "if",
    "ifnull",
    "overlay",
    "percentile_cont",
    "percentile_disc",
    "position",
    "try",
    "try_cast",
    "unnest",
    "unpack",
}
# The catalog calls these consistent, but they sample, or read the clock or the machine.
_NOT_FIXED = {"age", "getenv", "reservoir_quantile", "version"}
_ROW_GENERATORS = {"generate_series", "json_each", "json_tree", "range", "repeat", "unnest"}
# The clock and the session are read without brackets, so SQLGlot takes some words for columns.
_SESSION_WORD = re.compile(
    r"(?i)current_(catalog|date|role|schema|time|timestamp|user)"
    r"|localtime|localtimestamp|session_user|user"
)


def is_repeatable(tree: exp.Expr, sql: str) -> bool:
    """`tree` is `sql` as parsed. In doubt, a query is not repeatable."""
    if any(map(_varies, tree.walk())):
        return False
    return all(
        name in _ROW_GENERATORS if _gives_rows(call) else _is_fixed(name)
        for call, name in _calls(tree, sql)
    )


def reads_more_than_its_row(condition: str) -> bool:
    """Whether it reads other rows, other tables or the clock."""
    try:
        tree = parse_one(condition, read="duckdb")
    except SqlglotError:
        # The message for that comes once the table's columns are known.
        return False
    return bool(tree.find(exp.Select, exp.Window)) or not is_repeatable(tree, condition)


def _varies(node: exp.Expr) -> bool:
    match node:
        case exp.TableSample() | exp.Placeholder() | exp.Parameter():
            return True
        case exp.Table():  # In another database, or a file such as 'rates.csv'.
            return bool(node.catalog) or "." in node.name
        case exp.Dot():  # A function with a schema may be a user's macro, whatever its name.
            return isinstance(node.expression, exp.Func)
        case exp.Column():
            return not node.table and bool(_SESSION_WORD.fullmatch(node.name))
        case exp.Func():
            return bool(_SESSION_WORD.fullmatch(node.sql_name()))
    return False


def _calls(tree: exp.Expr, sql: str) -> Iterator[tuple[exp.Expr, str]]:
    """Each call with its name as written: SQLGlot also knows names that DuckDB does not."""
    for node in tree.walk():
        if isinstance(node, exp.Anonymous):
            yield node, node.name.lower()
        elif "start" in node.meta and not isinstance(node, exp.Identifier | exp.Literal | exp.Star):
            yield node, sql[node.meta["start"] : node.meta["end"] + 1].strip('"').lower()


def _gives_rows(call: exp.Expr) -> bool:
    return isinstance(call.parent, exp.Table | exp.Lateral) and call.arg_key == "this"


@cache
def _is_fixed(function: str) -> bool:
    """Whether the arguments of a built-in function settle its value."""
    if function in _FIXED:
        return True
    if function in _NOT_FIXED or function not in _catalog():
        return False
    overloads = _catalog()[function]
    if bodies := [body for _, body in overloads if body]:
        return all(_is_fixed_macro(function, body) for body in bodies)
    # Date functions have overloads that are consistent only within a query, for the time zone.
    stabilities = {stability for stability, _ in overloads}
    return "CONSISTENT" in stabilities and "VOLATILE" not in stabilities


def _is_fixed_macro(name: str, body: str) -> bool:
    try:
        tree = parse_one(body, read="duckdb")
    except SqlglotError:
        return False
    if tree.find(exp.Table) or any(called == name for _, called in _calls(tree, body)):
        return False
    return is_repeatable(tree, body)


@cache
def _catalog() -> dict[str, list[tuple[str | None, str | None]]]:
    """For each of DuckDB's own functions, every overload's stability and, if a macro, its body."""
    with duckdb.connect() as db:
        rows = db.execute("""
            select function_name, list(distinct (stability, macro_definition))
            from duckdb_functions()
            where function_type in ('scalar', 'aggregate', 'window', 'macro')
            group by function_name""").fetchall()
    return dict(rows)
