"""Spark in local mode. Starting it is slow, so all tests share one folder, and take turns."""

import socket
from contextlib import contextmanager

from sayan.engines import Target, open_engine

# The tests' inputs are too small to repay compiling, planning again or many tasks.
_QUICK = {
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.subexpressionElimination.enabled": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.leafNodeDefaultParallelism": "1",
    "spark.buffer.pageSize": "2m",
}


@contextmanager
def closed_port():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


class SparkTargets:
    spelling = staticmethod(str.lower)

    def __init__(self, folder):
        # A name that changes if it is taken for a URL or a pattern.
        self.folder = folder / "5% of [it]"
        settings = "&".join(f"{name}={value}" for name, value in _QUICK.items())
        self.address = f"spark+local://{self.folder}?{settings}"

    def session(self):
        """A session as any other user of the metastore would have."""
        with open_engine(Target(self.address), write=True) as engine:
            return engine.connection.spark.newSession()

    def new_target(self):
        spark = self.session()
        for (schema,) in spark.sql("show databases").collect():
            if schema != "default":
                spark.sql(f"drop database {schema} cascade")
        return self.address

    def execute(self, target, sql):
        self.session().sql(sql)

    def run_folders(self):
        return sorted(self.folder.glob("warehouse/*_run_*"))

    def close(self):
        from sayan.engines.spark.driver import DRIVER

        DRIVER.stop()
