from pathlib import PurePath

import pytest

from sayan.inputs.deliveries.dates import date_of_path, dates_of_paths

DAY, MONTH = "2025-04-15 2025-04-15", "2025-04-01 2025-04-30"
NAMES = {
    DAY: """claims_20250415.csv 2025-04-15.csv c_2025_4_15.csv 2025/04/15/c.csv c04152025.txt
        c_4-15-2025.csv 15Apr2025.csv Apr_15_2025.csv P.A1234.ZC1Y25.D250415.T2030450
        c_20250415103000.csv c_20250415_2030.csv c_20230101_20250415.csv c_202503_20250415.csv
        2024/c_20250415.csv year=2025/month=4/day=15/part-0.parquet c_20250415.zip/in/c.csv
        c_20250415T103000Z.csv c_20250415_v2.csv 2025-Apr-15.csv""",
    MONTH: """claims_202504.csv 2025-04.csv 2025/04/c.csv 2025/4/c.csv 2025/April/c.csv
        2025/04.csv Apr2025.csv 2025_april.csv c_202301_202504.csv c_2023-01_2025-04.csv c042025.csv
        plan2031_202504_01.csv part_01_2025_04.csv Jan2025-Apr2025.csv 202504/plan_2024.csv
        c.zip/202504/c.csv c_202504.csv.gz 837_202504.csv c_01-2025_04-2025.csv D202504.csv""",
    "2025-01-01 2025-03-31": "c_2025Q1.csv Q1_2025.csv 2025/Q1/c.csv",
    "2025-01-01 2025-12-31": "c_2025.csv 2025/c.csv summary2025.csv",
    None: "claims.csv group_123456.csv 120250415999.csv c_15-04-2025.csv c_20250231.csv",
}


def written(period):
    return period and f"{period.first} {period.last}"


@pytest.mark.parametrize("meant", NAMES)
def test_the_date_of_a_path(meant):
    found = {name: written(date_of_path(PurePath(name))) for name in NAMES[meant].split()}
    assert {name: date for name, date in found.items() if date != meant} == {}


def test_folders_are_the_deliveries_only_if_their_dates_differ():
    def months(*names):
        return [each.last.month for each in dates_of_paths([*map(PurePath, names)]).values()]

    assert months("2025-04/c_202501.csv", "2025-05/c_202501.csv") == [4, 5]
    assert months("copy_20250601/c_202501.csv", "copy_20250601/c_202502.csv") == [1, 2]
    assert months("old_20250601/c_202501.csv", "c_202505.csv") == [1, 5]
