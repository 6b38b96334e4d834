"""Both sides' claim lines and paid amounts, by month and service category."""

from duckdb import DuckDBPyConnection

from sayan.sql.expressions import union_all
from sayan.tools.compare.alignment import SIDES
from sayan.tools.compare.outcome import Total


def totals(db: DuckDBPyConnection) -> list[Total]:
    """Each side's paid amounts, by month and category.

    Lines are dated as `core.cost` dates them, but count whether enrolled or not.
    """
    lines = union_all(
        f"""select '{side}' as side, coalesce(claim_start_date, claim_end_date) as day,
            service_category_1 as category, paid_amount
        from {side}_medical_claim_kept
        union all
        select '{side}', coalesce(dispensing_date, paid_date), 'pharmacy', paid_amount
        from {side}_pharmacy_claim_kept"""
        for side in SIDES
    )
    rows = db.execute(f"""
        select strftime(day, '%Y%m'), category,
            count(*) filter (side = 'here'), count(*) filter (side = 'other'),
            coalesce(sum(paid_amount) filter (side = 'here'), 0),
            coalesce(sum(paid_amount) filter (side = 'other'), 0)
        from ({lines})
        group by 1, 2
        order by 1, 2""").fetchall()
    return [Total(*row) for row in rows]
