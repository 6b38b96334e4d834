"""Ctrl-C, during a call to Spark.

If Python merely stopped waiting, Spark would go on, and write its rows after the run had cleaned
up. PySpark can also turn the interrupt into an error of its own. So the run's jobs are cancelled,
and the interrupt is raised once the call has ended.
"""

import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pyspark.sql import SparkSession

_RETRY_SECONDS = 0.2


class Stopper:
    """Cancels the jobs of one run, and nobody else's."""

    def __init__(self, spark: SparkSession) -> None:
        self._spark = spark
        self._tag = f"sayan-{secrets.token_hex(8)}"
        self._is_watching = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        usual_handler = signal.getsignal(signal.SIGINT)
        gets_signals = threading.current_thread() is threading.main_thread()
        if self._is_watching or not gets_signals or not callable(usual_handler):
            yield
            return
        ended = threading.Event()
        canceller = threading.Thread(target=self._keep_cancelling, args=[ended], daemon=True)

        def on_ctrl_c(*_: object) -> None:
            # A second one does not wait.
            signal.signal(signal.SIGINT, usual_handler)
            canceller.start()

        signal.signal(signal.SIGINT, on_ctrl_c)
        self._is_watching = True
        try:
            with self._tagging():
                yield
        finally:
            self._is_watching = False
            ended.set()
            signal.signal(signal.SIGINT, usual_handler)
            if canceller.ident:
                canceller.join()
                signal.raise_signal(signal.SIGINT)

    def _keep_cancelling(self, ended: threading.Event) -> None:
        """A statement that is still being planned has no job yet."""
        *_, cancel = self._tag_calls()
        # If Spark is gone, the statement fails by itself.
        with suppress(Exception):
            while not ended.wait(_RETRY_SECONDS):
                cancel(self._tag)

    @contextmanager
    def _tagging(self) -> Iterator[None]:
        add, remove, _ = self._tag_calls()
        add(self._tag)
        try:
            yield
        finally:
            remove(self._tag)

    def _tag_calls(self) -> tuple[Callable[[str], object], ...]:
        spark = self._spark
        if isinstance(spark, SparkSession):
            # Without Connect, a session's own tags are known only to the thread that set them.
            context = spark.sparkContext
            return context.addJobTag, context.removeJobTag, context.cancelJobsWithTag
        return spark.addTag, spark.removeTag, spark.interruptTag
