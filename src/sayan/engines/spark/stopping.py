"""Ctrl-C, while Spark carries out a statement.

If Python merely stopped waiting, Spark would go on, and write its rows after the run had cleaned
up. So the statement's jobs are cancelled, and the interrupt is raised once it has ended.
"""

import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pyspark.sql import SparkSession

_RETRY_SECONDS = 0.2


@contextmanager
def stoppable(spark: SparkSession) -> Iterator[None]:
    usual_handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual_handler):
        yield
        return
    ended = threading.Event()

    def keep_cancelling() -> None:
        """A statement that is still being planned has no job yet."""
        # If Spark is gone, the statement fails by itself.
        with suppress(Exception):
            while not ended.wait(_RETRY_SECONDS):
                cancel()

    canceller = threading.Thread(target=keep_cancelling, daemon=True)

    def on_ctrl_c(*_: object) -> None:
        # A second one does not wait.
        signal.signal(signal.SIGINT, usual_handler)
        canceller.start()

    with _tagged(spark) as cancel:
        signal.signal(signal.SIGINT, on_ctrl_c)
        try:
            yield
        finally:
            ended.set()
            signal.signal(signal.SIGINT, usual_handler)
            if canceller.ident:
                canceller.join()
                signal.raise_signal(signal.SIGINT)


@contextmanager
def _tagged(spark: SparkSession) -> Iterator[Callable[[], object]]:
    """Gives a call that cancels the jobs which this block starts, and nobody else's."""
    tag = f"sayan-{secrets.token_hex(8)}"
    if isinstance(spark, SparkSession):
        # Without Connect, a session's own tags are known only to the thread that set them.
        context = spark.sparkContext
        add, remove, cancel = context.addJobTag, context.removeJobTag, context.cancelJobsWithTag
    else:
        add, remove, cancel = spark.addTag, spark.removeTag, spark.interruptTag
    add(tag)
    try:
        yield lambda: cancel(tag)
    finally:
        remove(tag)
