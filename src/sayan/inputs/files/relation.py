"""Files in, one query out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import duckdb

from sayan.clock import default_run_time
from sayan.contract.table import Table
from sayan.engines import local
from sayan.errors import InputError, out_of_memory, printable
from sayan.inputs.files.combine import combine, with_folder_columns
from sayan.inputs.files.formats import parse_file
from sayan.inputs.files.names import refuse_undecodable_name
from sayan.inputs.files.parsed import ParsedFile, Reading

_NOT_DUCKDBS = "unknown cause"


@dataclass(frozen=True)
class FileShape:
    """What reading one file showed."""

    columns: dict[str, str] | None
    """Names and types. None for an archive whose files differ in them."""
    reads_date: bool
    line_ends: tuple[tuple[str, bool], ...] = ()
    """The name of each text file in it, and whether its last line has its end."""


@dataclass(frozen=True)
class FileRelation:
    """One table's checked files, ready to be loaded."""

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
            reading = Reading(
                self.contract, self.scratch, connection, self.run_date, encoding=self.encoding
            )
            return _explain(self.files, reading, message)


def read_files(
    files: Sequence[Path],
    contract: Table | None,
    scratch: Path,
    *,
    fill_missing: bool = False,
    run_date: date | None = None,
    encoding: str | None = None,
    numbered: bool = False,
    db: duckdb.DuckDBPyConnection | None = None,
) -> FileRelation:
    """Check the files of one table, and describe how to read them.

    `scratch` is a private folder for copies, and must outlive the query. With `fill_missing`, a
    contract column that only some of the files have is null in the others. If `numbered`, the
    query ends with `FILE_NUMBER`.
    """
    if not files:
        raise InputError("There are no files to read. Check the path or pattern.")
    run_date = run_date or default_run_time().date()
    with local.in_order(db, scratch / "spill") as connection:
        reading = Reading(contract, scratch, connection, run_date, encoding=encoding)
        try:
            parsed_files = [_read(file, reading) for file in files]
            query, columns = combine(
                parsed_files, reading, fill_missing=fill_missing, numbered=numbered
            )
        except duckdb.OutOfMemoryException:
            raise out_of_memory(scratch.parent) from None
        except duckdb.Error as error:
            raise _explain(files, reading, str(error)) from None
    return FileRelation(
        query=query,
        columns=columns,
        files=tuple(files),
        contract=contract,
        scratch=scratch,
        run_date=run_date,
        encoding=encoding,
        shapes=tuple(map(_shape, parsed_files)),
    )


def _shape(parsed_files: Sequence[ParsedFile]) -> FileShape:
    first, *others = ([(n, c.type) for n, c in parsed.columns.items()] for parsed in parsed_files)
    return FileShape(
        columns=dict(first) if all(other == first for other in others) else None,
        reads_date=any(parsed.reads_date for parsed in parsed_files),
        line_ends=tuple(
            (parsed.path.name, parsed.has_last_line_end)
            for parsed in parsed_files
            if parsed.has_last_line_end is not None
        ),
    )


def _read(file: Path, reading: Reading) -> list[ParsedFile]:
    refuse_undecodable_name(file)
    try:
        file.open("rb").close()
        return [with_folder_columns(p, reading.contract) for p in parse_file(file, reading)]
    except OSError as error:
        raise InputError(
            f"cannot be read ({error.strerror}). "
            "Check its path and permissions, and that there is room in the temporary folder.",
            file,
        ) from error


def _refuse_nul(parsed: ParsedFile, reading: Reading) -> None:
    for name, column in parsed.columns.items():
        found = f"select 1 from {parsed.source} and contains({column.sql}, chr(0)) limit 1"
        if column.type == "VARCHAR" and reading.connection.execute(found).fetchall():
            raise InputError(
                "holds the NUL character, which the target cannot store in text. Remove it.",
                parsed.file,
                member=parsed.member,
                column=name,
            )


def _explain(files: Sequence[Path], reading: Reading, message: str) -> InputError:
    kind = message.partition(":")[0] if "Error:" in message.partition("\n")[0] else _NOT_DUCKDBS
    if "Out of Memory" not in kind:
        for file in files:
            try:
                for parsed in _read(file, reading):
                    values = ", ".join(column.sql for column in parsed.columns.values())
                    reading.connection.execute(f"select max(hash({values})) from {parsed.source}")
                    if kind == _NOT_DUCKDBS:
                        _refuse_nul(parsed, reading)
            except InputError as error:
                return error
            except duckdb.Error:
                return InputError(
                    f"cannot be read to its end ({kind}). It may be damaged: "
                    "copy or export it again.",
                    file,
                )
    more = f" and {len(files) - 1} more" if files[1:] else ""
    return InputError(
        f"loading failed ({kind}), though no fault was found in the data. "
        "Check that there is enough memory and disk space, and that no file is being written.",
        None if more else files[0],
        label=f"{printable(files[0])}{more}",
    )
