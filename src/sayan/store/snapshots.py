"""Each source's promoted inputs. Core is always built from the newest of each.

A snapshot is one source's rows in one load, so promoting, holding and rolling back only change
which rows the `promoted__` views show.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from sayan.contract import INPUT_TABLES, Table
from sayan.contract.extensions import Extension
from sayan.engines import Engine
from sayan.inputs.files import FILE_COLUMN
from sayan.inputs.store import LOANS, InputTable, Loan, has_row, own_rows, row_apart, stored_name
from sayan.sql.expressions import among, union_all
from sayan.sql.model import ROW, Model, view
from sayan.sql.quoting import identifier
from sayan.sql.records import RecordTable
from sayan.sql.widening import Side, common_type_or_text, widened
from sayan.store.history import VOLUMES, of_runs
from sayan.transform.normalize.casting import cast
from sayan.transform.normalize.rows import promoted
from sayan.transform.quality.checked import checked_value


@dataclass(frozen=True)
class Snapshot:
    data_source: str | None
    run_id: int
    """The run that loaded it, or that retired the source."""
    since: int
    """The run that first promoted this content."""
    retired: bool = False


SNAPSHOTS = RecordTable("sayan_store.snapshot", "a promoted input of a source", Snapshot)


@dataclass(frozen=True)
class Part:
    """The rows of one stored input table that are promoted."""

    engine: Engine
    table: InputTable
    condition: str | None
    """None for a table that is empty, and so gives only its columns."""

    def has_row(self, condition: str) -> bool:
        if self.condition is None:
            return False
        return has_row(self.engine, self.table.rows, f"({self.condition}) and {condition}")


class Snapshots:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._stacks: dict[str | None, list[Snapshot]] = {}
        for snapshot in sorted(engine.read(SNAPSHOTS), key=lambda snapshot: snapshot.since):
            self._stacks.setdefault(snapshot.data_source, []).append(snapshot)

    @property
    def current(self) -> dict[str | None, int]:
        """The run that loaded each source's promoted input."""
        tops = (stack[-1] for stack in self._stacks.values() if stack)
        return {top.data_source: top.run_id for top in tops if not top.retired}

    @property
    def retired(self) -> set[str | None]:
        return {source for source, stack in self._stacks.items() if stack and stack[-1].retired}

    def of(self, source: str | None) -> list[Snapshot]:
        """Oldest first."""
        return list(self._stacks.get(source, ()))

    @property
    def sources(self) -> list[str | None]:
        return [source for source, stack in self._stacks.items() if stack]

    def promote(self, source: str | None, load: int, since: int, *, keep: int) -> None:
        """Input that has not changed takes its predecessor's place, and is no step to undo."""
        stack = self._stacks.setdefault(source, [])
        last = self.current.get(source)
        if last and self._content(source, last) == self._content(source, load):
            since = stack.pop().since
        stack[:] = [*stack, Snapshot(source, load, since)][-keep:]

    def retire(self, source: str | None, run_id: int, *, purge: bool = False) -> None:
        if purge:
            self._stacks[source] = [Snapshot(source, run_id, run_id, retired=True)]
        elif source in self.current:
            self._stacks[source].append(Snapshot(source, run_id, run_id, retired=True))

    def roll_back(self, source: str | None) -> None:
        self._stacks[source].pop()

    def _content(self, source: str | None, run_id: int) -> dict[str, str]:
        where = f"run_id = {run_id} and {among('data_source', [source])}"
        return {v.input_table_name: v.content_hash for v in self.engine.read(VOLUMES, where)}

    def parts(self, latest_load: int) -> dict[str, list[Part]]:
        """What each input table's promoted rows are made of, newest load first.

        A table that is empty in one of these loads, or in the latest, is a part too: it has no
        rows to give, but it has extension columns.
        """
        current = self.current
        loads = sorted({*current.values(), latest_load}, reverse=True)
        held_in: dict[tuple[int, str], list[str | None]] = {}
        for volume in self.engine.read(VOLUMES, of_runs(loads)):
            held_in.setdefault((volume.run_id, volume.input_table_name), []).append(
                volume.data_source
            )
        lenders = self._lenders()
        parts: dict[str, list[Part]] = {name: [] for name in INPUT_TABLES}
        for load, (name, contract) in product(loads, INPUT_TABLES.items()):
            supplied = held_in.get((load, name), [])
            if not supplied and self.engine.find(stored_name(name, load)):
                parts[name].append(Part(self.engine, own_rows(self.engine, contract, load), None))
            lying_in: dict[int, list[str | None]] = {}
            for source in supplied:
                lying_in.setdefault(lenders.get((load, name, source), load), []).append(source)
            for stored, sources in sorted(lying_in.items(), reverse=True):
                if wanted := [source for source in sources if current.get(source) == load]:
                    is_whole = stored == load and wanted == sources
                    condition = "true" if is_whole else among("data_source", wanted)
                    table = own_rows(self.engine, contract, stored)
                    parts[name].append(Part(self.engine, table, condition))
        return parts

    def trim(self, latest_load: int) -> None:
        """Free the rows that neither a snapshot nor the Input Layer shows."""
        in_use = self._in_use(latest_load)
        for name, table, load in self._stored():
            if load != latest_load and (kept := in_use.get((load, table))):
                columns = self.engine.columns(f"select * from {name}")
                wanted = among(checked_value(INPUT_TABLES[table], columns, "data_source"), kept)
                if self.engine.scalar(f"select count(*) from {name} where not {wanted}"):
                    self.engine.delete(name, f"not {wanted}")

    def save(self, latest_load: int) -> None:
        """Record the snapshots, and drop the stored tables that are no longer in use."""
        self.engine.create(SNAPSHOTS.model(s for stack in self._stacks.values() for s in stack))
        in_use = self._in_use(latest_load)
        for name, table, load in self._stored():
            if load == latest_load or (load, table) in in_use:
                self.engine.keep(name)
            else:
                self.engine.drop(name)
        if loans := self._loans_in_use(latest_load):
            self.engine.create(LOANS.model(loans))
        else:
            self.engine.drop(LOANS.name)

    def _stored(self) -> list[tuple[str, str, int]]:
        """Each stored input's name, table and load."""
        names = self.engine.own(["sayan_store"])
        matches = (re.fullmatch(r"sayan_store\.input__(\w+)__(\d+)", name) for name in names)
        return [(match[0], match[1], int(match[2])) for match in matches if match]

    def _lenders(self) -> dict[tuple[int, str, str | None], int]:
        loans = self.engine.read(LOANS)
        return {(n.run_id, n.input_table_name, n.data_source): n.lender for n in loans}

    def _kept(self) -> set[tuple[int, str | None]]:
        """The load and the source of each snapshot."""
        snapshots = (snapshot for stack in self._stacks.values() for snapshot in stack)
        return {(each.run_id, each.data_source) for each in snapshots if not each.retired}

    def _loans_in_use(self, latest_load: int) -> list[Loan]:
        kept, loans = self._kept(), self.engine.read(LOANS)
        return [n for n in loans if n.run_id == latest_load or (n.run_id, n.data_source) in kept]

    def _in_use(self, latest_load: int) -> dict[tuple[int, str], set[str | None]]:
        """By load and table, the sources whose rows must stay there."""
        in_use: dict[tuple[int, str], set[str | None]] = {}
        for (load, source), table in product(self._kept(), INPUT_TABLES):
            in_use.setdefault((load, table), set()).add(source)
        for loan in self._loans_in_use(latest_load):
            in_use.setdefault((loan.lender, loan.input_table_name), set()).add(loan.data_source)
        return in_use


def merged_columns(parts: Collection[Part]) -> dict[str, str]:
    """The columns of all the parts, spelt as in the newest that has them.

    Contract columns are cast part by part, and need no common type. For the others, text is the
    last resort: to refuse would let one source stop the rest.
    """
    spelling: dict[str, str] = {}
    sides: dict[str, list[Side]] = {}
    for part in parts:
        for name, kind in part.table.columns.items():
            first = spelling.setdefault(name.lower(), name)
            sides.setdefault(first, []).append(Side(identifier(name), kind, part.has_row))
    standard = {name for part in parts for name in part.table.contract.types}
    return {
        name: found[0].type if name in standard else common_type_or_text(found)
        for name, found in sides.items()
    }


def promoted_views(
    parts: Mapping[str, Collection[Part]], extensions: Mapping[str, Collection[Extension]]
) -> Iterator[Model]:
    for name, carried in extensions.items():
        contract = INPUT_TABLES[name]
        filled = [part for part in parts[name] if part.condition]
        selects = [_select(contract, part, n, carried) for n, part in enumerate(filled)]
        yield view(
            promoted(name), contract.grain, union_all(selects or [_nothing(contract, carried)])
        )


def _select(contract: Table, part: Part, place: int, extensions: Collection[Extension]) -> str:
    supplied = part.table.columns
    # A snapshot lacks any column that the contract has gained since it was stored.
    columns = [
        f"{cast(name, supplied[name], wanted)} as {name}"
        if name in supplied
        else f"cast(null as {wanted.sql}) as {name}"
        for name, wanted in contract.types.items()
    ]
    spelt = {name.lower(): name for name in supplied}
    for extension in extensions:
        own = spelt.get(extension.name.lower())
        value = f"cast(null as {extension.type})"
        if own:
            value = widened(identifier(own), supplied[own], extension.type)
        columns.append(f"{value} as {identifier(extension.name)}")
    return f"""
        select {", ".join(columns)}, {FILE_COLUMN}, {row_apart(place)}
        from ({part.table.rows}) as supplied where {part.condition}"""


def _nothing(contract: Table, extensions: Collection[Extension]) -> str:
    types = {**{n: t.sql for n, t in contract.types.items()}, FILE_COLUMN: "varchar", ROW: "bigint"}
    types |= {extension.name: extension.type for extension in extensions}
    nulls = ", ".join(f"cast(null as {kind}) as {identifier(name)}" for name, kind in types.items())
    return f"select {nulls} where false"
