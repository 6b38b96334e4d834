"""The date in the name or the folders of a delivered file."""

import re
from calendar import monthrange
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import PurePath

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAMES = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# Few enough years that most plan and group numbers are not taken for one.
_ANY_YEAR = "20[0-4][0-9]"
_YEAR = f"(?P<year>{_ANY_YEAR})"
_MONTH = "(?P<month>0[1-9]|1[0-2])"
_DAY = "(?P<day>0[1-9]|[12][0-9]|3[01])"
_NAME = f"(?<![a-z])(?P<name>{MONTH_NAMES})(?![a-z])"
_GAP = "[-_. ]"
_TIME = f"(?:(?:t|{_GAP})?(?:[01][0-9]|2[0-3])[0-5][0-9][0-9]{{0,5}})"
_SHAPES = [
    re.compile(f"(?:{shape})(?![0-9])")
    for shape in (
        # As CMS names files: D250415.T1030450.
        rf"(?<![a-z])d(?P<short_year>[0-4][0-9]){_MONTH}{_DAY}(?:\.t[0-9]+)?",
        f"{_YEAR}(?P<gap>{_GAP})(?P<month>0?[1-9]|1[0-2])(?P=gap)(?P<day>[0-3]?[0-9])",
        f"{_YEAR}{_MONTH}{_DAY}(?:(?!{_GAP}{_ANY_YEAR}){_TIME})?",
        f"(?P<month>[0-3]?[0-9])(?P<gap>{_GAP})(?P<day>[0-3]?[0-9])(?P=gap){_YEAR}",
        f"{_MONTH}{_DAY}{_YEAR}",
        f"{_DAY}{_GAP}?{_NAME}{_GAP}?{_YEAR}",
        f"{_NAME}{_GAP}?(?P<day>[0-3]?[0-9]),?{_GAP}{_YEAR}",
        f"{_NAME}{_GAP}?{_YEAR}",
        f"{_YEAR}(?P<gap>{_GAP}?){_NAME}(?:(?P=gap){_DAY})?(?!{_GAP}?{_ANY_YEAR})",
        f"{_YEAR}{_GAP}?q(?P<quarter>[1-4])",
        f"(?<![a-z])q(?P<quarter>[1-4]){_GAP}?{_YEAR}",
        f"{_YEAR}(?:{_GAP}|m)?{_MONTH}",
        # In `part_01_2025_04`, the year belongs with what follows it.
        f"{_MONTH}{_GAP}?{_YEAR}(?!{_GAP}(?:0[1-9]|1[0-2])(?![0-9]|{_GAP}{_ANY_YEAR}))",
        _YEAR,
    )
]
_DATE_AS_FOLDERS = re.compile(
    rf"(?<![^/])(?:\w+=)?({_ANY_YEAR})/(?:\w+=)?(?:(0?[1-9]|1[0-2])|({MONTH_NAMES}|q[1-4]))"
    r"(?:/(?:\w+=)?([0-3]?[0-9])(?=/))?(?=[-_. /])"
)


@dataclass(frozen=True, order=True)
class Period:
    """The days that a date may mean: one, or all those of a month, a quarter or a year."""

    first: date
    last: date

    def overlaps(self, other: "Period") -> bool:
        """If so, neither is known to be the later."""
        return self.first <= other.last and other.first <= self.last

    @property
    def is_year(self) -> bool:
        return (self.first.month, self.last.month) == (1, 12)


def date_of_path(path: PurePath) -> Period | None:
    """The date in a file's name, or else in its nearest dated folder. A range gives its end.

    Give the path from the project's folder, with an archive as a folder of its members.
    """
    return _nearest(_dates_by_step(path))


def dates_of_paths(paths: Collection[PurePath]) -> dict[PurePath, Period | None]:
    """Like `date_of_path`, for the files of one sender.

    If all lie in dated folders, and those differ, each folder is a delivery: the date in a name
    may then be only the month that the file is about.
    """
    steps = {path: _dates_by_step(path) for path in paths}
    folders = {path: _nearest(own[:-1]) for path, own in steps.items()}
    dated = {path: each for path, each in folders.items() if each and not each.is_year}
    if len(dated) < len(folders) or len(set(dated.values())) < 2:
        return {path: _nearest(own) for path, own in steps.items()}
    return {path: _narrowed(dated[path], own[-1]) for path, own in steps.items()}


def _narrowed(folder: Period, name: Period | None) -> Period:
    return name if name and folder.first <= name.first and name.last <= folder.last else folder


def _nearest(steps: list[Period | None]) -> Period | None:
    """A bare year counts only if nothing says more."""
    return min(filter(None, reversed(steps)), key=lambda each: each.is_year, default=None)


def _dates_by_step(path: PurePath) -> list[Period | None]:
    text = _DATE_AS_FOLDERS.sub(_as_one_folder, path.as_posix().lower())
    return [_date_in(step) for step in text.split("/")]


def _as_one_folder(found: re.Match[str]) -> str:
    year, number, name, day = found.groups()
    return "-".join(filter(None, (year, name or number.zfill(2), day and day.zfill(2))))


def _date_in(name: str) -> Period | None:
    try:
        periods = list(map(_period, _matches(name)))
    except ValueError:
        # Such as 15-04-2025. Reading it day first would misplace its sender's 05-04-2025.
        return None
    return max(periods, key=lambda each: (not each.is_year, each), default=None)


def _matches(name: str) -> Iterator[re.Match[str]]:
    place = 0
    while place < len(name):
        is_inside_number = place > 0 and name[place - 1 : place + 1].isdigit()
        shapes = () if is_inside_number else _SHAPES
        if found := next(filter(None, (shape.match(name, place) for shape in shapes)), None):
            yield found
        place = found.end() if found else place + 1


def _period(found: re.Match[str]) -> Period:
    parts = {name: text for name, text in found.groupdict().items() if text}
    year = int(parts.get("year") or "20" + parts["short_year"])
    first, last = 1, 12
    if "quarter" in parts:
        last = 3 * int(parts["quarter"])
        first = last - 2
    elif "name" in parts:
        first = last = _MONTHS.index(parts["name"][:3]) + 1
    elif "month" in parts:
        first = last = int(parts["month"])
    if "day" in parts:
        day = date(year, first, int(parts["day"]))
        return Period(day, day)
    return Period(date(year, first, 1), date(year, last, monthrange(year, last)[1]))
