"""Files in, one query out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import duckdb

from sayan.clock import default_run_time
from sayan.contract.table import Table
from sayan.engines import local
from sayan.errors import InputError
from sayan.inputs.files.combine import combine, with_folder_columns
from sayan.inputs.files.formats import read_parts
from sayan.inputs.files.names import refuse_undecodable_name
from sayan.inputs.files.part import Context, Part

_NOT_DUCKDBS = "unknown cause"


@dataclass(frozen=True)
class FileShape:
    """What reading one file showed."""

    columns: dict[str, str] | None
    """Names and types. None for an archive whose files differ in them."""
    reads_date: bool


@dataclass(frozen=True)
class FileRelation:
    query: str
    """A self-contained DuckDB query that gives `columns`, then `FILE_COLUMN`."""
    columns: dict[str, str]
    """Names, with types as DuckDB's `describe` spells them."""
    files: tuple[Path, ...] = field(repr=False)
    contract: Table | None = field(repr=False)
    scratch: Path = field(repr=False)
    run_date: date = field(repr=False)
    encoding: str | None = field(default=None, repr=False, kw_only=True)
    shapes: tuple[FileShape, ...] = field(repr=False, kw_only=True)

    def explain_failure(self, message: str) -> InputError:
        """Why `query` failed with `message`, which may quote patients' data.

        `read_files` has checked every text value, so a file is damaged or has changed since.
        """
        with local.connect(self.scratch / "spill", ordered=True) as connection:
            context = Context(
                self.contract, self.scratch, connection, self.run_date, encoding=self.encoding
            )
            return _explain(self.files, context, message)


def read_files(
    files: Sequence[Path],
    contract: Table | None,
    scratch: Path,
    *,
    fill_missing: bool = False,
    run_date: date | None = None,
    encoding: str | None = None,
    numbered: bool = False,
) -> FileRelation:
    """Check the files of one table, and describe how to read them.

    `scratch` is a private folder for copies, and must outlive the query. With `fill_missing`, a
    contract column that only some of the files have is null in the others. If `numbered`, the
    query ends with `FILE_NUMBER`.
    """
    if not files:
        raise InputError("There are no files to read. Check the path or pattern.")
    run_date = run_date or default_run_time().date()
    with local.connect(scratch / "spill", ordered=True) as connection:
        context = Context(contract, scratch, connection, run_date, encoding=encoding)
        try:
            parts = [_read(file, context) for file in files]
            query, columns = combine(parts, context, fill_missing=fill_missing, numbered=numbered)
        except duckdb.Error as error:
            raise _explain(files, context, str(error)) from None
    return FileRelation(
        query,
        columns,
        tuple(files),
        contract,
        scratch,
        run_date,
        encoding=encoding,
        shapes=tuple(map(_shape, parts)),
    )


def _shape(parts: Sequence[Part]) -> FileShape:
    first, *others = ([(n, c.type) for n, c in part.columns.items()] for part in parts)
    return FileShape(
        columns=dict(first) if all(other == first for other in others) else None,
        reads_date=any(part.reads_date for part in parts),
    )


def _read(file: Path, context: Context) -> list[Part]:
    refuse_undecodable_name(file)
    try:
        file.open("rb").close()
        return [with_folder_columns(p, context.contract) for p in read_parts(file, context)]
    except OSError as error:
        raise InputError(
            f"{file}: cannot be read ({error.strerror}). "
            "Check its path and permissions, and that there is room in the temporary folder."
        ) from error


def _refuse_nul(part: Part, context: Context) -> None:
    for name, column in part.columns.items():
        found = f"select 1 from {part.source} and contains({column.sql}, chr(0)) limit 1"
        if column.type == "VARCHAR" and context.connection.execute(found).fetchall():
            raise InputError(
                f"{part.file}, column {name}: holds the NUL character, which the target cannot "
                "store in text. Remove it."
            )


def _explain(files: Sequence[Path], context: Context, message: str) -> InputError:
    kind = message.partition(":")[0] if "Error:" in message.partition("\n")[0] else _NOT_DUCKDBS
    if "Out of Memory" not in kind:
        for file in files:
            try:
                for part in _read(file, context):
                    values = ", ".join(column.sql for column in part.columns.values())
                    context.connection.execute(f"select max(hash({values})) from {part.source}")
                    if kind == _NOT_DUCKDBS:
                        _refuse_nul(part, context)
            except InputError as error:
                return error
            except duckdb.Error:
                return InputError(
                    f"{file}: cannot be read to its end ({kind}). It may be damaged: "
                    "copy or export it again."
                )
    more = f" and {len(files) - 1} more" if files[1:] else ""
    return InputError(
        f"{files[0]}{more}: loading failed ({kind}), though no fault was found in the data. "
        "Check that there is enough memory and disk space, and that no file is being written."
    )
