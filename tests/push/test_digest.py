"""A table counts as unchanged exactly when it has the same rows."""

from collections import Counter
from random import Random

import duckdb
import pyarrow
import pyarrow.parquet

from sayan.pushing.copies import read_copy
from sayan.pushing.ledger import Name

VALUES = (None, "", "a", "aa", "NULL")


def test_digests_are_equal_only_for_the_same_rows_in_any_order(tmp_path):
    random, file, db = Random(1), tmp_path / "rows.parquet", duckdb.connect()
    seen = set()
    for _ in range(100):
        rows = [tuple(random.choices(VALUES, k=2)) for _ in range(random.randint(1, 3))]
        for ordered in (rows, rows[::-1]):
            columns = [pyarrow.array(each, "string") for each in zip(*ordered, strict=True)]
            pyarrow.parquet.write_table(pyarrow.table(columns, names=["x", "y"]), file)
            digest = read_copy(db, Name("marts", "t"), file).digest
            seen.add((frozenset(Counter(rows).items()), digest))

    contents, digests = zip(*seen, strict=True)
    assert len(set(contents)) == len(set(digests)) == len(seen)
