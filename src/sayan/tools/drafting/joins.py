"""Two sources read as one: claim lines with their headers, or enrollment with its people."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sayan.sql.quoting import identifier
from sayan.tools.drafting.profile import Field, RawTable
from sayan.tools.drafting.words import Name

_MONEY = {"paid", "allowed", "charge", "bill", "copay", "coinsurance", "deductible"}


@dataclass(kw_only=True)
class Joined(RawTable):
    main: RawTable
    other: RawTable
    kind: str
    keys: tuple[Field, Field]
    borrowed: dict[str, str] = field(default_factory=dict)
    """The other source's headers, by their names here."""

    @property
    def table(self) -> str:
        return self.relation("")

    @property
    def label(self) -> str:
        return f"{self.main.name} + {self.other.name}"

    def relation(self, schema: str) -> str:
        key = self.keys[0].sql
        columns = ", ".join(
            identifier(old) + (f" as {identifier(new)}" if new != old else "")
            for new, old in ({self.keys[0].header: self.keys[1].header} | self.borrowed).items()
        )
        return (
            f"{self.main.relation(schema)}\n{self.kind} join (\n    select {columns}\n"
            f"    from {self.other.relation(schema)}\n) as {identifier(self.other.name)}"
            f" using ({key})"
        )


def can_join(main: RawTable, key: Field, other: RawTable, other_key: Field) -> bool:
    """Whether `other` has one row for a key, and has most of those of `main`."""
    if key.type != other_key.type or other.count_distinct(other_key.sql) < other.rows:
        return False
    known = f"{key.sql} in (select {other_key.sql} from {other.table})"
    return bool(main.ask(f"select count(*) filter ({known}) from {main.table}")[0] > main.rows / 2)


def join(
    main: RawTable, other: RawTable, keys: tuple[Field, Field], fields: Sequence[Field], kind: str
) -> Joined:
    joined = Joined(
        main.name, main.files, main.connection, main=main, other=other, kind=kind, keys=keys
    )
    joined.fields = list(main.fields)
    taken = {each.header.lower() for each in main.fields}
    for each in fields:
        header, name = each.header, each.name
        if header.lower() in taken or (name.words & _MONEY and each.looks_like("number")):
            name = Name(name.words | {"header"}, name.number)
        while header.lower() in taken:
            header = f"{other.name} {header}"
        taken.add(header.lower())
        joined.borrowed[header] = each.header
        joined.fields.append(replace(each, header=header, name=name))
    [joined.rows] = joined.ask(f"select count(*) from {joined.table}")
    return joined
