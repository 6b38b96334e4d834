"""Where Spark needs more than SQLGlot's translation, and its types in DuckDB's words."""

import re

from sqlglot import exp

from sayan.engines.base import UNTYPED
from sayan.engines.translation import call, is_fingerprint, is_list_element
from sayan.errors import QueryError

_BY_SPARK_NAME = {
    "string": "VARCHAR",
    "int": "INTEGER",
    "binary": "BLOB",
    "timestamp_ntz": "TIMESTAMP",
    "timestamp": "TIMESTAMP WITH TIME ZONE",
    "void": UNTYPED,
}
_READ_ALIKE = re.compile(
    r"BOOLEAN|(TINY|SMALL|BIG)INT|INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)|DATE|BLOB"
    r"|TIMESTAMP( WITH TIME ZONE)?"
)
_WIDENED = {
    **dict.fromkeys(("UTINYINT", "USMALLINT", "UINTEGER"), "BIGINT"),
    **dict.fromkeys(("UBIGINT", "HUGEINT", "UHUGEINT"), "DECIMAL(38,0)"),
    **dict.fromkeys(("TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), "TIMESTAMP"),
}
# Escapes and classes are matched first, since a dollar sign in them is no anchor.
_ANCHOR = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|(\$)", re.DOTALL)


def duckdb_type(name: str) -> str:
    if name.startswith(("string", "varchar(", "char(")):
        return "VARCHAR"
    return _BY_SPARK_NAME.get(name, name.upper())


def handed_over_as(duckdb_type: str) -> str:
    """What Spark lacks or reads differently, such as a time of day, is stored as its text."""
    return (
        duckdb_type if _READ_ALIKE.fullmatch(duckdb_type) else _WIDENED.get(duckdb_type, "VARCHAR")
    )


def identifier(*parts: str) -> str:
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts)


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _java_pattern(pattern: exp.Expr, options: str) -> exp.Expr:
    """Java's `$` accepts a trailing newline, and without `(?d)` its dot refuses a return."""
    flags = "d" + "".join(flag for flag in "is" if flag in options)
    if not pattern.is_string:
        return call("concat", exp.convert(f"(?{flags})"), pattern)
    strict = _ANCHOR.sub(lambda found: r"\z" if found[1] else found[0], pattern.name)
    return exp.convert(f"(?{flags}){strict}")


def _java_replacement(text: str) -> str:
    return re.sub(r"\\(\d)|\\\\|(\$)", lambda m: f"${m[1]}" if m[1] else "\\" + m[0][-1], text)


def _replace_matches(node: exp.RegexpReplace) -> exp.Expr:
    options, new = node.text("modifiers"), node.args["replacement"]
    if "g" not in options:
        raise QueryError("Spark's regexp_replace replaces every match. Give it the option 'g'.")
    if new.is_string:
        new = exp.convert(_java_replacement(new.name))
    return call("regexp_replace", node.this, _java_pattern(node.expression, options), new)


def rewrite(node: exp.Expr) -> exp.Expr:
    """For Sayan's own queries, whose row numbers need not be consecutive."""
    if _is_unordered_numbering(node) and not node.args.get("partition_by"):
        # Numbering them in order would send every row to one task.
        return exp.Paren(this=call("monotonically_increasing_id") + 1)
    return _rewrite_any(node)


def rewrite_users(node: exp.Expr) -> exp.Expr:
    """For users' queries, which are not kept to the constructs that all engines read alike."""
    match node:
        case exp.Cast() if node.to.is_type(*exp.DataType.INTEGER_TYPES):
            # Spark would cut off the fraction that DuckDB rounds.
            exact = node.copy()
            exact.set("to", exp.DataType.build("decimal(38,12)"))
            node.set("this", call("round", exact))
        case exp.Bracket() if is_list_element(node):
            return call("try_element_at", node.this, exp.cast(node.expressions[0], "int"))
        case exp.Table() if isinstance(node.this, exp.GenerateSeries):
            node.set("this", call("explode", node.this))
        case exp.RegexpFullMatch() if node.expression.is_string:
            whole = exp.convert(f"^(?:{node.expression.name})$")
            return call("regexp_like", node.this, _java_pattern(whole, node.text("options")))
        case exp.DateDiff() if node.text("unit").lower() in ("month", "quarter", "year"):
            # DuckDB counts the boundaries crossed, and Spark the whole periods.
            unit = node.text("unit")
            first, last = (
                call("date_trunc", exp.convert(unit), day) for day in (node.expression, node.this)
            )
            return call("timestampdiff", exp.var(unit), first, last)
    return _rewrite_any(node)


def _is_unordered_numbering(node: exp.Expr) -> bool:
    is_numbering = isinstance(node, exp.Window) and isinstance(node.this, exp.RowNumber)
    return is_numbering and not node.args.get("order") and not node.args.get("alias")


def _rewrite_any(node: exp.Expr) -> exp.Expr:
    if is_fingerprint(node):
        # xxhash64 skips nulls, so (a, null) would hash as (null, a) does.
        marked = ((call("isnull", value.copy()), value) for value in node.expressions)
        return call("xxhash64", *(part for pair in marked for part in pair))
    if _is_unordered_numbering(node):
        node.set("order", exp.Order(expressions=[exp.true()]))
    match node:
        case exp.RegexpLike():
            return call("regexp_like", node.this, _java_pattern(node.expression, node.text("flag")))
        case exp.RegexpReplace():
            return _replace_matches(node)
        case exp.Like() | exp.ILike() if not isinstance(node.parent, exp.Escape):
            # DuckDB's patterns have no escape character.
            doubled = call("replace", node.expression, exp.convert("\\"), exp.convert("\\\\"))
            node.set("expression", doubled)
        case exp.Unnest() if isinstance(series := node.expressions[0], exp.GenerateSeries):
            # Without a step, Spark's series would count down where DuckDB's is empty.
            series.set("step", series.args.get("step") or exp.convert(1))
        case exp.IntDiv():
            return exp.Paren(this=call("div", node.left, node.right))
        case exp.DateDiff() if node.text("unit").lower() == "day":
            days = call("datediff", node.this, node.expression)
            return exp.Cast(this=days, to=exp.DataType.build("bigint"))
        case exp.DataType() if node.is_type("varchar", "char"):
            return exp.DataType.build("text")
    return node


def exact_path(path: str) -> str:
    """A path for Spark's file readers, which would take some of its characters as a pattern."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", path)
