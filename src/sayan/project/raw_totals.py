"""The rows and paid amount in each file of a raw source, before any model reads it."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from sayan.contract import Type
from sayan.copies import address_of
from sayan.engines import local
from sayan.errors import ConfigError, InputError, QueryError, did_you_mean, printable
from sayan.inputs.files import FILE_COLUMN, FILE_NUMBER, FileRelation
from sayan.inputs.files.names import contract_spelling
from sayan.project.project import PROJECT_FILE, Project
from sayan.project.sources import read_typed
from sayan.sql.quoting import identifier
from sayan.store.mappings import Figures, RawFile
from sayan.transform.normalize.casting import cast


def count_files(project: Project, name: str, relation: FileRelation) -> list[RawFile]:
    """`relation` is the source as models read it."""
    column, paid, given = None, "0", "0"
    if setting := project.source(name).paid:
        relation, column = _with_paid(project, name, relation, setting)
        paid = cast(identifier(column), relation.columns[column], Type.DECIMAL)
        given = f"nullif(trim(cast({identifier(column)} as varchar)), '')"
    query = f"""
        select {FILE_NUMBER}, {FILE_COLUMN}, count(*), sum(paid), count(nullif(paid, 0)),
            count(given) - count(paid)
        from (select {FILE_NUMBER}, {FILE_COLUMN}, {paid} as paid, {given} as given
            from ({relation.query}))
        group by 1, 2 order by 1, 2"""
    try:
        with (
            local.connect(relation.scratch / "spill", project.options.memory_limit) as db,
            local.translated_errors(private=True, spill=relation.scratch),
        ):
            found = db.execute(query).fetchall()
    except QueryError as error:
        raise relation.explain_failure(str(error)) from None

    parts: list[dict[str, Figures]] = [{} for _ in relation.files]
    for number, part, rows, amount, paying_rows, unreadable in found:
        if unreadable:
            raise InputError(
                f"{unreadable:,} of its values cannot be read as amounts. Correct them, or the"
                f" column that `paid` names for the source {name}.",
                relation.files[number],
                column=column,
            )
        parts[number][part] = Figures(rows, Decimal(amount or 0), paying_rows)
    return [
        each
        for file, own in zip(relation.files, parts, strict=True)
        for each in _raw_files(project.relative(file), own)
    ]


def _raw_files(file: Path, parts: dict[str, Figures]) -> Sequence[RawFile]:
    """An archive may have several parts, and a file without rows has none."""
    path = address_of(file) or Path(printable(file)).as_posix()
    # A member's name starts with its archive's if another archive has such a member too.
    paths = {name: f"{path}/{name.rpartition(f'{file.name}/')[2]}" for name in parts}
    return [
        RawFile(path=paths[name] if len(parts) > 1 else path, name=name, figures=figures)
        for name, figures in (parts or {file.name: Figures()}).items()
    ]


def _with_paid(
    project: Project, name: str, relation: FileRelation, setting: str
) -> tuple[FileRelation, str]:
    """The files with that column parsed, and its name there."""
    columns = {contract_spelling(column): column for column in relation.columns}
    if (column := columns.get(contract_spelling(setting))) is None:
        raise ConfigError(
            f"{project.folder / PROJECT_FILE}, source {name}: paid names {setting}, but"
            f" {printable(relation.files[0])} has no such column."
            f"{did_you_mean(setting, relation.columns) or ' Correct or remove it.'}"
        )
    if relation.columns[column] == "VARCHAR":
        relation = read_typed(
            name,
            relation.files,
            project.source(name).types | {column: "decimal"},
            relation.scratch,
            fill_missing=project.fill_missing,
            run_date=relation.run_date,
            encoding=relation.encoding,
            numbered=True,
        )
    return relation, column
