"""The exit status says what became of the run, whatever becomes of its output."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import sayan
from tests.refresh.deliveries import NO_TESTS, Deliveries, payer, with_claim

needs_dev_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="Linux only")
QUICK = ("--vars", str(NO_TESTS))


def run(folder, *arguments, stdout=subprocess.PIPE, **environment):
    done = subprocess.run(
        [sys.executable, "-m", "sayan", *arguments],
        cwd=folder,
        env=os.environ | environment,
        stdout=stdout,
        stderr=subprocess.PIPE,
        check=False,
    )
    assert b"Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "arguments",
    [("build", *QUICK), ("runs", "--json"), ("query", "from range(99999)", "--csv"), ("--help",)],
    ids=lambda arguments: arguments[0],
)
def test_a_reader_that_has_gone_is_no_failure(project, closed_pipe, arguments):
    done = run(project, *arguments, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_reader_that_has_gone_does_not_hide_a_held_source(tmp_path, closed_pipe):
    Deliveries(tmp_path, None).deliver(with_claim(payer("a", 1)))
    assert run(tmp_path, "build", "--json", *QUICK, stdout=closed_pipe).returncode == 1


@needs_dev_full
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("query", "select 1", "--csv"), 2, b"run again"),
        (("runs",), 2, b"run again"),
        (("build", *QUICK), 0, b"The work itself is done"),
        (("build", "--json", "--vars", "{claims_enabled: false}"), 2, b"run again"),
    ],
    ids=["query", "runs", "a build that is published", "a build that fails"],
)
def test_output_to_a_full_disk(project, arguments, status, words):
    with Path("/dev/full").open("wb") as full:
        done = run(project, *arguments, stdout=full)
    assert done.returncode == status
    assert b"standard output: No space left on device" in done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(
    ("options", "shown"), [((), rb"Nguy\u1ec5n"), (("--csv",), "Nguyễn".encode())]
)
def test_a_name_that_the_output_encoding_lacks(project, options, shown):
    done = run(project, "query", "select 'Nguyễn' as n", *options, PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stdout.split()) == (0, [b"n", shown])


def test_a_build_from_python_gives_ctrl_c_back(project):
    def handler(number, frame):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, handler)
    try:
        sayan.build(project, vars=NO_TESTS)
        assert signal.getsignal(signal.SIGINT) is handler
    finally:
        signal.signal(signal.SIGINT, before)
