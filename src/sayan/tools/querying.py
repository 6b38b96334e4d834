"""`sayan query`: a user's query, in which the code sets and the calendar can be named."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlglot import exp, parse
from sqlglot.errors import SqlglotError

from sayan.engines import Engine, open_engine
from sayan.engines.base import Row
from sayan.errors import TargetError
from sayan.opening import open_project, recall_project
from sayan.project import Options, Project
from sayan.run.session import terminology_of
from sayan.sql.model import REFERENCE_SCHEMAS
from sayan.store.references import References, reference_table
from sayan.terminology.reference import REFERENCE_TABLES, ReferenceSets

# A query is in its engine's dialect. Only the places of its tables' names are wanted of it.
_DIALECTS = ("duckdb", "postgres", "spark")


@contextmanager
def answer(
    sql: str, folder: Path | None, options: Options
) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The query's column names and rows."""
    project = open_project(folder or Path(), options)
    may_read_sets = any(schema in sql.lower() for schema in REFERENCE_SCHEMAS)
    if may_read_sets:
        # The sets are those of the last build, if there has been one.
        with suppress(TargetError):
            project = recall_project(folder, options)
    with open_engine(project.target) as engine:
        yield engine.ask(_with_reference_tables(sql, project, engine) if may_read_sets else sql)


def _with_reference_tables(sql: str, project: Project, engine: Engine) -> str:
    """The query as written, but for the reference tables that the target lacks by those names."""
    references: References | None = None
    edits: list[tuple[int, int, str]] = []
    for node in _nodes(sql):
        is_column = isinstance(node, exp.Column)
        schema, name = node.db.lower(), node.text("table" if is_column else "this").lower()
        relation = reference_table(engine, schema, name)
        if not relation or node.catalog or (schema, name) in engine.relations():
            continue
        start = node.args["db"].meta["start"]
        if is_column:
            edits.append((start, node.args["table"].meta["start"], ""))
            continue
        if not engine.find(relation):
            references = references or References(
                engine, ReferenceSets(terminology_of(project, engine), project.terminology_folder)
            )
            relation = references.readable(REFERENCE_TABLES[relation], "The query")
        needs_alias = not node.alias and isinstance(node.parent, exp.From | exp.Join | exp.Subquery)
        rows = engine.in_own_dialect(f"select * from {relation}")
        real = f"({rows}) as {name}" if needs_alias else f"({rows})"
        edits.append((start, node.this.meta["end"] + 1, real))
    for start, end, text in sorted(edits, reverse=True):
        sql = sql[:start] + text + sql[end:]
    return sql


def _nodes(sql: str) -> list[exp.Table | exp.Column]:
    """None for a query that cannot be read, which is left to the engine to judge."""
    for dialect in _DIALECTS:
        with suppress(SqlglotError):
            trees = filter(None, parse(sql, read=dialect))
            nodes = (node for tree in trees for node in tree.walk())
            return [node for node in nodes if isinstance(node, exp.Table | exp.Column)]
    return []
