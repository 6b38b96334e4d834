"""The dates in a source's file names, and paths for it that will match the next delivery too."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from sayan.inputs.deliveries.dates import MONTH_NAMES, Period, date_of_path, dates_of_paths
from sayan.paths import user_path
from sayan.project.sources import matching_files

_PIECE = rf"(?:\d+|(?<![a-z])(?:{MONTH_NAMES}|q[1-4])(?![a-z]))"
_STAMP = re.compile(rf"(?i)(?:(?<![a-z])d(?=\d{{6}}))?{_PIECE}(?:[-_. ,]*(?:t|to)?[-_]?{_PIECE})*")


def periods_of(files: Sequence[Path], folder: Path) -> dict[Path, Period] | None:
    """As a build in `folder` will date them. None unless all have a date."""
    paths = {file: PurePath(os.path.relpath(file, folder)) for file in files}
    dates = dates_of_paths(set(paths.values()))
    found = {file: period for file, path in paths.items() if (period := dates[path])}
    return found if len(found) == len(files) else None


def source_paths(
    files: Sequence[Path], folder: Path, given: Mapping[str, Sequence[Path]]
) -> list[str]:
    """Such that later files are read too: the user's own folder or pattern, or one for the date."""
    whole = [Path(pattern) for pattern, found in given.items() if list(found) == list(files)]
    whole = [
        user_path(path)
        for path in whole
        if not folder.resolve().is_relative_to(path.resolve()) and not user_path(path).is_file()
    ]
    is_dated_folder = whole and whole[0].is_dir() and date_of_path(PurePath(whole[0].name))
    if whole and not is_dated_folder:
        return [from_project(whole[0], folder)]
    paths = [from_project(file, folder) for file in files]
    patterns = _patterns_for(paths, folder) if periods_of(files, folder) else None
    return patterns or [from_project(path, folder) for path in whole[:1]] or paths


def from_project(path: Path, folder: Path) -> str:
    if path.is_absolute():
        return str(path)
    whole = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    relative = Path(os.path.relpath(whole, folder.resolve()))
    return relative.as_posix()


def _patterns_for(paths: Sequence[str], folder: Path) -> list[str] | None:
    """None if each pattern that would match later files also matches a file that is not given."""
    root = folder.resolve()
    own = {Path(os.path.normpath(root / path)).resolve() for path in paths}
    for with_folders in (True, False):
        patterns = list(dict.fromkeys(_pattern(p, root, with_folders=with_folders) for p in paths))
        # The project's folder is not there yet, so a path cannot pass through it.
        whole = (os.path.normpath(Path(glob.escape(str(root)), each)) for each in patterns)
        if {file.resolve() for each in whole for file in matching_files(Path(), each)} == own:
            return patterns
    return None


def _pattern(path: str, root: Path, *, with_folders: bool) -> str:
    parts = PurePath(path).parts
    # The folders that the project lies in too say nothing about a delivery.
    common = sum(root.is_relative_to(each) for each in PurePath(path).parents if each.is_absolute())
    fixed = common if with_folders else len(parts) - 1
    steps = [glob.escape(part) for part in parts]
    after_year = False
    for place in range(fixed, len(parts)):
        is_month = after_year and re.fullmatch(rf"(?i)(\w+=)?{_PIECE}", parts[place]) is not None
        if is_month:
            steps[place] = "*"
        else:
            steps[place] = _STAMP.sub(_wildcard, steps[place])
        after_year = steps[place] != glob.escape(parts[place])
    return PurePath(*steps).as_posix()


def _wildcard(stamp: re.Match[str]) -> str:
    if not date_of_path(PurePath(stamp[0])):
        return stamp[0]
    return "[0-9]*" if stamp[0][0].isdigit() else "*[0-9]"
