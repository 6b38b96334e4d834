"""fakesnow's server, corrected where a push meets a difference between it and Snowflake.

It has an environment of its own, and so do the tests, which need Snowflake's driver:

    pip install 'fakesnow[server]' 'snowflake-connector-python<5'
    python tests/support/fakesnow_server.py 8765

    pip install -e '.[dev]' 'snowflake-connector-python<5'
    SAYAN_TEST_FAKESNOW_PORT=8765 pytest tests/push/test_destinations.py -k snowflake
"""

import re
import sys

import fakesnow.arrow
import fakesnow.server
import pyarrow
import uvicorn
from fakesnow.cursor import FakeSnowflakeCursor

REWRITES = {
    # Forms of PUT and COPY that dlt sends and fakesnow lacks.
    r"""'@"(\w+)"\."%(\w+)"/"\w+"(/[\w.]+)?'""": r"@\1.%\2",
    r"MATCH_BY_COLUMN_NAME='(\w+)'": r"MATCH_BY_COLUMN_NAME=\1",
    r", BINARY_AS_TEXT = FALSE, USE_LOGICAL_TYPE = TRUE": "",
    # It gives a sum of decimals as a float.
    r'sum\("\w+"\)': r"\g<0>::number(38, 6)",
}

parse = fakesnow.server.parse_one
execute = FakeSnowflakeCursor.execute
as_struct = fakesnow.arrow.timestamp_to_sf_struct


def rewritten(sql):
    for pattern, replacement in REWRITES.items():
        sql = re.sub(pattern, replacement, sql)
    return sql


def corrected_execute(cursor, sql, *arguments, **options):
    # It keeps a dropped table's comment for the next table of that name.
    if dropped := re.fullmatch(r'drop table ([\w."]+)', sql):
        execute(cursor, f"comment on table {dropped[1]} is 'dropped'")
    return execute(cursor, rewritten(sql), *arguments, **options)


def as_struct_with_nulls(timestamps):
    """It sends a null timestamp as 1970."""
    struct = as_struct(timestamps)
    nulls = pyarrow.array(timestamps.is_null().to_pylist(), pyarrow.bool_())
    return pyarrow.StructArray.from_arrays(struct.flatten(), fields=[*struct.type], mask=nulls)


if __name__ == "__main__":
    fakesnow.server.parse_one = lambda sql: parse(rewritten(sql))
    FakeSnowflakeCursor.execute = corrected_execute
    fakesnow.arrow.timestamp_to_sf_struct = as_struct_with_nulls
    uvicorn.run(fakesnow.server.app, host="127.0.0.1", port=int(sys.argv[1]), access_log=False)
