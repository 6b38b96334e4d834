"""However a build on a DuckDB file ends, one publication is there, whole, and the next works."""

import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.refresh.deliveries import NO_TESTS, Deliveries, payer
from tests.support.builds import RUN_DATE

pytestmark = pytest.mark.slow

DOOMED = [sys.executable, str(Path(__file__).with_name("doomed_build.py"))]


def doom(project, harm, moment):
    command = [*DOOMED, harm, str(moment), "--as-of", RUN_DATE]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def publication(project):
    return [
        project.contents("core", "input_layer"),
        project.query("select * from data_quality.reconciliation order by 1, 2, 3, 4"),
        project.query("select * from data_quality.test_outcome order by 1, 2, 3"),
        project.query("select * from sayan_store.snapshot order by 1, 2"),
        project.query("select run_id from data_quality.run where status = 'succeeded' order by 1"),
    ]


class Refresh:
    """A target with one publication and a user's own relations, and the next input beside it."""

    def __init__(self, folder):
        self.project = Deliveries(folder / "old", str(folder / "old" / "sayan.duckdb"))
        self.project.deliver(payer("a", 1)).build()
        with duckdb.connect(self.project.target) as db:
            db.execute("create table core.notes as select 'mine' as note")
            db.execute("create view main.lines as select count(*) from core.medical_claim")
        self.old = publication(self.project.deliver(payer("a", 2)))
        unharmed = self.project.copy_to(folder / "new")
        *steps, seconds = doom(unharmed, "measure", 0).stderr.split()
        self.steps, self.commit_seconds = len(steps), float(seconds)
        self.new = publication(unharmed)


@pytest.fixture(scope="module")
def refresh(tmp_path_factory):
    return Refresh(tmp_path_factory.mktemp("refresh"))


@pytest.fixture
def project(refresh, tmp_path):
    """After the test, the next build must work, and leave nothing of the last one behind."""
    copy = refresh.project.copy_to(tmp_path / "project")
    files = set(copy.folder.iterdir())
    yield copy
    copy.build(vars=NO_TESTS)
    assert copy.contents("core") == {n: v for n, v in refresh.new[0].items() if "core." in n}
    assert copy.query("select * from core.notes cross join main.lines") == [("mine", 2)]
    assert set(copy.folder.iterdir()) == files


@pytest.mark.parametrize("place", range(14))
def test_killed_at_a_step(refresh, project, place):
    assert doom(project, "kill", (refresh.steps - 1) * place // 13).returncode == -signal.SIGKILL
    assert publication(project) == refresh.old


@pytest.mark.parametrize("share", [0, 0.05, 0.15, 0.3, 0.6, 0.9])
def test_killed_while_committing(refresh, project, share):
    done = doom(project, "kill_commit", share * refresh.commit_seconds)
    assert done.returncode == -signal.SIGKILL
    assert publication(project) in (refresh.old, refresh.new)


@pytest.mark.parametrize("share", [0.02, 0.3, 0.7])
def test_ctrl_c_at_a_step(refresh, project, share):
    done = doom(project, "interrupt", int(refresh.steps * share))
    assert done.returncode == 130, done.stderr
    assert publication(project) == refresh.old
    assert project.query("select error from data_quality.run where run_id = 2") == [
        ("It was interrupted.",)
    ]


@pytest.mark.parametrize("share", [0, 0.3, 1.5])
def test_ctrl_c_while_committing(refresh, project, share):
    done = doom(project, "interrupt_commit", share * refresh.commit_seconds)
    ((status,),) = project.query("select status from data_quality.run where run_id = 2")
    assert (status, done.returncode) in (("succeeded", 0), ("failed", 130)), done.stderr
    assert publication(project) == (refresh.new if status == "succeeded" else refresh.old)


@pytest.mark.usefixtures("without_coverage")
@pytest.mark.parametrize("room", [0, 50_000, None], ids=["none", "little", "for the copy alone"])
def test_a_full_disk(refresh, project, room):
    files = set(project.folder.iterdir())
    done = doom(project, "fill_disk", Path(project.target).stat().st_size if room is None else room)
    assert done.returncode == 2
    assert "disk space" in done.stderr, done.stderr
    assert publication(project) == refresh.old
    assert set(project.folder.iterdir()) == files


def test_a_second_build_is_refused_while_the_first_runs(refresh, project, cli):
    command = [*DOOMED, "pause", "5", "--as-of", RUN_DATE]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=project.folder, **pipes) as first:
        assert first.stdout.readline() == "paused\n"
        second = cli("build", cwd=project.folder)
        first.communicate("")
    assert (first.returncode, second.returncode) == (0, 2)
    assert "held open by another process" in second.stderr
    assert publication(project) == refresh.new
