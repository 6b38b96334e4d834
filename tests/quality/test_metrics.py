"""The checks of totals. One run covers them all, with a source for each case."""

import random
from datetime import date

import pytest

import sayan
from sayan.engines import Target
from sayan.transform.quality.metrics import CHECKS, DESCRIPTIONS
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS
from tests.support.builds import RUN_DATE, Built
from tests.support.rows import fill, inpatient, professional, span, write_inputs

pytestmark = pytest.mark.batched

SETTINGS = """
thresholds:
  min_expected_claims: 1
  min_monthly_claims: 2
  min_paid_lines: 2
  min_members: 4
  min_yearly_claims: 2
  min_heaping_records: 4
  max_birth_date_share: 0.25
"""
PASS, FAIL, UNJUDGED = "pass", "fail", "not evaluated"


def visits(counts, **columns):
    """So many claims in each month of 2024 from January, paid on the day."""
    return [
        professional(f"C{month}-{n}", f"{month}/10", paid_date=date(2024, month, 10), **columns)
        for month, count in enumerate(counts, 1)
        for n in range(count)
    ]


def members(persons, start="1/1", end="12/31", **columns):
    return [span(start, end, person_id=person, **columns) for person in persons]


def paid_in_stages():
    """40 in the month of service, 40 in the next and 20 in the third, as known in December."""
    return [
        professional(
            *(f"C{month}-{lag}", f"{month}/10"),
            paid_date=date(2024, month + lag, 20),
            paid_amount=amount,
        )
        for month in range(1, 13)
        for lag, amount in enumerate((40, 40, 20))
        if month + lag <= 12
    ]


def run_out(*counts):
    """Services end in March, and payments go on from April."""
    late = [
        professional(f"L{month}-{n}", "3/10", paid_date=date(2024, month, 10))
        for month, count in enumerate(counts, 4)
        for n in range(count)
    ]
    return visits([9, 9, 9]) + late


def stay(claim_id, year, codes, n=1):
    diagnoses = {f"diagnosis_code_{place}": code for place, code in enumerate(codes.split(), 21)}
    return inpatient(claim_id, f"{year}-03-01", f"{year}-03-05", n=n, **diagnoses)


def random_spans():
    draw = random.Random(4)
    months = [sorted(draw.choices(range(1, 13), k=2)) for _ in range(40)]
    return [
        span(f"{first}/5", f"{last}/20", person_id=f"P{draw.randrange(15)}")
        for first, last in months
    ]


SOURCES = {
    "lost month": {
        "eligibility": members("A"),
        "medical_claim": visits([4, 4, 4, 4, 4, 4, 4, 0, 7, 4, 4, 4]),
    },
    "sparse": {"eligibility": members("A"), "medical_claim": visits([1, 0] + [1] * 10)},
    "stages": {"medical_claim": paid_in_stages()},
    "short": {"medical_claim": visits([1] * 11, paid_amount=10)},
    "run-out": {"medical_claim": run_out(6, 1, 1)},
    "lost run-out": {"medical_claim": run_out(6, 0, 2)},
    "steps": {
        "eligibility": [
            *members("ABCD", "2023-11-01", None),
            *members("A", "2023-12-01", "2/29", plan="second"),
            *members("E", "1/1", "9999-12-31"),
            *members("F", "3/1", "3/31"),
        ]
    },
    "random": {"eligibility": random_spans()},
    "users": {
        "eligibility": [
            *members("ABC", "2021-01-01", "2023-12-31"),
            *members("D", "2022-01-01", "2022-06-10"),
            *members("D", "2022-06-20", "2023-12-31"),
            *members("E", "2022-02-01", "2022-12-31"),
        ],
        "medical_claim": [
            professional(
                f"{person}{year}", f"{year}-05-05", person_id=person, paid_date="2024-12-01"
            )
            for year, persons in ((2022, "ABE"), (2023, "ABCD"))
            for person in persons
        ],
        "pharmacy_claim": [fill("R1", "2022-05-05", person_id="A"), fill("R2", "12/5")],
    },
    "unpaid": {
        "pharmacy_claim": [
            fill("alone", "2022-05-05"),
            fill("in two lines", "2023-05-05", paid_amount=0),
            fill("in two lines", "2023-05-05", n=2, paid_amount=5),
            fill("paid", "2023-05-05", paid_amount=5),
            fill("null", "5/5"),
            fill("reversed", "5/5", paid_amount=5),
            fill("reversed", "5/5", n=2, paid_amount=-5),
        ]
    },
    "stays": {
        "medical_claim": [
            stay("A", 2022, "I10"),
            stay("B", 2023, "I10 E119 J449 N186"),
            stay("B", 2023, "I10 F331 E785", n=2),
            stay("C", 2023, "I10 E119 J449 N186"),
            stay("D", 2024, "I10 E119 E11.9"),
            stay("E", 2024, ""),
            professional("F", "5/5", diagnosis_code_1="I10"),
        ]
    },
    "heaped": {
        "eligibility": members("AB", birth_date="1900-01-01") + members("CD"),
        "medical_claim": [professional(f"C{d}", f"5/{d}") for d in (1, 2, 3, 4, 5)],
        "pharmacy_claim": [fill(f"R{m}", f"{m}/1") for m in (1, 2, 3, 4)],
    },
    "spread": {
        "eligibility": [span(person_id=f"P{n}", birth_date=f"198{n}-02-03") for n in range(4)],
        "pharmacy_claim": [fill("R1", "5/1")],
    },
    None: {
        "eligibility": [
            *members("A", "1900-01-01", "9999-12-31"),
            *members("B", "9999-01-01", None),
            *members("C", "5/1", "2/1"),
            *members("D", None, None),
        ],
        "medical_claim": [
            *visits([1] * 4, paid_amount=1),
            professional("early", "1900-01-01", paid_date="1900-01-01", paid_amount=1),
            professional("late", "9999-12-31", paid_date="9999-12-31", paid_amount=1),
            professional("undated", None),
        ],
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory, engine):
    tables = {}
    for source, given in SOURCES.items():
        for table, rows in given.items():
            tables.setdefault(table, []).extend({**row, "data_source": source} for row in rows)
    folder, target = write_inputs(tmp_path_factory.mktemp("totals"), tables), engine.new_target()
    (folder / "sayan.yml").write_text(SETTINGS)
    checked = Built(Target(target), sayan.check(folder, target=target, as_of=RUN_DATE))
    rows = checked.query("""
        select data_source, check_name, coalesce(category, input_table_name),
            period, "value", status
        from data_quality.extended_metric_results""")

    def of(*wanted):
        """A source's check of a category or else a table, as value and status by period."""
        return {
            period: (value if value is None else float(value), status)
            for *key, period, value, status in rows
            if tuple(key) == wanted
        }

    return of


def with_status(found, status):
    return sorted(period for period, (_, its_status) in found.items() if its_status == status)


def test_a_mature_month_without_claims_is_missing(results):
    found = results("lost month", "missing_service_month", "professional")
    assert with_status(found, FAIL) == ["202408"]
    assert (max(found), found["202409"]) == ("202409", (7, PASS))


def test_a_month_is_not_missing_where_few_claims_are_expected(results):
    assert results("sparse", "missing_service_month", "professional")["202402"] == (0, UNJUDGED)
    unused = results("lost month", "missing_service_month", "acute inpatient")
    assert set(unused.values()) == {(0, UNJUDGED)}


def test_volume_is_compared_with_the_median_of_six_or_more_months(results):
    found = results("lost month", "monthly_volume_outlier", "professional")
    assert [found[f"20240{month}"] for month in (6, 7, 8, 9)] == [
        (None, UNJUDGED),
        (1, PASS),
        (0, FAIL),
        (1.75, FAIL),
    ]
    assert results("sparse", "monthly_volume_outlier", "professional")["202409"] == (1, UNJUDGED)


def test_a_paid_month_is_compared_with_its_neighbours(results):
    found = results("lost month", "missing_paid_month", "medical_claim")
    assert (min(found), max(found)) == ("202402", "202411")
    assert with_status(found, FAIL) == ["202408"]
    assert found["202409"] == (1.75, PASS)
    assert results("sparse", "missing_paid_month", "medical_claim")["202402"] == (0, UNJUDGED)


def test_run_out_is_not_a_lost_file_but_a_gap_in_it_is(results):
    assert results("run-out", "missing_paid_month", "medical_claim")["202405"][1] == UNJUDGED
    assert results("lost run-out", "missing_paid_month", "medical_claim")["202405"] == (0, FAIL)


def test_completion_follows_from_the_development_factors(results):
    found = results("stages", "paid_lag_completion", "medical_claim")
    assert [found[f"2024{month}"] for month in (10, 11, 12)] == [
        (1, PASS),
        (0.8, FAIL),
        (0.4, FAIL),
    ]


def test_completion_needs_twelve_months_and_amounts(results):
    assert set(results("short", "paid_lag_completion", "medical_claim").values()) == {(1, UNJUDGED)}
    no_amounts = results("lost month", "paid_lag_completion", "medical_claim")
    assert set(no_amounts.values()) == {(None, UNJUDGED)}


def test_enrollment_may_step_further_into_january(results):
    assert results("steps", "enrollment_step_change", "eligibility") == {
        "202311": (None, UNJUDGED),
        "202312": (0, PASS),
        "202401": (0.25, PASS),
        "202402": (0, PASS),
        "202403": (0.2, FAIL),
    }


def test_members_are_the_distinct_persons_whose_spans_touch_a_month(results):
    def count(month):
        return len(
            {
                row["person_id"]
                for row in SOURCES["random"]["eligibility"]
                if row["enrollment_start_date"].month <= month <= row["enrollment_end_date"].month
            }
        )

    found = results("random", "enrollment_step_change", "eligibility")
    assert [found[f"2024{month:02}"][0] for month in range(2, 13)] == pytest.approx(
        [count(month) / count(month - 1) - 1 for month in range(2, 13)], abs=1e-6
    )


def test_the_share_of_users_counts_full_year_members(results):
    assert results("users", "share_of_members_with_claims", "medical_claim") == {
        "2021": (0, UNJUDGED),
        "2022": (0.5, PASS),
        "2023": (1, FAIL),
    }
    pharmacy = results("users", "share_of_members_with_claims", "pharmacy_claim")
    assert pharmacy["2022"] == (0.25, FAIL)


def test_a_claim_is_unpaid_by_its_total(results):
    assert results("unpaid", "share_of_claims_unpaid", "pharmacy") == {
        "2022": (1, UNJUDGED),
        "2023": (0, PASS),
        "2024": (1, FAIL),
    }


def test_a_stays_diagnoses_count_once_across_its_lines(results):
    assert results("stays", "diagnoses_per_inpatient_claim", "acute inpatient") == {
        "2022": (1, UNJUDGED),
        "2023": (5, PASS),
        "2024": (1, FAIL),
    }


@pytest.mark.parametrize(
    ("source", "subject", "expected"),
    [
        ("heaped", "eligibility", (0.5, FAIL)),
        ("spread", "eligibility", (0.25, PASS)),
        ("sparse", "eligibility", (0, UNJUDGED)),
        ("heaped", "pharmacy", (1, FAIL)),
        ("heaped", "professional", (0.2, PASS)),
        ("spread", "pharmacy", (1, UNJUDGED)),
    ],
)
def test_dates_should_not_heap(results, source, subject, expected):
    assert results(source, "date_heaping", subject) == {None: expected}


def test_absurd_dates_belong_to_no_period_and_null_is_a_source(results):
    assert sorted(results(None, "missing_paid_month", "medical_claim")) == ["202402", "202403"]
    assert sorted(results(None, "share_of_claims_unpaid", "professional")) == ["2024"]
    months = results(None, "missing_service_month", "professional")
    assert (min(months), max(months)) == ("200001", "202401")
    steps = results(None, "enrollment_step_change", "eligibility")
    assert {value for value, _ in steps.values()} == {None, 0}


def test_empty_tables_give_no_results(tmp_path, engine):
    target = engine.new_target()
    result = sayan.check(write_inputs(tmp_path, {"medical_claim": []}), target=target)
    query = "select count(*) from data_quality.extended_metric_results"
    assert Built(Target(target), result).query(query) == [(0,)]


def test_every_check_is_described_and_names_real_thresholds():
    assert len(DESCRIPTIONS) == 9
    assert {name for c in CHECKS.values() for name in c.thresholds} <= set(DEFAULT_THRESHOLDS)
