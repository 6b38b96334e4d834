"""Writes the published tables as files. A folder's files are all of one run."""

import hashlib
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError

from sayan.engines import Engine
from sayan.engines.base import Relation
from sayan.errors import ConfigError, TargetError, did_you_mean, writing_in
from sayan.interrupts import committing
from sayan.privacy import owner_only
from sayan.sql.model import RESULT_SCHEMAS
from sayan.store import history

MANIFEST = ".sayan-export.json"
_STAGING = ".sayan-unfinished-"

_FileName = Annotated[str, StringConstraints(pattern=r"^\w+/[^/\\]+\.(parquet|csv)$")]


class _Manifest(BaseModel):
    """What exports have written in a folder, and so may remove from it."""

    run: str | None = None
    files: dict[_FileName, str] = {}
    """Each file's digest."""


def export(engine: Engine, folder: Path, suffix: str, names: Collection[str]) -> list[Path]:
    """Write the named schemas or tables as `folder/<schema>/<table><suffix>`.

    What an earlier export wrote there is brought up to date too, or removed if its table is gone.
    """
    wanted = {f"{each.schema}/{each.name}{suffix}": each for each in _chosen(engine, names)}
    try:
        with owner_only(), writing_in(folder):
            folder.mkdir(parents=True, exist_ok=True)
            return _export(engine, folder, wanted)
    except OSError as error:
        raise ConfigError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another folder."
        ) from None


def _export(engine: Engine, folder: Path, wanted: dict[str, Relation]) -> list[Path]:
    earlier, manifest = _intact_files(folder), _Manifest(run=_latest_run(engine))
    for name, digest in earlier.files.items():
        path = PurePosixPath(name)
        relation = engine.relations().get((path.parent.name.lower(), path.stem.lower()))
        if name in wanted or not (relation and relation.ours):
            continue
        if manifest.run and manifest.run == earlier.run:
            manifest.files[name] = digest
        else:
            wanted[name] = relation
    outdated = (earlier.files.keys() - manifest.files.keys()) | wanted.keys()

    for left_by_a_kill in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(left_by_a_kill)
    with TemporaryDirectory(prefix=_STAGING, dir=folder) as private:
        staging = Path(private).absolute()
        manifest.files |= _write(engine, staging, wanted)
        (staging / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        _make_room(folder, wanted)
        # In this order, not even a kill leaves two runs, or a file that the manifest lacks.
        with committing():
            for name in outdated:
                (folder / name).unlink(missing_ok=True)
            for name in (MANIFEST, *wanted):
                shutil.move(staging / name, folder / name)
    return [folder / name for name in sorted(wanted)]


def _write(engine: Engine, staging: Path, files: Mapping[str, Relation]) -> dict[str, str]:
    """Gives each file's digest."""
    for name, relation in files.items():
        (staging / name).parent.mkdir(exist_ok=True)
        engine.export(relation, staging / name)
    return {name: _digest(staging / name) for name in files}


def _make_room(folder: Path, names: Collection[str]) -> None:
    for path in (folder / name for name in names):
        if path.is_dir():
            raise ConfigError(f"Cannot write {path}: it is a folder. Move it, or choose another.")
        path.parent.mkdir(exist_ok=True)


def _intact_files(folder: Path) -> _Manifest:
    """The folder's manifest, less the files that someone has since removed or changed."""
    file = folder / MANIFEST
    try:
        manifest = _Manifest.model_validate_json(file.read_bytes() if file.exists() else "{}")
    except ValidationError:
        raise ConfigError(
            f"{file} is damaged, so it is not known which files are an earlier export's. Delete it"
            " and them, or choose another folder."
        ) from None
    intact = {
        name: digest
        for name, digest in manifest.files.items()
        if (folder / name).is_file() and _digest(folder / name) == digest
    }
    return _Manifest(run=manifest.run, files=intact)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _latest_run(engine: Engine) -> str | None:
    """With its time, since every target has a run of each number."""
    run = max(engine.read(history.RUNS), key=lambda run: run.run_id, default=None)
    return f"{run.run_id}, finished {run.finished_at} UTC" if run else None


def _chosen(engine: Engine, names: Collection[str]) -> list[Relation]:
    by_name: dict[str, list[Relation]] = {}
    for relation in engine.relations().values():
        if relation.ours:
            by_name.setdefault(relation.schema, []).append(relation)
            by_name[f"{relation.schema}.{relation.name}"] = [relation]
    for name in names:
        if name not in by_name:
            raise ConfigError(
                f"{engine.label} has no schema or table {name} made by Sayan."
                + did_you_mean(name, by_name)
            )
    wanted = names or [engine.schema(schema) for schema in RESULT_SCHEMAS]
    chosen = {relation for name in wanted for relation in by_name.get(name, [])}
    if not chosen:
        raise TargetError(
            f"{engine.label} has no schema {engine.schema('core')} made by Sayan. Run"
            " `sayan build` first, or pass the --vars that set its tuva_schema_prefix."
        )
    return sorted(chosen, key=lambda relation: (relation.schema, relation.name))
