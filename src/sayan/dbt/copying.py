"""Copies the files of a project or package that dbt parses.

Links would be quicker, but on Windows an ordinary user may not make them.
"""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from typing import Any

from sayan.dbt.folder import read_yaml
from sayan.errors import ConfigError
from sayan.project.host import DBT_PROJECT_FILE

_USUAL_FOLDERS = {
    "model-paths": "models",
    "macro-paths": "macros",
    "seed-paths": "seeds",
    "test-paths": "tests",
    "analysis-paths": "analyses",
    "snapshot-paths": "snapshots",
    "function-paths": "functions",
}
_OLDER_KEYS = {"source-paths": "model-paths", "data-paths": "seed-paths"}
_KEYS = (*_USUAL_FOLDERS, *_OLDER_KEYS, "docs-paths")
_KEYS_WITH_ROWS = ("seed-paths", "data-paths", "test-paths")
_CODE = (".sql", ".py", ".yml", ".yaml", ".md")
_IGNORE_FILE = ".dbtignore"


def copy_project(source: Path, copy: Path, left_out: Collection[Path] = ()) -> dict[str, Any]:
    """Gives the settings for the copy's own project file, which is not written."""
    config = dict(read_yaml(source / DBT_PROJECT_FILE))
    named = {key: config[key] for key in _KEYS if isinstance(config.get(key), list)}
    given = {_OLDER_KEYS.get(key, key) for key in named}
    usual = {key: [folder] for key, folder in _USUAL_FOLDERS.items() if key not in given}
    copy.mkdir(exist_ok=True)
    _copy_file(source / _IGNORE_FILE, copy / _IGNORE_FILE)
    for key, paths in (usual | named).items():
        suffixes = (*_CODE, ".csv") if key in _KEYS_WITH_ROWS else _CODE
        for path in map(_before_jinja, map(str, paths)):
            for file in _files(source / path, suffixes, left_out):
                _copy_file(file, copy / _inside(path) / file.relative_to(source / path))
    return config | {key: [_inside(str(path)) for path in paths] for key, paths in named.items()}


def _before_jinja(path: str) -> str:
    """Only dbt can tell which folder such a path means, so all that it may mean are copied."""
    fixed, jinja, _ = path.partition("{")
    return fixed.rpartition("/")[0] if jinja else path


def _inside(path: str) -> str:
    """A name within the copy. Under an absolute one, dbt would write compiled SQL over the file."""
    place = PurePath(path)
    if not place.anchor and ".." not in place.parts:
        return path
    return "/".join("_outside" if part in ("..", place.anchor) else part for part in place.parts)


def _files(folder: Path, suffixes: tuple[str, ...], left_out: Collection[Path]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if Path(parent, name) not in left_out)
        files = (Path(parent, name) for name in names if name.lower().endswith(suffixes))
        yield from (file for file in files if file not in left_out)


def _copy_file(file: Path, copy: Path) -> None:
    # An editor's lock may be a link to nothing.
    if not file.is_file():
        return
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    except OSError as error:
        raise ConfigError(
            f"{file} cannot be copied to the temporary folder in which dbt works: {error.strerror}."
            " Check that you may read it, and that the folder has room."
        ) from None
