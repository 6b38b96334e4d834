"""Reads the file that `control_totals` names: the payer's own figures."""

from decimal import Decimal
from pathlib import Path

from sayan.contract import INPUT_TABLES, Column, Table, Type
from sayan.copies import is_address
from sayan.engines import local
from sayan.errors import ConfigError, InputError, did_you_mean, printable
from sayan.inputs.copies import Copies
from sayan.inputs.files import read_files
from sayan.project.project import PROJECT_FILE, Project
from sayan.sql.quoting import identifier
from sayan.transform.normalize.casting import cast
from sayan.trust.control_totals import ControlTotal

_COLUMNS = {
    "table": Type.STRING,
    "data_source": Type.STRING,
    "file_name": Type.STRING,
    "row_count": Type.INTEGER,
    "paid_amount": Type.DECIMAL,
}
_LAYOUT = Table(
    "the control totals", "row", (), (), tuple(Column(n, kind, "") for n, kind in _COLUMNS.items())
)


def control_totals_file(project: Project, copies: Copies) -> Path | None:
    setting = project.settings.control_totals
    if setting and is_address(setting):
        return copies.fetch_whole(setting, f"{project.folder / PROJECT_FILE}, control_totals")
    return project.path(setting) if setting else None


def read_control_totals(project: Project, copies: Copies) -> list[ControlTotal]:
    scratch = copies.scratch
    if (file := control_totals_file(project, copies)) is None:
        return []
    if not file.is_file():
        raise ConfigError(
            f"{project.folder / PROJECT_FILE}: control_totals names {printable(file)}, which is not"
            " a file. Local paths are relative to the project's folder."
        )
    relation = read_files([file], _LAYOUT, scratch, run_date=project.timestamp.date())
    _refuse_unclear_columns(file, list(relation.columns))
    values = ", ".join(
        cast(identifier(name), relation.columns[name], kind) if name in relation.columns else "null"
        for name, kind in _COLUMNS.items()
    )
    with (
        local.connect(scratch / "spill", ordered=True) as db,
        local.translated_errors(private=True, spill=scratch),
    ):
        rows = db.execute(f"select {values} from ({relation.query})").fetchall()
    if not rows:
        raise InputError("has no totals. Add them, or remove control_totals.", file)
    return [
        ControlTotal(
            number=number,
            table=_table(file, number, table),
            data_source=_trimmed(source),
            file_name=_trimmed(name),
            row_count=row_count,
            paid_amount=None if paid is None else Decimal(paid),
        )
        for number, (table, source, name, row_count, paid) in enumerate(rows, 1)
    ]


def _refuse_unclear_columns(file: Path, columns: list[str]) -> None:
    """Other columns may hold notes, but a misspelt one would leave its figures unchecked."""
    absent = [name for name in _COLUMNS if name not in columns]
    for column in columns:
        if column not in _COLUMNS and (near := did_you_mean(column, absent)):
            raise InputError(f"is not a column of control totals.{near}", file, column=column)
    if "table" in absent or {"row_count", "paid_amount"} <= set(absent):
        raise InputError(
            "needs the column table, and row_count or paid_amount. It may also have data_source"
            " and file_name.",
            file,
        )


def _trimmed(text: str | None) -> str | None:
    return (text or "").strip() or None


def _table(file: Path, number: int, written: str | None) -> str:
    if (name := (written or "").strip().lower()) not in INPUT_TABLES:
        advice = did_you_mean(name, INPUT_TABLES) or " Name one, such as medical_claim."
        raise InputError(
            f"names no Input Layer table.{advice}", file, row=number, unit="record", column="table"
        )
    return name
