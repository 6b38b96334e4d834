import os
import signal
from inspect import signature
from tempfile import TemporaryDirectory
from zlib import crc32

import duckdb
import pytest

from tests.support.builds import SharedBuilds, batch_of, build_rows
from tests.support.commands import run_here, run_in_a_process
from tests.support.reading import LAST_FILE, Copies

FOLDERS_THAT_SHARE_A_BUILD = {"cli", "push", "report"}


def pytest_addoption(parser):
    parser.addoption(
        "--engine",
        choices=("duckdb", "postgres", "spark"),
        default="duckdb",
        help="postgres runs the tests that use the `engine` fixture, and spark the batched ones",
    )


def shares_a_build(item):
    own = {"build", "check", "cli", "cli_process", "tmp_path"}
    builds_alone = own & {*signature(item.function).parameters}
    return not builds_alone and bool(batch_of(item) or item.get_closest_marker("batched"))


def group_of(item):
    """One worker runs a whole group, so that what its tests share is built once."""
    if batch := batch_of(item):
        return f"rows-{crc32(batch.encode())}"
    folder = item.path.parent.name
    return folder if folder in FOLDERS_THAT_SHARE_A_BUILD else f"{folder}-{item.path.stem}"


def pytest_collection_modifyitems(config, items):
    chosen = config.getoption("engine")
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
        if any(chosen in marker.args for marker in item.iter_markers("slow_on")):
            item.add_marker("slow")

    def runs(item):
        if marker := item.get_closest_marker("only_on"):
            return chosen in marker.args
        if chosen == "spark" and not shares_a_build(item):
            return False
        return chosen == "duckdb" or "engine" in item.fixturenames

    config.hook.pytest_deselected(items=[item for item in items if not runs(item)])
    items[:] = filter(runs, items)
    if chosen == "spark":
        # Each build there takes the last one's place.
        items.sort(key=batch_of)


def pytest_configure(config):
    # A shell ignores Ctrl-C in its background jobs, and the tests that press it would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Here and not in a fixture, since some modules look code sets up as they are collected.
    cache = TemporaryDirectory(prefix="sayan-cache-")
    config.add_cleanup(cache.cleanup)
    os.environ["SAYAN_CACHE_DIR"] = cache.name
    config.add_cleanup(LAST_FILE.close)
    config.addinivalue_line("markers", "only_on(*engines): the engines that a test is about")
    config.addinivalue_line("markers", "slow_on(*engines): counts as `slow` on these alone")
    config.addinivalue_line(
        "markers", "batched: the module's tests share a build, so Spark runs them too"
    )
    config.addinivalue_line("markers", "given_rows: input rows that the `built` fixture builds")


class DuckDBTargets:
    spelling = str
    """How the engine spells a column's name."""

    def __init__(self, folders):
        self._folders = folders

    def new_target(self):
        return str(self._folders.mktemp("target") / "sayan.duckdb")

    def execute(self, target, sql):
        with duckdb.connect(target) as db:
            db.execute(sql)


@pytest.fixture(scope="session")
def engine(request, tmp_path_factory):
    """Gives empty targets on the engine under test, and runs a user's own SQL on them."""
    if request.config.getoption("engine") == "postgres":
        from tests.support.postgres_server import PostgresServer

        server = PostgresServer()
        request.addfinalizer(server.close)
        return server
    if request.config.getoption("engine") == "spark":
        from tests.support.spark_targets import SparkTargets

        targets = SparkTargets(tmp_path_factory.mktemp("spark"))
        request.addfinalizer(targets.close)
        return targets
    return DuckDBTargets(tmp_path_factory)


@pytest.fixture(scope="session")
def build(engine, tmp_path_factory):
    """A build of its own, for a test that names sources, rebuilds a target or expects an error."""

    def run(target=None, **given):
        return build_rows(tmp_path_factory.mktemp("build"), target or engine.new_target(), **given)

    return run


@pytest.fixture(scope="session")
def shared_builds(request, build, tmp_path_factory):
    def fetcher(target):
        is_slow_to_open = request.config.getoption("engine") != "duckdb"
        return Copies(target, tmp_path_factory.mktemp("copies")) if is_slow_to_open else None

    return SharedBuilds(request.session.items, build, fetcher)


@pytest.fixture
def built(request, shared_builds):
    return shared_builds.of(request.node)


@pytest.fixture
def cli(tmp_path, capfd):
    """Runs the command line in the test's folder, and in this process."""
    return lambda *arguments, cwd=tmp_path: run_here(arguments, cwd, capfd)


@pytest.fixture
def cli_process(tmp_path):
    """Half a second slower. For locks, and for what libraries log, which pytest would divert."""
    return lambda *arguments, cwd=tmp_path: run_in_a_process(arguments, cwd)


@pytest.fixture
def without_coverage(monkeypatch):
    """For a process with a full disk, which could not save its measurements."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
