"""DuckDB's everyday forms that users' models have, and SQLGlot does not put into PostgreSQL's."""

from sqlglot import exp

from sayan.engines.postgres.own_sql import rewrite
from sayan.engines.translation import call, is_list_element


def rewrite_users(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.Group() if node.args.get("all") and isinstance(node.parent, exp.Select):
            return exp.Group(expressions=_group_keys(node.parent) or [exp.Tuple()])
        case exp.Round():
            # PostgreSQL gives a double no places, and rounds its halves to even.
            node.set("this", exp.Cast(this=node.this, to=exp.DataType.build("decimal")))
        case exp.Bracket() if is_list_element(node):
            index = exp.paren(node.expressions[0])
            from_end = call("cardinality", node.this.copy()) + 1 + index
            node.set("expressions", [exp.case().when(index < 0, from_end).else_(index)])
            node.set("this", exp.paren(node.this))
            node.set("offset", 1)
        case exp.Split():
            # Empty text has one part, where PostgreSQL would give it none.
            parts = call("string_to_array", node.this, node.expression)
            return exp.case().when(node.this.eq(""), exp.array(exp.convert(""))).else_(parts)
        case exp.Quarter():
            return exp.Extract(this=exp.var("quarter"), expression=node.this)
        case exp.Contains():
            return exp.Paren(this=call("strpos", node.this, node.expression) > 0)
        case exp.RegexpFullMatch() if not node.args.get("options"):
            whole = call("concat", exp.convert("^(?:"), node.expression, exp.convert(")$"))
            return exp.Paren(this=exp.RegexpLike(this=node.this, expression=whole))
        case exp.RegexpExtract() if not node.args.get("parameters"):
            start, occurrence, flags = exp.convert(1), exp.convert(1), exp.convert("")
            found = call(
                "regexp_substr",
                node.this.copy(),
                node.expression,
                start,
                occurrence,
                flags,
                node.args["group"],
            )
            # No match is empty text, but null stays null.
            return call("coalesce", found, call("left", node.this, exp.convert(0)))
        case exp.IgnoreNulls() if isinstance(node.this, exp.AnyValue):
            return _first_value(node.this.this, None)
        case exp.ArgMax() | exp.ArgMin() if not node.args.get("count"):
            return _first_value(node.this, node.expression, desc=isinstance(node, exp.ArgMax))
        case exp.Max() if isinstance(node.this, exp.Predicate | exp.Connector):
            return exp.LogicalOr(this=node.this)
        case exp.Min() if isinstance(node.this, exp.Predicate | exp.Connector):
            return exp.LogicalAnd(this=node.this)
    return rewrite(node)


def _group_keys(select: exp.Select) -> list[exp.Expr]:
    return [
        exp.convert(place)
        for place, value in enumerate(select.selects, 1)
        if value.find(exp.Column) and not value.find(exp.AggFunc, exp.Window)
    ]


def _first_value(value: exp.Expr, order: exp.Expr | None, *, desc: bool = False) -> exp.Expr:
    """As in DuckDB, a row counts only if neither its value nor its order is null."""
    known = [part.copy().is_(exp.null()).not_() for part in (value, order) if part]
    if order:
        value = exp.Order(this=value, expressions=[exp.Ordered(this=order, desc=desc)])
    values = exp.Filter(this=exp.ArrayAgg(this=value), expression=exp.Where(this=exp.and_(*known)))
    return exp.Bracket(this=exp.Paren(this=values), expressions=[exp.convert(1)], offset=1)
