"""Two ways to run the command line. Each gives a `CompletedProcess`, and allows no traceback."""

import gc
import signal
import subprocess
import sys

import pytest

from sayan.cli import main


def run_here(arguments, folder, capfd):
    command = ["sayan", *map(str, arguments)]
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    capfd.readouterr()
    # `main` expects the process to end with it, so all that it changes is put back.
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
        patch.chdir(folder)
        patch.setattr(sys, "argv", command)
        patch.setattr(sys, "stdout", sys.stdout)
        patch.setattr(sys, "stderr", sys.stderr)
        try:
            main()
        finally:
            signal.signal(signal.SIGINT, on_ctrl_c)
            gc.unfreeze()
    status = ended.value.code or 0
    return _without_traceback(subprocess.CompletedProcess(command, status, *capfd.readouterr()))


def run_in_a_process(arguments, folder):
    command = [sys.executable, "-m", "sayan", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return _without_traceback(done)


def _without_traceback(done):
    assert "Traceback" not in done.stderr, done.stderr
    return done
