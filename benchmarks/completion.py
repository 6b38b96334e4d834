"""Back-tests `finance.completion`: `python benchmarks/completion.py CLAIMS [CUTOFF ...]`.

CLAIMS is a folder of Input Layer Parquet files whose claims are paid in full. Each cutoff becomes a
source that has only what was paid by then, and its estimates are set against what was paid later.
"""

import argparse
import tempfile
from datetime import date
from pathlib import Path

import duckdb

import sayan
from sayan.sql.quoting import inline_table, literal

CUTOFFS = ("2023-03-31", "2023-06-30", "2023-09-30", "2023-12-31", "2024-03-31", "2024-06-15")
WHOLE = "whole"
"""The source with every payment."""

_LATEST = ", ".join(
    f"round(100 * max(completed_paid_amount / final_amount - 1) filter (recency = {n}), 1)"
    f" as latest_{n}_pct"
    for n in (1, 2, 3)
)
ERRORS = f"""
    with compared as (
        select cut.*, whole.paid_amount + whole.paid_since_amount as final_amount,
            row_number() over (
                partition by cut.data_source, cut.claim_kind order by cut.year_month desc
            ) as recency
        from finance.completion as cut
        join finance.completion as whole using (claim_kind, year_month)
        where whole.data_source = '{WHOLE}' and cut.data_source <> '{WHOLE}'
            and cut.year_month <= cut.valuation_month
    )
    select claim_kind, data_source as cutoff,
        round(sum(ibnr_amount)) as reserve,
        round(sum(final_amount - paid_amount)) as paid_later,
        round(100 * (sum(completed_paid_amount) / sum(final_amount) filter (
            completed_paid_amount is not null) - 1), 2) as all_months_pct,
        {_LATEST},
        max(completion_factor) filter (recency = 1) as latest_factor,
        count(*) filter (completion_factor is null) as without_factor
    from compared group by all order by all"""


def write_sources(claims: Path, folder: Path, cutoffs: list[date]) -> None:
    sources = inline_table(
        ("source", "cutoff"), [(WHOLE, date.max), *((str(day), day) for day in cutoffs)]
    )
    for table in ("eligibility", "medical_claim", "pharmacy_claim"):
        is_known = "true" if table == "eligibility" else "paid_date <= cutoff"
        duckdb.execute(f"""
            copy (
                select known.* replace (source as data_source)
                from {literal(claims / f"{table}.parquet")} as known, ({sources})
                where {is_known}
            ) to {literal(folder / f"{table}.parquet")}""")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", type=Path)
    parser.add_argument("cutoffs", nargs="*", type=date.fromisoformat)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cutoffs = arguments.cutoffs or list(map(date.fromisoformat, CUTOFFS))
        write_sources(arguments.claims, folder, cutoffs)
        target = folder / "sayan.duckdb"
        sayan.build(
            folder, target=target, marts="finance", gate="off", vars={"data_quality_enabled": False}
        )
        with duckdb.connect(target, read_only=True) as db:
            db.sql(ERRORS).show(max_width=200)


if __name__ == "__main__":
    main()
