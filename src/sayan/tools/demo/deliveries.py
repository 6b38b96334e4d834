"""Finished claims become what the plans sent: a file of back history, then one file a month.

Some claims were overpaid at first and adjusted later. Some were paid twice, and the second payment
was voided. As on an 837, an adjustment or a void has an id of its own and names the claim that it
replaces. What stands in the end is the finished claims, with their amounts and dates.
"""

from datetime import date

from sayan.sql.quoting import literal
from sayan.tools.demo.plans import FIRST_SERVICE_DAY, LAST_PAID_DAY

_HISTORY_ENDS = literal(date(2025, 10, 31))
_LAST_DAY_OF_CARE = {"medical_claim": "claim_end_date", "pharmacy_claim": "dispensing_date"}
_ADJUSTED_PERCENT = 6
_PAID_TWICE_PERCENT = 1


def rule(table: str) -> str:
    """The entry of `deliveries` that combines the files of `table`."""
    return f"""\
  - table: {table}
    replaces: x_replaces_claim_id
    void: "x_claim_status = 'VOID'"
"""


def as_sent(table: str, finished: str) -> str:
    """Every version of each claim in the query `finished`, with the file that it came in."""
    return f"""
        with fated as (
            select
                *,
                root_key(claim_id) as fate_key,
                draw_between(fate_key, 'noticed', 15, 45) as days_to_correct,
                case
                    when happens(fate_key, 'adjusted', {_ADJUSTED_PERCENT})
                        and paid_date - days_to_correct > {_LAST_DAY_OF_CARE[table]}
                        then ['overpaid', 'adjustment']
                    when happens(fate_key, 'paid twice', {_PAID_TWICE_PERCENT})
                        and paid_date + days_to_correct <= {LAST_PAID_DAY}
                        then ['only', 'duplicate', 'void']
                    else ['only']
                end as versions
            from ({finished})
        ),
        versions as (
            select
                *,
                if(version = 'overpaid', (paid_amount * 0.15)::decimal(18,2), 0) as excess,
                case version
                    when 'overpaid' then paid_date - days_to_correct
                    when 'void' then paid_date + days_to_correct
                    else paid_date
                end as settled_on
            from (select *, unnest(versions) as version from fated)
        )
        select
            * replace (
                claim_id || case version
                    when 'adjustment' then 'A' when 'duplicate' then 'D' when 'void' then 'V'
                    else ''
                end as claim_id,
                settled_on as paid_date,
                paid_amount + excess as paid_amount,
                allowed_amount + excess as allowed_amount
            ),
            greatest(last_day(settled_on), {_HISTORY_ENDS}) as file_date,
            file_date + interval 23 hours as ingest_datetime,
            data_source
                || if(file_date = {_HISTORY_ENDS}, strftime({FIRST_SERVICE_DAY}, '_%Y%m'), '')
                || strftime(file_date, '_%Y%m.parquet') as file_name,
            case version when 'adjustment' then claim_id when 'void' then claim_id || 'D' end
                as x_replaces_claim_id,
            case version when 'adjustment' then 'ADJUSTED' when 'void' then 'VOID' else 'PAID' end
                as x_claim_status
        from versions
    """
