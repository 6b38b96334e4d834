"""DuckDB's SQL into another engine's, through SQLGlot."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from sqlglot import ErrorLevel, exp, parse_one
from sqlglot.dialects.dialect import DialectType
from sqlglot.errors import SqlglotError

from sayan.engines.short_forms import ColumnsOf, CountingFromOne, spelt_out
from sayan.errors import QueryError

Rewrite = Callable[[exp.Expr], exp.Expr]
"""Gives what to put in a node's place, or the node. Its children are rewritten already."""


@lru_cache(maxsize=1024)
def translate(query: str, dialect: str, rewrite: Rewrite) -> str:
    """One of Sayan's own queries. Names go into lower case, since DuckDB ignores their case."""
    return _generate(_parse(query), dialect, rewrite, {})


def translate_users(query: str, dialect: str, rewrite: Rewrite, columns_of: ColumnsOf) -> str:
    """A user's query. Where the user's own tables have names with capitals, those keep them."""
    tree, spellings = spelt_out(_parse(query, CountingFromOne), columns_of)
    return _generate(tree, dialect, rewrite, spellings)


def bare_nulls(query: str, dialect: str) -> set[int]:
    """The places of the columns that are just `null`, in every branch of a union."""

    def places(node: exp.Expr) -> set[int]:
        if isinstance(node, exp.SetOperation):
            return places(node.left) & places(node.right)
        if isinstance(node, exp.Subquery):
            return places(node.this)
        if not isinstance(node, exp.Select) or any(each.is_star for each in node.selects):
            return set()
        return {n for n, each in enumerate(node.selects) if isinstance(each.unalias(), exp.Null)}

    return places(_parse(query, dialect))


def _parse(query: str, dialect: DialectType = "duckdb") -> exp.Expr:
    try:
        return parse_one(query, read=dialect)
    except SqlglotError as error:
        raise QueryError(f"The query cannot be read: {str(error).splitlines()[0]}") from None


def _generate(tree: exp.Expr, dialect: str, rewrite: Rewrite, spellings: Mapping[str, str]) -> str:
    holder = exp.Paren(this=tree)
    for node in reversed(list(tree.dfs())):
        if isinstance(node, exp.Identifier):
            folded = node.name.lower()
            node.set("this", spellings.get(folded, folded))
            node.set("quoted", True)
            continue
        parent, key, index = node.parent, node.arg_key, node.index
        if (new := rewrite(node)) is not node and parent is not None and key:
            parent.set(key, new, index)
    try:
        sql: str = holder.this.sql(
            dialect, copy=False, comments=False, unsupported_level=ErrorLevel.RAISE
        )
    except SqlglotError as error:
        raise QueryError(f"This cannot be put into {dialect}'s SQL: {error}") from None
    return sql


def call(function: str, *arguments: exp.Expr) -> exp.Expr:
    """A call that SQLGlot writes as it is."""
    return exp.Anonymous(this=function, expressions=list(arguments))


def is_list_element(node: exp.Bracket) -> bool:
    """As opposed to a slice, or a field by its name."""
    index, *others = node.expressions
    return not (others or index.is_string or isinstance(index, exp.Slice))


def is_fingerprint(node: exp.Expr) -> bool:
    """A call of DuckDB's `hash`, for which each engine puts a 64-bit hash of its own."""
    return isinstance(node, exp.Anonymous) and node.name.lower() == "hash"
