"""The one statement that reads a source from its database."""

import re
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import TokenType, exp, parse_one, tokenize
from sqlglot.errors import SqlglotError

from sayan.errors import ConfigError

_PART = r'"((?:[^"]|"")+)"|([^".]+)'
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Databases disagree on how these are escaped.
_UNQUOTABLE = re.compile(r"[\\`\x00-\x1f]")
_OPENERS = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN)


@dataclass(frozen=True)
class NamePart:
    text: str
    is_exact: bool
    """If not, the database folds its case, as it does in a query."""


@dataclass(frozen=True)
class Quoting:
    """How a database quotes names."""

    opening: str
    closing: str
    reserved: frozenset[str]

    def name(self, part: NamePart) -> str:
        if not part.is_exact and part.text.lower() not in self.reserved:
            return part.text
        return self.opening + part.text.replace(self.closing, self.closing * 2) + self.closing


def name_parts(table: str, where: str) -> list[NamePart]:
    """Of a name such as `raw.claims` or `raw."Claim Lines"`."""
    if _UNQUOTABLE.search(table) or not re.fullmatch(
        rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}", table
    ):
        raise ConfigError(
            f'{where}: table must be a name such as raw.claims or raw."Claim Lines". For any other,'
            " use query."
        )
    return [
        NamePart(quoted.replace('""', '"') or bare, is_exact=not _PLAIN.fullmatch(bare))
        for quoted, bare in re.findall(_PART, table)
    ]


def only_select(query: str, dialect: str | None, where: str) -> str:
    """The query without a closing semicolon or comment, which some drivers cannot take."""
    try:
        tokens = tokenize(query, read=dialect)
    except SqlglotError:
        raise ConfigError(f"{where}: a quote or a comment in query is never closed.") from None
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    kinds = [token.token_type for token in tokens]
    is_one = bool(kinds) and kinds[0] in _OPENERS and TokenType.SEMICOLON not in kinds
    if not is_one or _writes(sql := query[: tokens[-1].end + 1], dialect):
        raise ConfigError(f"{where}: query must be one SELECT statement, which writes nothing.")
    return sql


def _writes(sql: str, dialect: str | None) -> bool:
    with suppress(SqlglotError):  # The database may know syntax that SQLGlot does not.
        return parse_one(sql, read=dialect).find(exp.DML, exp.Into) is not None
    return False
