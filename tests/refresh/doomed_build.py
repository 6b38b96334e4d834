"""Runs `sayan build` in this folder, and comes to harm: `doomed_build.py HARM MOMENT`."""

import os
import resource
import signal
import sys
import threading
import time
from contextlib import nullcontext
from itertools import count

from sayan.cli import main, terminal
from sayan.engines import Engine

harm, moment = sys.argv[1], float(sys.argv[2])
steps = count()
commit, close = Engine.publish, Engine.__exit__
started = []
sent = threading.Event()


def send(number, after):
    def now():
        os.kill(os.getpid(), number)
        sent.set()

    timer = threading.Timer(after, now)
    timer.daemon = True
    timer.start()


def on_step(step, done):
    if harm == "measure":
        print("step", file=sys.stderr)
    elif next(steps) == moment:
        if harm == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        elif harm == "interrupt":
            send(signal.SIGINT, 0.002)
        elif harm == "pause":
            print("paused", flush=True)
            sys.stdin.read()


def on_commit(engine):
    started.append(time.perf_counter())
    if harm.endswith("_commit") and len(started) == 1:
        send(signal.SIGKILL if harm == "kill_commit" else signal.SIGINT, moment)
    commit(engine)


def on_close(engine, *error):
    close(engine, *error)
    if harm == "measure" and started:
        print(time.perf_counter() - started[0], file=sys.stderr)
    if harm.endswith("_commit") and not error[0] and len(started) == 1:
        # The signal is on its way, and would not end a long sleep if another thread got it.
        while not sent.is_set():
            time.sleep(0.01)
        for _ in range(20):
            time.sleep(0.01)


if harm == "fill_disk":
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(moment), int(moment)))
signal.signal(signal.SIGINT, signal.default_int_handler)
terminal.progress_bar = lambda: nullcontext(on_step)
Engine.publish, Engine.__exit__ = on_commit, on_close
sys.argv[1:] = ["build", *sys.argv[3:]]
main()
