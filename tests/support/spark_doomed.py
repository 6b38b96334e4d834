"""Publishes two small tables. As a program, it is killed just before the pointer moves."""

import os
import signal
import sys

from sayan.engines import Target, open_engine
from sayan.sql.model import Model, view


def publish(target, number, extra="core.extra"):
    with open_engine(target, write=True) as engine:
        engine.create(Model("work.numbers", "a number", f"select {number} as n"))
        engine.create(Model("core.kept", "a number", "select n from work.numbers"))
        engine.create(view("core.shown", "a number", "select n from core.kept"))
        engine.create(Model(extra, "a number", "select n from work.numbers"))
        for name in set(engine.own(["core"])) - {"core.kept", "core.shown", extra}:
            engine.drop(name)
        engine.publish()


def _die(*_):
    from sayan.engines.spark.driver import DRIVER

    DRIVER._process.kill()
    DRIVER._process.wait()
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    from sayan.engines.spark.publication import Publication

    publish(Target(sys.argv[1]), 1)
    Publication.switch = _die
    publish(Target(sys.argv[1]), 2, extra="core.never")
