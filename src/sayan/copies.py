"""Where the local copy of a remote file or table lies, and the address that it stands for.

A copy's path spells its address, so whatever holds the path can name the original.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

DATABASE = "database"
"""The scheme under which a table is shown: `database://<source>/<table>`."""

_FOLDER = "_sayan_remote"
_UNSAFE = r'[\x00-\x1f<>:"\\|?*/]' if os.name == "nt" else r"[\x00/]"
# As Cygwin does, a character that no file's name may have moves to Unicode's private area.
_SHIFT = 0xF000
_NO_NAME = chr(_SHIFT + 0xFF)
_RESTORED = {_SHIFT + code: chr(code) for code in range(128)} | {ord(_NO_NAME): ""}


def copy_path(scratch: Path, scheme: str, *steps: str) -> Path:
    """Always inside `scratch`, whatever the steps of the address are."""
    return scratch.joinpath(_FOLDER, scheme, *map(_as_name, steps))


def _as_name(step: str) -> str:
    unsafe = r"\." if step in (".", "..") else _UNSAFE
    return re.sub(unsafe, lambda found: chr(_SHIFT + ord(found[0])), step) or _NO_NAME


def lasting_path(path: PurePath) -> Path | None:
    """A copy's path without the scratch folder, which differs in each run. None for other files."""
    parts = path.parts
    return Path(*parts[parts.index(_FOLDER) :]) if _FOLDER in parts[:-1] else None


def address_of(path: PurePath) -> str | None:
    """Such as `s3://bucket/claims.csv`. None unless `path` is a copy's."""
    if (lasting := lasting_path(path)) is None:
        return None
    _, scheme, *steps = lasting.parts
    return f"{scheme}://{'/'.join(steps).translate(_RESTORED)}"


def is_table_copy(path: PurePath) -> bool:
    return (address_of(path) or "").startswith(f"{DATABASE}://")


def is_address(setting: str) -> bool:
    return re.match(r"[A-Za-z][\w+.:-]+://", setting) is not None


def path_of(address: str, scratch: Path) -> Path:
    """Where the copy of a file or a folder lies."""
    scheme, _, name = address.partition("://")
    return copy_path(scratch, scheme.lower(), *name.rstrip("/").split("/"))


def local_only(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if lasting_path(file) is None]
