"""One push: copy a run out of the target, stage what has changed, check it, and switch."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.engines import Engine, Target, open_engine
from sayan.errors import TargetError, require_extra, some_of
from sayan.project.destinations import Address
from sayan.pushing import ledger
from sayan.pushing.choosing import choose
from sayan.pushing.copies import Copy, local_database, read_copy
from sayan.pushing.destination import Destination, Maker, Staged, Superseded, Switch
from sayan.pushing.failures import reported
from sayan.pushing.ledger import Entry, Name, Run
from sayan.pushing.workspace import open_workspace
from sayan.results import PushResult
from sayan.sql.model import PUBLISHED_SCHEMAS
from sayan.steps import Progress
from sayan.store import history
from sayan.store.format import require_build

_AGAIN = "Put that right, and push again."
_AS_IT_WAS = f"Its tables are as they were. {_AGAIN}"


@dataclass(frozen=True)
class _Export:
    """One run's tables, as local files."""

    run: Run
    files: Mapping[Name, Path]
    obsolete: list[Name]


def send(
    target: Target,
    address: Address,
    only: Collection[str],
    memory_limit: str | None,
    *,
    full_refresh: bool,
    progress: Progress,
) -> PushResult:
    for module in ("dlt", "deltalake", "pyarrow"):
        require_extra("push", module, "A push")
    started = time.perf_counter()
    # On Spark, a target's limit would be the driver's whole heap.
    if not (target.session or "://" in target.address):
        target = replace(target, memory_limit=memory_limit)
    with open_workspace() as workspace, ExitStack() as resources:
        # An open engine sees one run. It is closed before anything is sent, to hold up no build.
        with open_engine(target) as engine:
            workspace.adopt(engine.scratch)
            require_build(engine, history.RUNS.name)
            with reported(address, "open", "Check the address and the credentials."):
                destination = _open(address, engine, resources)
                choice = choose(engine, only, destination.read_ledger())
                _refuse_foreign(destination, choice.wanted)
                destination.claim()
            files = {name: workspace.files / f"{n}.parquet" for n, name in enumerate(choice.wanted)}
            for done, (name, relation) in enumerate(choice.wanted.items()):
                progress(f"reading {name}", done / len(files) / 2)
                engine.export(relation, files[name])
            export = _Export(run=_last_run(engine), files=files, obsolete=choice.obsolete)
        with (
            local_database(workspace.files, memory_limit) as db,
            _staging(destination, address),
        ):
            switch = _prepare(destination, address, export, db, full_refresh, progress)
            progress("switching", 1)
            with reported(address, "switch to the new tables in", _AGAIN, private=True):
                destination.switch(switch)
    return _result(address, export, switch, time.perf_counter() - started)


def _open(address: Address, engine: Engine, resources: ExitStack) -> Destination:
    own_schema = engine.schema(ledger.SCHEMA)
    if address.kind.startswith("delta"):
        if address.kind == "delta+s3":
            require_extra("push", "s3fs", "A push to S3")
        from sayan.pushing.delta import DeltaFolder

        return DeltaFolder(address, own_schema, [*map(engine.schema, PUBLISHED_SCHEMAS)])
    from sayan.pushing.warehouse import open_warehouse

    return resources.enter_context(open_warehouse(address, own_schema))


def _last_run(engine: Engine) -> Run:
    run = history.succeeded(engine)[-1]
    return Run(run.run_id, run.finished_at.isoformat(sep=" "))


def _refuse_foreign(destination: Destination, names: Collection[Name]) -> None:
    makers = destination.makers(names)
    if Maker.BUILD in makers.values():
        raise TargetError(
            f"{destination.label} is a target that Sayan builds in, so a push would replace a"
            " build's own tables. Push to another database."
        )
    if foreign := [str(name) for name, maker in makers.items() if maker is Maker.OTHER]:
        raise TargetError(
            f"{destination.label} already has {some_of(foreign)}, which Sayan did not make and"
            " will not replace. Rename or drop what is there, push elsewhere, or build with"
            " --vars '{tuva_schema_prefix: sayan}' to push beside it."
        )


@contextmanager
def _staging(destination: Destination, address: Address) -> Iterator[None]:
    """Clears staging at the end, without hiding the error that ended the push."""
    try:
        yield
    except BaseException as error:
        with suppress(Exception):
            destination.clear_staging()
        # A later push clears this one's staging, which shows here as some other error.
        try:
            if isinstance(error, TargetError):
                destination.require_claim()
        except Superseded as cause:
            raise cause from None
        except Exception:
            pass
        raise
    with reported(address, "clear staging in", "The new tables are in place. Push again."):
        destination.clear_staging()


def _prepare(
    destination: Destination,
    address: Address,
    export: _Export,
    db: DuckDBPyConnection,
    full_refresh: bool,
    progress: Progress,
) -> Switch:
    # Read anew, since an earlier push may have ended just before the claim.
    with reported(address, "read", _AS_IT_WAS):
        entries = destination.read_ledger()
        makers = destination.makers([*export.files, *export.obsolete])
    staged = []
    for done, (name, file) in enumerate(export.files.items()):
        progress(f"sending {name}", (1 + done / len(export.files)) / 2)
        copy, entry = read_copy(db, name, file), entries.get(name, Entry())
        with reported(address, f"send {name} to", _AS_IT_WAS, private=True):
            is_same = not full_refresh and name in makers and entry.digest == copy.digest
            if is_same and destination.seal_of(copy) == entry.seal:
                entries[name] = replace(entry, run=export.run)
            else:
                staged.append(_stage(destination, copy, db))
                entries[name] = Entry(export.run, copy.digest, staged[-1].seal)
    with reported(address, "read", _AS_IT_WAS):
        _refuse_foreign(destination, [each.copy.name for each in staged])
    return Switch(
        staged=staged,
        dropped=[name for name in export.obsolete if makers.get(name) is Maker.PUSH],
        ledger={name: entry for name, entry in entries.items() if name not in export.obsolete},
    )


def _stage(destination: Destination, copy: Copy, db: DuckDBPyConnection) -> Staged:
    staged = destination.stage(copy, db)
    if staged.totals != copy.totals:
        raise TargetError(
            f"{copy.name} has {copy.totals}, but {staged.totals} reached {destination.label}."
            " Its tables are as they were. Push again, and report this if it recurs."
        )
    return staged


def _result(address: Address, export: _Export, switch: Switch, seconds: float) -> PushResult:
    sent = {each.copy.name: each.totals.rows for each in switch.staged}
    return PushResult(
        destination=address.label,
        run_id=export.run.run_id,
        seconds=round(seconds, 2),
        sent={str(name): rows for name, rows in sent.items()},
        unchanged=[str(name) for name in export.files if name not in sent],
        dropped=[*map(str, switch.dropped)],
        behind=[str(name) for name, entry in switch.ledger.items() if entry.run != export.run],
    )
