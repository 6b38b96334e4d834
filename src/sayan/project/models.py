"""Users' models: the SELECT statements under `models/`, and the tables that each one names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sqlglot import Token, TokenType, exp, parse, tokenize
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import traverse_scope

from sayan.errors import ModelError
from sayan.project.raw import RAW, SOURCE_FILE_COLUMN
from sayan.project.repeatable import is_repeatable
from sayan.sql.quoting import identifier

_LONGEST_NAME = 50
_JINJA_CALL = r"\{\{-?\s*(var|env_var|ref|source)\s*\("


@dataclass(frozen=True)
class Reference:
    """One place where a model names a table, so that the real name can be put there."""

    schema: str
    """In lower case, and empty if the query gives none."""
    name: str
    place: slice
    aliased: bool

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


@dataclass(frozen=True)
class UserModel:
    """A model's query, with what must be known to order it, run it and reuse its rows."""

    name: str
    file: Path
    sql: str
    references: tuple[Reference, ...]
    qualifiers: tuple[slice, ...]
    """Where a column is written with its schema, which an alias could not answer to."""
    wants_file: bool
    """Whether it names `_file`. Given unasked, that column would defeat `select distinct *`."""
    has_table_function: bool
    paths: tuple[str, ...]
    """What it gives to functions such as `read_csv`, which may be files or patterns."""
    is_repeatable: bool
    """Whether its rows depend on nothing but the tables in `references`."""

    def rewritten(self, real_name: Callable[[Reference], str | None]) -> str:
        """The query as written, but for the tables to which `real_name` gives another name."""
        edits = [(place, "") for place in self.qualifiers]
        for reference in self.references:
            if real := real_name(reference):
                alias = "" if reference.aliased else f" as {identifier(reference.name)}"
                edits.append((reference.place, real + alias))
        sql = self.sql
        for place, text in sorted(edits, key=lambda edit: -edit[0].start):
            sql = sql[: place.start] + text + sql[place.stop :]
        return sql


def read_model(file: Path) -> UserModel:
    name = file.stem.lower()
    if not re.fullmatch(rf"[a-z0-9_]{{1,{_LONGEST_NAME}}}", name):
        raise ModelError(
            f"{file}: a model is named by its file, so the name can have only letters, digits and"
            f" underscores, {_LONGEST_NAME} at most. Rename the file."
        )
    sql = _text(file)
    tree, end = _statement(file, sql)
    qualifiers = tuple(
        slice(column.parts[0].meta["start"], column.args["table"].meta["start"])
        for column in tree.find_all(exp.Column)
        if column.db and _names_table(tree, column)
    )
    wants_file = any(c.name.lower() == SOURCE_FILE_COLUMN for c in tree.find_all(exp.Column))
    calls = [table.this for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Func)]
    paths = tuple(
        text.name
        for call in calls
        for first_argument in islice(call.iter_expressions(), 1)
        for text in first_argument.find_all(exp.Literal)
        if text.is_string
    )
    return UserModel(
        name=name,
        file=file,
        sql=sql[:end],
        references=tuple(_references(file, tree)),
        qualifiers=qualifiers,
        wants_file=wants_file,
        has_table_function=bool(calls),
        paths=paths,
        is_repeatable=is_repeatable(tree, sql),
    )


def _text(file: Path) -> str:
    not_utf8 = ModelError(f"{file} is not UTF-8 text. Save it as UTF-8.")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ModelError(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise not_utf8 from None
    if "\0" in text:  # UTF-16 without a byte-order mark.
        raise not_utf8
    return text


def _statement(file: Path, sql: str) -> tuple[exp.Expr, int]:
    """The one query, and where it ends: a closing semicolon could not stand in brackets."""
    try:
        tokens = tokenize(sql, read="duckdb")
        if any(_is_jinja(sql, token) for token in tokens):
            raise ModelError(
                f"{file} uses Jinja, but models are plain SQL. Name another model as a table, and"
                " a source as raw.<name>."
            )
        statements = [
            tree
            for tree in parse(sql, read="duckdb")
            if tree and not isinstance(tree, exp.Semicolon)
        ]
    except ParseError as error:
        first = error.errors[0] if error.errors else {}
        raise ModelError(
            f"{file}, line {first.get('line', 1)}: the SQL cannot be read near"
            f" {first.get('highlight', '')!r}. Check the syntax there."
        ) from None
    except SqlglotError:
        raise ModelError(f"{file}: a quote or a comment is never closed.") from None
    if len(statements) != 1 or not isinstance(statements[0], exp.Query | exp.Pivot):
        raise ModelError(f"{file} must hold exactly one SELECT statement.")
    last = next(token for token in reversed(tokens) if token.token_type != TokenType.SEMICOLON)
    return statements[0], last.end + 1


def _is_jinja(sql: str, token: Token) -> bool:
    """Inside quotes, a call such as `var()` would pass for a value."""
    if token.token_type == TokenType.STRING:
        return re.search(_JINJA_CALL, token.text) is not None
    return sql.startswith(("{{", "{%"), token.start)


def _references(file: Path, tree: exp.Expr) -> Iterator[Reference]:
    ctes = _places_of_ctes(tree)
    for table in tree.find_all(exp.Table):
        if table.catalog and table.db.lower() in ("core", RAW):
            raise ModelError(
                f"{file} reads {table.db}.{table.name} in the database {table.catalog}. Leave the"
                " database's name out."
            )
        is_named = isinstance(table.this, exp.Identifier) and not table.catalog
        if is_named and table.this.meta["start"] not in ctes:
            place = slice(table.parts[0].meta["start"], table.this.meta["end"] + 1)
            yield Reference(
                schema=table.db.lower(),
                name=table.name.lower(),
                place=place,
                aliased=bool(table.alias),
            )


def _places_of_ctes(tree: exp.Expr) -> set[int]:
    """Where in the text a name means a common table expression, which hides a table so named."""
    # Scopes tell cases apart, and do not see into a PIVOT statement.
    query = normalize_identifiers(tree.copy(), dialect="duckdb")
    for pivot in reversed(list(query.find_all(exp.Pivot))):
        if pivot.this:
            select = exp.Select(with_=pivot.args.get("with_"), from_=exp.From(this=pivot.this))
            select.set("expressions", [*pivot.expressions, *(pivot.args.get("using") or [])])
            query = select if pivot is query else query
            pivot.replace(select)
    # Inner scopes come first. An outer one also takes what they skip, such as a union's ORDER BY.
    is_cte: dict[int, bool] = {}
    for scope in traverse_scope(query):
        for table in scope.expression.find_all(exp.Table):
            if isinstance(table.this, exp.Identifier) and not table.db:
                is_cte.setdefault(table.this.meta["start"], table.name in scope.cte_sources)
    return {place for place, hidden in is_cte.items() if hidden}


def _names_table(tree: exp.Expr, column: exp.Column) -> bool:
    """Three parts can also be an alias, a struct and its field."""
    return any(
        (table.db.lower(), table.name.lower()) == (column.db.lower(), column.table.lower())
        for table in tree.find_all(exp.Table)
    )
