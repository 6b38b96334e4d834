"""Which file of a terminology folder holds which code set."""

import re
from pathlib import Path

from sayan.errors import TerminologyError
from sayan.terminology.catalog import CODE_SETS
from sayan.terminology.mart_lists import TUVA_FILES

_TUVA_SUBFOLDERS = ("terminology", "provider-data", "value-sets")
_TUVA_PREFIXES = (
    "terminology__",
    "provider_data__",
    "service_category__",
    "cms_provider_attribution__",
)
_FORMATS = ("parquet", "csv", "csv.gz")
# Passing over one of these in silence would build with other code sets than the user meant.
_UNREAD_FORMATS = ("xlsx", "xls", "tsv", "txt", "json", "zip", "csv.zip")

_NAMING = (
    "Name each file for its set, such as provider.parquet or provider.csv, or keep the names of "
    "Tuva's assets. `sayan terminology list` shows the sets."
)


def code_set_files(folder: Path) -> dict[str, Path]:
    """The file of each set that the folder has. Files with other names are left alone."""
    files: dict[str, Path] = {}
    unread: dict[str, Path] = {}
    for name, file_format, path in _candidates(folder):
        if file_format in _UNREAD_FORMATS:
            unread[name] = path
        elif file_format in _FORMATS and files.setdefault(name, path) != path:
            raise TerminologyError(
                f"Two files hold the code set {name}: {files[name]} and {path}. "
                "Move one of them out of the folder."
            )
    for name, path in unread.items():
        if name not in files:
            raise TerminologyError(
                f"{path} is named for the code set {name}, but is not in a format that Sayan "
                f"reads code sets from. Save it as {name}.parquet or {name}.csv."
            )
    if not files:
        raise TerminologyError(
            f"There is no code set in the terminology folder {folder}, or in its subfolders "
            f"{', '.join(_TUVA_SUBFOLDERS)}. {_NAMING}"
        )
    return files


def _candidates(folder: Path) -> list[tuple[str, str, Path]]:
    """Each set with a file's format and path.

    A set's own name wins over Tuva's for it, and of Tuva's, the latest release of CCSR.
    """
    entries = [(*_split_name(path), path) for path in _entries(folder)]
    own = [entry for entry in entries if entry[0] in CODE_SETS]
    named = {name for name, file_format, _ in own if file_format in _FORMATS}
    of_tuva = [
        (name, file_format, path)
        for stem, file_format, path in entries
        for pattern, names in TUVA_FILES.items()
        if re.fullmatch(pattern, stem)
        for name in names
        if name not in named
    ]
    latest = {name: release_of(path) for name, _, path in sorted(of_tuva, key=_by_release)}
    return own + [entry for entry in of_tuva if _by_release(entry) == latest[entry[0]]]


def release_of(path: Path) -> str:
    """Such as 2027.1, if the file's name has `_v2027_1_`; else empty."""
    found = re.search(r"_v(\d+)_(\d+)_", path.name)
    return f"{found[1]}.{found[2]}" if found else ""


def _by_release(candidate: tuple[str, str, Path]) -> str:
    return release_of(candidate[2])


def _entries(folder: Path) -> list[Path]:
    try:
        subfolders = [folder / name for name in _TUVA_SUBFOLDERS if (folder / name).is_dir()]
        return sorted(path for parent in (folder, *subfolders) for path in parent.iterdir())
    except OSError as error:
        raise TerminologyError(
            f"Cannot open the terminology folder {error.filename}: {error.strerror}. Point "
            "`terminology` at a folder of code sets, or leave it out to use the bundled ones."
        ) from error


def _split_name(path: Path) -> tuple[str, str]:
    name, _, file_format = path.name.lower().partition(".")
    for prefix in _TUVA_PREFIXES:
        name = name.removeprefix(prefix)
    return name, file_format
