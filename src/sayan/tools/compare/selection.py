"""Applies the rules: what of each table is compared, and what is left out."""

from dataclasses import dataclass, field
from decimal import Decimal

from duckdb import DuckDBPyConnection

from sayan.sql.quoting import identifier
from sayan.tools.compare import rules
from sayan.tools.compare.alignment import SIDES, Layout
from sayan.tools.compare.outcome import ColumnsLeftOut, RowsLeftOut


@dataclass
class Selection:
    columns: list[str]
    rows_left_out: list[RowsLeftOut] = field(default_factory=list)
    columns_left_out: list[ColumnsLeftOut] = field(default_factory=list)


def name_encounters(db: DuckDBPyConnection) -> None:
    """Equal sets of claim lines get equal names, whatever ids the two sides generated."""
    for side in SIDES:
        db.execute(f"""
            create temp table {side}_encounter_name as
            select data_source as named_source, encounter_id as named_id,
                format('{{}} lines from claim {{}} ({{}})', count(*), min(claim_id), md5(cast(
                    list_sort(list([claim_id, cast(claim_line_number as varchar)])) as varchar
                ))) as encounter_name
            from {side}_medical_claim
            group by all""")


def select(db: DuckDBPyConnection, table: str, layout: Layout, *, against_0_18: bool) -> Selection:
    """Makes the views `<side>_<table>_kept`, of rows, and `<side>_<table>_compared`, of values."""
    allowances = rules.allowances(table, against_0_18=against_0_18)
    selection = Selection([])
    kept = "true"
    for rule in (each for each in allowances if isinstance(each, rules.Rows)):
        meets = f"coalesce({rule.where}, false)"
        paid = "sum(paid_amount)" if table == "medical_claim" else "null"
        (here, paid_here), (other, _) = (
            db.execute(
                f"select count(*), {paid} from {side}_{table} as compared where {kept} and {meets}"
            ).fetchall()[0]
            for side in SIDES
        )
        _note_rows(selection, table, here, other, rule.reason, paid_here)
        kept += f" and not {meets}"

    values = _values(table, layout, allowances, selection)
    selection.columns = list(values)
    listed = ", ".join(f"{sql} as {identifier(name)}" for name, sql in values.items())
    repeats = next((each for each in allowances if isinstance(each, rules.Repeats)), None)
    for side in SIDES:
        name = f"{side}_{table}"
        db.execute(f"create temp view {name}_kept as from {name} as compared where {kept}")
        source = f"{name}_kept"
        if table in rules.GENERATED_ENCOUNTER_IDS:
            source += f""" left join {side}_encounter_name
                on named_source is not distinct from data_source and named_id = encounter_id"""
        distinct = "distinct" if repeats else ""
        db.execute(f"create temp view {name}_compared as select {distinct} {listed} from {source}")
    if repeats:
        here, other = (
            count(db, f"{side}_{table}_kept") - count(db, f"{side}_{table}_compared")
            for side in SIDES
        )
        _note_rows(selection, table, here, other, f"repeated rows count once: {repeats.reason}")
    return selection


def count(db: DuckDBPyConnection, relation: str) -> int:
    return int(db.execute(f"select count(*) from {relation}").fetchall()[0][0])


def _note_rows(
    selection: Selection,
    table: str,
    here: int,
    other: int,
    reason: str,
    paid: Decimal | None = None,
) -> None:
    if here or other:
        selection.rows_left_out.append(RowsLeftOut(table, here, other, reason, paid))


def _values(
    table: str, layout: Layout, allowances: list[rules.Allowance], selection: Selection
) -> dict[str, str]:
    values = {name: identifier(name) for name in layout.shared}
    if "encounter_id" in values and (generated := rules.GENERATED_ENCOUNTER_IDS.get(table)):
        values["encounter_id"] = f"""case when {generated} and encounter_id is not null
            then coalesce(encounter_name, 'no lines') else encounter_id end"""

    def note(columns: list[str], reason: str) -> None:
        if columns:
            selection.columns_left_out.append(ColumnsLeftOut(table, tuple(columns), reason))

    for rule in (each for each in allowances if isinstance(each, rules.Columns)):
        names = [name for name in rule.names.split() if name in values]
        note(names, rule.reason)
        for name in names:
            if rule.where:
                values[name] = f"case when {rule.where} then null else {values[name]} end"
            else:
                del values[name]
    note(layout.only_here, "only here")
    note(layout.only_other, "only in the other")
    return values
