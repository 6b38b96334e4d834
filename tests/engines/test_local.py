import os
import signal
import threading

import pytest

from sayan.engines import local


@pytest.mark.parametrize("delay", [0.02, 0.03, 0.05, 0.07])
def test_ctrl_c_during_a_query_is_a_keyboard_interrupt(tmp_path, delay):
    errors = local.translated_errors(private=True, spill=tmp_path)
    with local.connect(tmp_path) as db, pytest.raises(KeyboardInterrupt), errors:
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
        # Not one endless query: DuckDB lets a thread finish the task that it has.
        for _ in range(1000):
            db.execute("select max(hash(range)) from range(10000000)").fetchall()
