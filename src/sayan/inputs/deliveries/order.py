"""Which delivery each row belongs to, and which of two deliveries is the later."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import takewhile
from os.path import relpath
from pathlib import Path, PurePath

from sayan.contract import Type
from sayan.copies import lasting_path
from sayan.engines import Engine
from sayan.errors import InputError, printable
from sayan.inputs.deliveries.dates import Period, dates_of_paths
from sayan.inputs.feed import Feed
from sayan.inputs.files import FILE_COLUMN, FILE_NUMBER
from sayan.inputs.files.archive import open_zip, visible_members
from sayan.inputs.table import InputTable
from sayan.sql.expressions import encoded, plain_part, text_part
from sayan.sql.quoting import identifier, typed_table
from sayan.transform.normalize.casting import cast

_ANY_TIME = Period(date.min, date.max)
_MOST_NAMED = 6


@dataclass(eq=False, repr=False)
class DeliveryError(InputError):
    """One source's files could be read, but its rule cannot tell which of their rows stand."""

    data_source: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Part:
    """One source's rows in one file. Parts of the same date make up a delivery."""

    source: str | None
    name: str
    """For people: its path from the project's folder, or the `file_name` that its rows have."""
    period: Period | None
    feed: Feed
    file: Path | None
    is_nameless: bool
    """Whether its rows may come from any number of deliveries, and do not say which."""

    def comes_before(self, other: "Part") -> bool:
        return (self.period or _ANY_TIME).last < (other.period or _ANY_TIME).first


class Deliveries:
    """The parts of a table as it was read. A later delivery has a higher number."""

    def __init__(
        self, engine: Engine, table: InputTable, feeds: Mapping[int | None, Feed], project: Path
    ) -> None:
        self._table = table
        day = _supplied(table, Type.DATE, "file_date")
        name = _supplied(table, Type.STRING, "file_name", "_file")
        self.label = encoded(
            text_part(table.source),
            plain_part(FILE_NUMBER),
            text_part(FILE_COLUMN),
            text_part(name),
            plain_part(day),
        )
        """SQL for what all of a part's rows have in common."""
        found = engine.rows(f"""
            select distinct {self.label} as label, {table.source} as data_source, {FILE_NUMBER},
                {FILE_COLUMN}, {name} as file_name, {day} as file_date
            from ({table.rows}) as supplied""")
        by_source: dict[str | None, dict[str, _Origin]] = defaultdict(dict)
        files_of = cache(lambda feed: _files_by_name(feed, project))
        for label, source, number, read_from, named, dated in sorted(found, key=lambda r: r[0]):
            if not (feed := feeds[number]).is_combined:
                path, file = _located(named if number is None else read_from, files_of(feed))
                by_source[source][label] = _Origin(
                    feed=feed, path=path, file=file, file_name=named, file_date=dated
                )
        self._by_label = {
            label: part
            for source, origins in by_source.items()
            for label, part in _parts(source, origins).items()
        }
        self.parts = sorted(dict.fromkeys(self._by_label.values()), key=_age)
        firsts: dict[object, int] = {}
        self.numbers = [
            firsts.setdefault((part.source, part.period or place), place)
            for place, part in enumerate(self.parts)
        ]
        """Each part's delivery, which is numbered by its first part."""

    @property
    def query(self) -> str:
        places = {part: place for place, part in enumerate(self.parts)}
        rows = (
            (label, places[part], self.numbers[places[part]], part.name, _last_day(part))
            for label, part in self._by_label.items()
        )
        return typed_table("label, part integer, delivery integer, file, delivered date", rows)

    def refuse_unordered(self, pairs: Iterable[Sequence[int]], matter: str) -> None:
        """Each pair is a part, and a delivery that is about to take its place."""
        for earlier, later in sorted(map(tuple, pairs)):
            if not self.parts[earlier].comes_before(self.parts[later]):
                raise self.unordered([earlier, later], matter)

    def unordered(self, places: Sequence[int], matter: str) -> DeliveryError:
        undated = [place for place in places if self.parts[place].period is None]
        cause = f"no date was found for {self.named(undated)}" if undated else "their dates overlap"
        return self.error(
            places,
            f"{matter}, and which is the later cannot be told: {cause}. Put the day of delivery"
            " in each name or folder, as in claims_20250415.csv, or in the column file_date. Or"
            " remove the file that is out of date.",
        )

    def error(self, places: Sequence[int], problem: str) -> DeliveryError:
        """`problem` follows the names of the parts."""
        last = self.parts[max(places)]
        return DeliveryError(
            f"{self.named(places)} {problem}",
            last.file,
            data_source=last.source,
            label=f"{self._table.name} of source {last.source!r}",
        )

    def named(self, places: Iterable[int]) -> str:
        names = list(dict.fromkeys(self.parts[place].name for place in sorted(places)))
        if names[_MOST_NAMED:]:
            names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
        return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


@dataclass(frozen=True)
class _Origin:
    """What some rows say of where they come from."""

    feed: Feed
    path: PurePath | None
    file: Path | None
    file_name: str | None
    file_date: date | None


def _parts(source: str | None, origins: Mapping[str, _Origin]) -> dict[str, Part]:
    of_paths = dates_of_paths({each.path for each in origins.values() if each.path})
    of_names = dates_of_paths({_as_path(e.file_name) for e in origins.values() if e.file_name})
    parts = {}
    for label, each in origins.items():
        name = printable(Path(each.path)) if each.path else each.feed.origin
        period = of_paths[each.path] if each.path else None
        # One file may gather several deliveries, each under its own `file_name`.
        if period is None and each.file_name and (given := of_names[_as_path(each.file_name)]):
            name, period = each.file_name, given
        if each.file_date:
            period = Period(each.file_date, each.file_date)
        is_nameless = not (each.path or each.file_date) and len(each.feed.files) != 1
        parts[label] = Part(
            source=source,
            name=name,
            period=period,
            feed=each.feed,
            file=each.file,
            is_nameless=is_nameless,
        )
    return parts


def _age(part: Part) -> tuple[Period, str]:
    return part.period or _ANY_TIME, part.name


def _last_day(part: Part) -> date | None:
    return part.period.last if part.period else None


def _supplied(table: InputTable, wanted: Type, *names: str) -> str:
    """SQL for the first of these columns that has a value. Clinical tables may add them."""
    columns = {name.lower(): (identifier(name), kind) for name, kind in table.columns.items()}
    values = [cast(columns[name][0], columns[name][1], wanted) for name in names if name in columns]
    return f"coalesce({', '.join([*values, f'cast(null as {wanted.sql})'])})"


def _files_by_name(feed: Feed, project: Path) -> dict[str, dict[PurePath, Path]]:
    """Each path from the project's folder, through archives, with the file that has it."""
    found: dict[str, dict[PurePath, Path]] = defaultdict(dict)
    for file in feed.files:
        members = [""]
        if file.suffix.lower() == ".zip":
            with open_zip(file) as archive:
                members = visible_members(archive)
        for member in members:
            path = PurePath(lasting_path(file) or relpath(file, project), member.lstrip("/"))
            found[path.name][path] = file
    return found


def _located(
    name: str | None, files: Mapping[str, Mapping[PurePath, Path]]
) -> tuple[PurePath | None, Path | None]:
    """As much of its path as the files with this name agree on, and the file if there is one."""
    if not name:
        return None, None
    given = _as_path(name)
    known = {
        path: file
        for path, file in files.get(given.name, {}).items()
        if path.parts[-len(given.parts) :] == given.parts
    }
    if not known:
        return given, None
    steps = zip(*(reversed(path.parts) for path in known), strict=False)
    agreed = [step[0] for step in takewhile(lambda step: len(set(step)) == 1, steps)]
    file, *others = known.values()
    return PurePath(*reversed(agreed)), None if others else file


def _as_path(name: str) -> PurePath:
    return PurePath(name.replace("\\", "/"))
