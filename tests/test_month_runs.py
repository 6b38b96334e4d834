import random

import duckdb
import pytest

from sayan.sql.months import each_month, merged_runs
from sayan.sql.quoting import inline_table


@pytest.mark.parametrize("seed", range(10))
def test_merged_runs_cover_the_same_months_each_once(seed):
    chance = random.Random(seed)
    starts = [(chance.choice(["a", "b", None]), chance.randrange(40)) for _ in range(15)]
    spans = [(key, first, first + chance.randrange(-2, 8)) for key, first in starts]
    runs = merged_runs(inline_table(("key", "first_month", "last_month"), spans), ["key"])

    months = duckdb.execute(f"select key, month_number from ({each_month(f'({runs})')})").fetchall()

    assert len(months) == len(set(months))
    assert set(months) == {(key, m) for key, first, last in spans for m in range(first, last + 1)}
