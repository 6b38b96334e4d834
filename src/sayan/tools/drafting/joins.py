"""Two sources read as one: claim lines with their headers, or enrollment with its people."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sayan.sql.quoting import identifier
from sayan.tools.drafting.profile import Field, RawTable
from sayan.tools.drafting.words import Name

_MONEY = {"paid", "allowed", "charge", "bill", "copay", "coinsurance", "deductible"}
_NOT_MONEY = {"npi", "tin", "provider", "type", "id", "date", "code"}


@dataclass(kw_only=True)
class Joined(RawTable):
    main: RawTable
    other: RawTable
    kind: str
    keys: tuple[Field, Field]
    borrowed: dict[str, str] = field(default_factory=dict)
    """The other source's headers, by their names here."""
    shared: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """What else must agree, by a name for it: its SQL in the main source, and in the other."""
    takes_newest: bool = False
    """Whether the other source may have a key in several files, of which the last counts."""

    @property
    def file(self) -> str:
        return "coalesce(_file, _header_file)" if self.kind == "full" else "_file"

    @property
    def table(self) -> str:
        return self.relation("")

    @property
    def label(self) -> str:
        return f"{self.main.name} + {self.other.name}"

    def relation(self, schema: str) -> str:
        columns = [
            identifier(old) + (f" as {identifier(new)}" if new != old else "")
            for new, old in ({self.keys[0].header: self.keys[1].header} | self.borrowed).items()
        ]
        columns += [f"{theirs} as {name}" for name, (_, theirs) in self.shared.items()]
        columns += ["_file as _header_file"] if self.kind == "full" else []
        main, other = self.main.relation(schema), self.other.relation(schema)
        if own := "".join(f", {mine} as {name}" for name, (mine, _) in self.shared.items()):
            main = f"(\n    select *{own}\n    from {main}\n) as {identifier(self.main.name)}"
        if self.takes_newest:
            order = f"partition by {self.keys[1].sql} order by _file desc"
            other += f"\n    qualify row_number() over ({order}) = 1"
        return (
            f"{main}\n{self.kind} join (\n    select {', '.join(columns)}\n    from {other}\n"
            f") as {identifier(self.other.name)}"
            f" using ({', '.join([self.keys[0].sql, *self.shared])})"
        )


def parts_of(source: RawTable, key: Field | None) -> Iterator[tuple[RawTable, Field | None]]:
    """The sources whose rows it has, each with its own header for `key`."""
    if not isinstance(source, Joined):
        yield source, key
    elif source.kind == "full":
        yield from zip((source.main, source.other), source.keys, strict=True)
    else:
        yield source.main, key


def owner_of(source: RawTable, column: Field) -> tuple[RawTable, str]:
    """The source whose files have the column, and its header there."""
    if not isinstance(source, Joined):
        return source, column.header
    if column.header in source.borrowed:
        return source.other, source.borrowed[column.header]
    return source.main, column.header


def has_most_keys(main: RawTable, key: str, other: RawTable, other_key: str) -> bool:
    known = f"{key} in (select {other_key} from {other.table})"
    return bool(main.ask(f"select count(*) filter ({known}) from {main.table}")[0] > main.rows / 2)


def can_join(
    main: RawTable, key: Field, other: RawTable, other_key: Field, *, per_file: bool = False
) -> bool:
    """Whether `other` has one row for a key, and has most of those of `main`."""
    is_unique = other.count_distinct(other_key.sql, per_file=per_file) == other.rows
    is_alike = key.type == other_key.type
    return is_unique and is_alike and has_most_keys(main, key.sql, other, other_key.sql)


def join(
    main: RawTable,
    other: RawTable,
    keys: tuple[Field, Field],
    fields: Sequence[Field],
    kind: str,
    *,
    shared: Mapping[str, tuple[str, str]] | None = None,
    takes_newest: bool = False,
) -> Joined:
    joined = Joined(
        main.name, main.files, main.connection, main=main, other=other, kind=kind, keys=keys
    )
    joined.shared, joined.takes_newest = shared or {}, takes_newest
    joined.fields = list(main.fields)
    taken = {each.header.lower() for each in main.fields}
    for each in fields:
        header, name = each.header, each.name
        is_money = name.words & _MONEY and name.words.isdisjoint(_NOT_MONEY)
        if header.lower() in taken or (is_money and each.looks_like("number")):
            name = Name(name.words | {"header"}, name.number)
        while header.lower() in taken:
            header = f"{other.name} {header}"
        taken.add(header.lower())
        joined.borrowed[header] = each.header
        joined.fields.append(replace(each, header=header, name=name))
    [joined.rows] = joined.ask(f"select count(*) from {joined.table}")
    return joined
