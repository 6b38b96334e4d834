"""Where Sayan's own queries need more than SQLGlot's translation into PostgreSQL's SQL."""

from sqlglot import exp

from sayan.engines.translation import call, is_fingerprint

CREATE_TRY_CAST = """
    create function pg_temp.try_cast(given text, inout result anyelement) language plpgsql as
    $$ begin result := given; exception when data_exception then result := null; end $$"""
DROP_TRY_CAST = "drop function pg_temp.try_cast(text, anyelement)"


def _as_text(value: exp.Expr) -> exp.Expr:
    return exp.Cast(this=value, to=exp.DataType(this=exp.DataType.Type.TEXT))


def rewrite(node: exp.Expr) -> exp.Expr:
    if is_fingerprint(node):
        return call("hashtextextended", _as_text(call("row", *node.expressions)), exp.convert(0))
    match node:
        case exp.TryCast():
            null = exp.Cast(this=exp.Null(), to=node.to.copy())
            tried = call("try_cast", _as_text(node.this), null)
            return exp.Cast(this=exp.Dot(this=exp.var("pg_temp"), expression=tried), to=node.to)
        case exp.NullSafeEQ() if isinstance(node.find_ancestor(exp.Join, exp.Select), exp.Join):
            # Arrays compare nulls as equal too, and can be hashed, which this operator cannot.
            left, right = (exp.Array(expressions=[_as_text(s)]) for s in (node.left, node.right))
            return exp.EQ(this=left, expression=right)
        case exp.Unnest() if isinstance(node.expressions[0], exp.GenerateSeries):
            # Here a series is rows already, and not a list.
            return exp.Table(this=node.expressions[0], alias=node.args.get("alias"))
        case exp.IntDiv():
            whole = call("div", node.left, node.right)
            return exp.Cast(this=whole, to=exp.DataType.build("bigint"))
        case exp.DateDiff() if node.unit and node.unit.name.lower() == "day":
            last, first = (
                exp.cast(side, "date", copy=False) for side in (node.this, node.expression)
            )
            return exp.Paren(this=exp.Sub(this=last, expression=first))
        case exp.DataType() if node.is_type("varchar"):
            return exp.DataType(this=exp.DataType.Type.TEXT)
    return node
