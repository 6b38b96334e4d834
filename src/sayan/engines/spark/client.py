"""A session that is set up for Sayan's queries, and Spark's errors as Sayan's."""

import logging
import re
import socket
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from sayan.engines.base import Row, Target
from sayan.engines.spark.address import Address, Mode, local_folder, missing_folder, parse_address
from sayan.engines.spark.driver import DRIVER, require_java
from sayan.engines.spark.stopping import Stopper
from sayan.errors import ConfigError, QueryError, SayanError, TargetError, require_extra
from sayan.privacy import without_values

OLDEST_VERSION = 4
FOLDER_SETTING = "spark.sayan.folder"
_RAW_LITERALS = "spark.sql.parser.escapedStringLiterals"

_SETTINGS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.doubleQuotedIdentifiers": "true",
    "spark.sql.caseSensitive": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_NTZ",
    "spark.sql.datetime.java8API.enabled": "false",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    # So that ${...} in users' text stays text.
    "spark.sql.variable.substitute": "false",
    # At the default of 100, the wide queries run without generated code, many times slower.
    "spark.sql.codegen.maxFields": "1000",
    # Planning the wide queries takes far longer with it, and they gain nothing.
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.sql.ui.explainMode": "simple",
}


@dataclass(frozen=True)
class Client:
    spark: SparkSession
    label: str
    folder: Path | None
    """Where files are exchanged with the cluster. Any will do for a local session."""
    lacks_folder: ConfigError | None
    is_exclusive: bool
    """Whether this process is known to be the only one that can use the metastore."""
    private: bool

    def run(self, statement: str) -> list[Row]:
        with self.calling():
            return [tuple(row) for row in self.spark.sql(statement).collect()]

    @cached_property
    def _stopper(self) -> Stopper:
        return Stopper(self.spark)

    @contextmanager
    def calling(self) -> Iterator[None]:
        """For every call to Spark. Even reading a file's columns starts a job."""
        with translated_errors(self.label, private=self.private), self._stopper.watching():
            yield


def describe_target(target: Target) -> str:
    return target.address if target.session else parse_address(target.address).label


def connect(target: Target, resources: ExitStack, *, write: bool) -> Client:
    label = describe_target(target)
    resources.enter_context(_quiet_logs())
    with translated_errors(label, private=False):
        if target.session:
            client = _borrow(target, write=write)
            settings = _SETTINGS
        else:
            address = parse_address(target.address)
            client = _open(address, target.memory_limit, resources, write=write)
            settings = _SETTINGS | {
                name: value
                for name, value in address.settings.items()
                if address.mode is Mode.CONNECT or name in _SETTINGS
            }
        if int(client.spark.version.partition(".")[0]) < OLDEST_VERSION:
            raise TargetError(f"{label} is older than Spark {OLDEST_VERSION}. Upgrade it.")
        # Under this old setting, a backslash in users' text could end the literal.
        if client.spark.conf.get(_RAW_LITERALS, None) == "true":
            settings = settings | {_RAW_LITERALS: "false"}
        _configure(client, settings, resources)
    return client


def _borrow(target: Target, *, write: bool) -> Client:
    spark: SparkSession = target.session
    folder = spark.conf.get(FOLDER_SETTING, None)
    is_local = isinstance(spark, SparkSession) and re.fullmatch(
        r"local(\[.*\])?", spark.sparkContext.master
    )
    lack = missing_folder(target.address, f"Set {FOLDER_SETTING} to PATH in it")
    return Client(
        spark=spark,
        label=target.address,
        folder=local_folder(folder) if folder else None,
        lacks_folder=None if folder or is_local else lack,
        is_exclusive=False,
        private=write,
    )


def _open(
    address: Address, memory_limit: str | None, resources: ExitStack, *, write: bool
) -> Client:
    label, folder = address.label, address.folder
    lack = None if folder else missing_folder(label, f"Write the target as {label}?folder=PATH")
    if lack and write:
        raise lack
    if address.server:
        _require_server(address.server, label)
    if address.mode is Mode.CONNECT or folder is None:
        spark = _remote_session(address)
        resources.callback(spark.stop)
    else:
        require_java()
        if not write and not (folder / "sayan.home").exists() and address.mode is Mode.LOCAL:
            raise TargetError(
                f"There is no database at {label}. Run `sayan build` first, or name one with"
                " --target."
            )
        make_folder(folder)
        spark = DRIVER.session(address, folder, memory_limit)
    has_own_metastore = not any("metastore" in name or "jdo" in name for name in address.settings)
    is_exclusive = address.mode is not Mode.CONNECT and has_own_metastore
    return Client(
        spark=spark,
        label=label,
        folder=folder,
        lacks_folder=lack,
        is_exclusive=is_exclusive,
        private=write,
    )


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TargetError(
            f"Cannot write in {folder}: {error.strerror}. Choose another folder."
        ) from None


def _require_server(server: tuple[str, int], label: str) -> None:
    """Spark's clients would try again for minutes."""
    try:
        socket.create_connection(server, timeout=10).close()
    except OSError as error:
        raise TargetError(
            f"Cannot connect to {label}: {error.strerror or error}. Check the address, and that"
            " the server is running."
        ) from None


def _remote_session(address: Address) -> SparkSession:
    require_extra("spark", "grpc_status", "A Spark Connect target")
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession as RemoteSession

    session = RemoteSession(address.url)
    session.client.set_retry_policies([DefaultPolicy(max_retries=4)])
    return session


def _configure(client: Client, settings: Mapping[str, str], resources: ExitStack) -> None:
    conf = client.spark.conf
    before = conf.getAll

    def restore() -> None:
        with suppress(SayanError), client.calling():
            for name in settings:
                if name in before:
                    conf.set(name, before[name])
                else:
                    conf.unset(name)

    resources.callback(restore)
    for setting in settings.items():
        conf.set(*setting)


@contextmanager
def _quiet_logs() -> Iterator[None]:
    """PySpark prints a failed query's error with its values, and Py4J a traceback on Ctrl-C."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return record.name == "root" and "py4j" not in record.pathname

    with ExitStack() as filters, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        names = ("SQLQueryContextLogger", "DataFrameQueryContextLogger")
        for logger in (logging.getLogger(), *map(PySparkLogger.getLogger, names)):
            logger.addFilter(is_wanted)
            filters.callback(logger.removeFilter, is_wanted)
        yield


@contextmanager
def translated_errors(label: str, *, private: bool) -> Iterator[None]:
    try:
        yield
    except AnalysisException as error:
        raise QueryError(_first_sentences(str(error))) from None
    except (PySparkException, Py4JJavaError) as error:
        message = _root_cause(error) if isinstance(error, Py4JJavaError) else str(error)
        if "OutOfMemory" in message or "Not enough memory" in message:
            raise TargetError(
                f"{label} ran out of memory. Raise --memory-limit or, on a cluster,"
                " spark.executor.memory."
            ) from None
        cause = _first_sentences(message)
        raise QueryError(without_values(cause) if private else cause) from None
    except (Py4JError, ConnectionError):
        raise TargetError(
            f"{label} stopped answering. Check that Spark has enough memory, and run again."
        ) from None


def _root_cause(error: Py4JJavaError) -> str:
    cause = error.java_exception
    while (deeper := cause.getCause()) is not None:
        cause = deeper
    return str(cause.toString())


def _first_sentences(message: str) -> str:
    """Without the query plan, the Java stack and the place in the translated query."""
    return re.split(r" SQLSTATE: |\n+(?:JVM stacktrace|== |\tat )|;\n", message.strip())[0]
