"""Rows, claims and paid amount in each file, and in what the draft makes of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any

from sayan.contract import INPUT_TABLES, Type
from sayan.engines import Target, open_engine
from sayan.inputs.deliveries.combining import Combiner
from sayan.inputs.deliveries.rule import Combine, Rule
from sayan.inputs.destination import Destination
from sayan.inputs.feed import Feed, Query
from sayan.sql.quoting import identifier, literal, parquet_rows
from sayan.tools.drafting.cents import in_dollars, is_in_cents
from sayan.tools.drafting.joins import owner_of, parts_of
from sayan.tools.drafting.profile import Field, RawTable
from sayan.tools.drafting.selection import Selection

_READ_BY_RULES = r"_id$|_amount$|_date$|^x_|^(claim_line_number|data_source|file_name|payer|plan)$"


@dataclass(frozen=True)
class Tally:
    table: str
    stage: str
    """`file`, `set aside` or `draft`."""
    name: str
    """Of the file, or the reason."""
    rows: int
    claims: int | None
    paid: Decimal | None
    repeats_paid: bool = False
    """Whether the file has a claim's total on each of its lines, so that `paid` overstates."""


def tally_files(selection: Selection) -> Iterator[Tally]:
    proposal = selection.proposal
    # A header and its lines may each have a paid amount.
    rivals = [proposal.columns.get("paid_amount"), proposal.runners_up.get("paid_amount")]
    choices = [selection.paid_fields, *(list(each.stored) for each in rivals if each)]
    for part, key in parts_of(proposal.source, proposal.columns.get("claim_id")):
        owned = (each for each in choices if each and owner_of(proposal.source, each[0])[0] is part)
        paid_fields = next(owned, []) if "paid_amount" in selection.sql else []
        amounts = [_sum_in_dollars(proposal.source, each) for each in paid_fields]
        claims = f"count(distinct {key.sql})" if key else "null"
        found = part.connection.execute(f"""
            select _file, count(*), {claims}, {" + ".join(amounts) or "null"}
            from {part.table} group by 1 order by 1""").fetchall()
        for name, rows, claim_count, paid in found:
            repeats = selection.repeats_paid and part.name == proposal.source.name
            yield Tally(
                proposal.table, "file", name, rows, claim_count, _to_the_cent(paid), repeats
            )
        with_rows = {PurePath(name).name for name, *_ in found}
        for file in part.files:
            if file.name not in with_rows and file.suffix.lower() != ".zip":
                yield Tally(proposal.table, "file", file.name, 0, None, None)


def _sum_in_dollars(source: RawTable, amount: Field) -> str:
    _, header = owner_of(source, amount)
    total = f"coalesce(sum(try_cast({identifier(header)} as {Type.DECIMAL.sql})), 0)"
    return in_dollars(total) if is_in_cents(amount) else total


def tally_model(
    table: str,
    model: str,
    entry: Mapping[str, Any] | None,
    *,
    sources: Sequence[RawTable],
    folder: Path,
    scratch: Path,
) -> list[Tally]:
    """Runs the model, and then its entry under `deliveries` with the code that a build uses."""
    connection = sources[0].connection
    connection.execute("create schema if not exists raw")
    for each in sources:
        connection.execute(f"create or replace view raw.{each.table} as from main.{each.table}")
    has_money = "paid_amount" in INPUT_TABLES[table].types
    figures = "count(*), " + (
        f"count(distinct claim_id), sum(cast(paid_amount as {Type.DECIMAL.sql}))"
        if has_money
        else "null, null"
    )
    tallies = []
    if not entry:
        [(rows, claims, paid)] = connection.execute(f"select {figures} from ({model})").fetchall()
    else:
        file = scratch / f"{table}.parquet"
        narrow = f"select columns({literal(_READ_BY_RULES)}) from ({model})"
        connection.execute(f"copy ({narrow}) to {literal(file)}")
        feed = _Drafted(table, file, [each for source in sources for each in source.files])
        settings = {key: value for key, value in entry.items() if key not in ("table", "combine")}
        rule = Rule(where="the draft", combine=Combine(entry.get("combine", "append")), **settings)
        with open_engine(Target(str(scratch / f"{table}.duckdb")), write=True) as engine:
            into = Destination(
                engine=engine,
                contract=INPUT_TABLES[table],
                batch="work.standing",
                fill_missing=False,
                run_date=date.max,
                combiner=Combiner([rule], folder, "work.versions"),
            )
            into.store_query(feed, feed.rows, None)
            for set_aside in into.combine({None: feed}).values():
                for gone in set_aside:
                    amount = _to_the_cent(gone.paid_amount) if has_money else None
                    tallies.append(
                        Tally(table, "set aside", gone.reason.value, gone.row_count, None, amount)
                    )
            [(rows, claims, paid)] = engine.rows(f"select {figures} from work.standing")
    return [*tallies, Tally(table, "draft", "", rows, claims, _to_the_cent(paid))]


def _to_the_cent(amount: Decimal | None) -> Decimal | None:
    return None if amount is None else round(Decimal(amount), 2)


class _Drafted(Feed):
    key = "model"

    def __init__(self, table: str, stored: Path, files: Sequence[Path]) -> None:
        self.origin = f"models/{table}.sql"
        self._stored, self._files = stored, files

    @property
    def files(self) -> Sequence[Path]:
        return self._files

    @property
    def rows(self) -> Query:
        return Query(f"select * from {parquet_rows(self._stored)}")
