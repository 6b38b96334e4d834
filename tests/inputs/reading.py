from datetime import date

import duckdb

from sayan.contract.table import Column, Table, Type
from sayan.inputs.files import read_files

_TYPES = {
    "claim_id": Type.STRING,
    "note": Type.STRING,
    "data_source": Type.STRING,
    "line": Type.INTEGER,
    "death_flag": Type.INTEGER,
    "paid": Type.FLOAT,
    "allowed": Type.DECIMAL,
    "start_date": Type.DATE,
    "end_date": Type.DATE,
    "birth_date": Type.DATE,
    "seen_at": Type.TIMESTAMP,
}
CLAIM = Table("claim", "a line", (), (), tuple(Column(n, t, "") for n, t in _TYPES.items()))

# Not UTC, so that a result that depends on the machine's zone fails.
_ENGINE = duckdb.connect()
_ENGINE.execute("set timezone = 'America/Chicago'")


def load(relation):
    """Run the query as its caller does, and check that it has the columns that it promised."""
    _ENGINE.execute(f"create or replace table loaded as {relation.query}")
    described = [row[:2] for row in _ENGINE.execute("describe loaded").fetchall()]
    assert described == [*relation.columns.items(), ("_sayan_file", "VARCHAR")]
    return _ENGINE.execute("from loaded").fetchall()


def rows_of(files, contract, scratch, **options):
    options.setdefault("run_date", date(2025, 1, 15))
    return [row[:-1] for row in load(read_files(files, contract, scratch, **options))]
