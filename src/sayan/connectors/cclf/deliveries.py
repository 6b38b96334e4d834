"""Groups files into deliveries, and holds each delivery to what its CCLF0 promises."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from sayan.connectors.cclf.finding import CMS_NAME, File
from sayan.connectors.cclf.layout import LAYOUTS
from sayan.errors import InputError
from sayan.inputs.files.text.decoding import as_utf8

FETCH_AGAIN = "Download the delivery again, or move it out of the folder."
_SUMMARY_ROW = re.compile(
    r"(?im)^\W*CCLF([1-9AB])\b.*?[|,\t][ \"]*(\d+)[ \"]*[|,\t][ \"]*(\d+)\W*?$"
)
_SUMMARY_CHARACTERS = 100_000
_TIME_DIGITS = 7
_SENT_LENGTH = len("2025-01-31T") + _TIME_DIGITS


@dataclass(frozen=True)
class Promise:
    """What CCLF0 says of one file."""

    records: int
    length: int


@dataclass(frozen=True)
class Delivery:
    """The files that CMS sent together, on one day."""

    label: str
    path: Path
    """Its zip, or the first of its files."""
    day: date
    key: str
    """Date, time, kind and year, then entity. Equal for copies, and sorts by arrival."""
    files: Sequence[File]
    promises: dict[str, Promise] | None
    """By file number. None without a CCLF0."""

    def incomplete(self, cause: str) -> InputError:
        return InputError(
            f"the delivery is incomplete: {cause}. {FETCH_AGAIN}", self.path, label=self.label
        )

    def check_count(self, file: File, records: int) -> None:
        if self.promises is not None and records != (
            promised := self.promises[file.number].records
        ):
            raise file.error(
                f"has {records:,} records, but CCLF0 promises {promised:,}, so the"
                f" delivery is incomplete or was changed. {FETCH_AGAIN}"
            )


def sent(delivery: str) -> str:
    """SQL for the date and time in a delivery's key."""
    return f"left({delivery}, {_SENT_LENGTH})"


def group_deliveries(files: Iterable[File], scratch: Path) -> Iterator[Delivery]:
    groups: dict[tuple[Path, str, str, str], list[File]] = defaultdict(list)
    for file in files:
        name = _parts(file)
        place = (file.path / file.member if file.member else file.path).parent
        named = re.search(r"(?i)\b[ADKCFP]\w{3,6}\b", file.name[: name.start()])
        groups[place, named[0].upper() if named else "", name[2].upper(), name[3]].append(file)
    for (place, entity, kind, day), group in sorted(groups.items()):
        # The files of one delivery may differ in their times, so only a second CCLF0 splits them.
        several = len({_time(file) for file in group if file.number == "0"}) > 1
        for time in sorted(set(map(_time, group))) if several else [min(map(_time, group))]:
            own = [file for file in group if not several or _time(file) == time]
            sent_on = _day(own[0], day)
            summary = next((file for file in own if file.number == "0"), None)
            delivery = Delivery(
                label=f"ZC{kind}.D{day} in {place}",
                path=own[0].path,
                day=sent_on,
                key=f"{sent_on}T{time} {kind} {entity}",
                files=[file for file in own if file.number != "0"],
                promises=_promises(summary, scratch) if summary else None,
            )
            _check_presence(delivery)
            yield delivery


def _parts(file: File) -> re.Match[str]:
    return next(re.finditer(CMS_NAME, file.name))


def _time(file: File) -> str:
    return (_parts(file)[4] or "").ljust(_TIME_DIGITS, "0")[:_TIME_DIGITS]


def _day(file: File, digits: str) -> date:
    try:
        return datetime.strptime(digits, "%y%m%d").date()
    except ValueError:
        raise file.error(
            f"D{digits} in its name is not a date. Restore the name that CMS gave it."
        ) from None


def _promises(summary: File, scratch: Path) -> dict[str, Promise]:
    with summary.unpacked(scratch) as path, as_utf8(path, scratch).open(encoding="utf-8") as text:
        rows = _SUMMARY_ROW.findall(text.read(_SUMMARY_CHARACTERS))
    if not rows:
        raise summary.error(f"has no record counts, as a CCLF0 must. {FETCH_AGAIN}")
    return {number.upper(): Promise(int(records), int(length)) for number, records, length in rows}


def _check_presence(delivery: Delivery) -> None:
    if delivery.promises is None:
        return
    present = {file.number for file in delivery.files}
    due = [n for n in LAYOUTS if n in delivery.promises and delivery.promises[n].records]
    if absent := [number for number in due if number not in present]:
        verb = "are" if absent[1:] else "is"
        raise delivery.incomplete(f"CCLF0 promises {listed(absent)}, which {verb} missing")
    if unlisted := sorted(present - delivery.promises.keys()):
        raise delivery.incomplete(f"its CCLF0 has no count for {listed(unlisted)}")


def listed(numbers: Iterable[str]) -> str:
    return ", ".join(f"CCLF{number}" for number in numbers)
