"""Rows travel between DuckDB, which reads and writes the files, and Spark as Parquet."""

from itertools import count
from pathlib import Path

from pyspark.sql import DataFrame

from sayan.engines import local
from sayan.engines.base import INPUT_ROW, Place, Relation
from sayan.engines.parts import Loader
from sayan.engines.spark import sql
from sayan.engines.spark.connection import SparkConnection
from sayan.engines.spark.manifest import Listing, alias
from sayan.engines.spark.publisher import SparkPublisher
from sayan.errors import ConfigError
from sayan.sql.model import ROW
from sayan.sql.quoting import exact_path, identifier, literal

# A row's number has its partition above bit 33, and must stay below 2**48.
_MOST_PARTITIONS = 2**15


class SparkLoader(Loader):
    def __init__(self, connection: SparkConnection, publisher: SparkPublisher) -> None:
        self._connection = connection
        self._publisher = publisher
        self._files = connection.files
        self._scratch = connection.scratch
        self._file_numbers = count()

    def load_files(self, place: Place, file_query: str) -> None:
        file, frame = self._hand_over(file_query)
        self._store_numbered(place, frame)
        file.unlink()

    def load_query(self, place: Place, query: str) -> None:
        self._store_numbered(place, self._connection.frame(query))

    def _store_numbered(self, place: Place, frame: DataFrame) -> None:
        with self._connection.calling():
            numbered = frame.coalesce(_MOST_PARTITIONS).selectExpr(
                "*", f"monotonically_increasing_id() as {ROW}"
            )
        self._publisher.store(place, numbered, grain=INPUT_ROW, group="loads")

    def lend(self, place: Place, file_query: str) -> None:
        file, frame = self._hand_over(file_query)
        self._connection.add(
            Listing(
                schema=place.schema,
                name=place.name,
                grain=INPUT_ROW,
                structure=frame.schema.json(),
                path=f"file:{file}",
            )
        )

    def _hand_over(self, file_query: str) -> tuple[Path, DataFrame]:
        file = self._scratch / f"handed-over-{next(self._file_numbers)}.parquet"
        with local.translated_errors(private=True, spill=self._scratch):
            values = ", ".join(
                f"cast({identifier(n)} as {sql.handed_over_as(t)}) as {identifier(n.lower())}"
                for n, t in local.describe(self._files, file_query).items()
            )
            self._files.execute(f"copy (select {values} from ({file_query})) to {literal(file)}")
        return file, self._connection.read_shared(file, "parquet")

    def export(self, relation: Relation, path: Path) -> None:
        if self._connection.client.lacks_folder:
            raise self._connection.client.lacks_folder
        folder = self._scratch / "exported"
        source = sql.identifier(alias(relation.schema, relation.name))
        with self._connection.calling():
            rows = self._connection.frame(f"select * from {source}")
            rows.write.parquet(f"file:{folder}", mode="overwrite")
        parts = ", ".join(map(exact_path, sorted(folder.glob("*.parquet"))))
        if not parts:
            raise ConfigError(
                f"{self._connection.label} did not write to this machine's {self._scratch.parent}."
                " Every Spark node must see that folder under the same path."
            )
        query = f"select * from read_parquet([{parts}], hive_partitioning = false)"
        with local.translated_errors(private=True, spill=self._scratch):
            local.write_file(self._files, query, path)
