"""The entries of `sources` that name a database or an object store."""

from collections.abc import Mapping
from pathlib import Path

from sayan.contract import Type
from sayan.copies import is_address
from sayan.errors import ConfigError, require_extra
from sayan.inputs.copies import Copies
from sayan.inputs.files.names import contract_spelling
from sayan.project.project import Project
from sayan.project.source_settings import RawSource


def is_remote(source: RawSource) -> bool:
    return source.database is not None or any(map(is_address, source.patterns))


def as_types(types: Mapping[str, str]) -> dict[str, Type]:
    """A source's `types`, by `contract_spelling`."""
    return {
        contract_spelling(column): Type.STRING if kind == "text" else Type(kind)
        for column, kind in types.items()
    }


def table_copy(project: Project, name: str, copies: Copies, where: str) -> Path:
    """Where the source's rows will lie once they are fetched."""
    source = project.source(name)
    if not isinstance(source.database, str):
        raise ConfigError(f"{where}: database must be a URL, or a variable such as ${{WAREHOUSE}}.")
    if (source.table is None) == (source.query is None):
        raise ConfigError(f"{where}: database needs either table or query. Give it one of them.")
    for key in ("path", "encoding"):
        if key in source.model_fields_set:
            raise ConfigError(f"{where}: {key} is for files, not for a database. Remove it.")
    for module in ("sqlalchemy", "pyarrow"):
        require_extra("remote", module, f"{where}: reading a database")
    from sayan.inputs.remote.databases import Database
    from sayan.inputs.remote.tables import DatabaseTable, Request

    request = Request(
        source=name,
        table=source.table,
        query=source.query,
        types=as_types(source.types),
        where=where,
    )
    database = Database(source.database, project.folder, where)
    return copies.add(
        DatabaseTable(database, request, copies.scratch, project.options.memory_limit)
    )
