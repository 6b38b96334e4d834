"""Decides which versions of the Part A and Part B claims are final.

It creates `headers`, `revenue_lines` and `part_b_lines`. Each has one row for each record that was
delivered, with the `reason` for which it is dropped, or null.
"""

from duckdb import DuckDBPyConnection

from sayan.connectors.cclf.deliveries import sent
from sayan.connectors.cclf.identity import with_current_mbi

REDELIVERED = "delivered again"
CANCELLED = "cancelled by a later version"
CANCELLATION = "a cancellation"
UNMATCHED = "a cancellation of a claim that was never delivered"
REPLACED = "replaced by a later version"
DENIED_CLAIM = "a denied claim"
DENIED_LINE = "a denied line"
NO_HEADER = "a Part A line without a header"

VERSION = "cur_clm_uniq_id, clm_adjsmt_type_cd, clm_efctv_dt"
NEWEST_COPY = "delivery desc, file_name desc, fingerprint"


def decide_versions(db: DuckDBPyConnection) -> None:
    db.execute(f"create table headers as {_HEADERS}")
    db.execute(f"create table revenue_lines as {_REVENUE_LINES}")
    db.execute(f"create table part_b_copies as {_PART_B_COPIES}")
    db.execute(f"create table part_b_lines as {_PART_B_LINES}; drop table part_b_copies")


def _paired(versions: str, related: str, *, any_original: bool) -> str:
    """The `fate` of each `version` that is a cancellation or is removed by one.

    Among related versions of equal payment, cancellations first use up the originals if
    `any_original`. The other versions wait in a queue, oldest first, and each remaining
    cancellation takes the first that is earlier than itself. So if the i-th of these has e(i)
    earlier versions, the first n of them remove n + min(0, e(i) - i for every i <= n).
    """
    moment = "clm_efctv_dt nulls first, first_sent"
    running = "partition by pool order by place rows unbounded preceding"
    return f"""
        with pooled as (
            select version, cur_clm_uniq_id, clm_efctv_dt, first_sent, clm_adjsmt_type_cd,
                case when clm_adjsmt_type_cd = 1 then 'cancellation'
                    when clm_adjsmt_type_cd = 0 and {any_original} then 'original'
                    else 'queued' end as role,
                min(version) over same as pool
            from ({versions})
            window same as (partition by {related}, paid)
            qualify bool_or(clm_adjsmt_type_cd = 1) over same),
        placed as (
            select version, pool, role,
                row_number() over (partition by pool, role
                    order by {moment}, cur_clm_uniq_id, clm_adjsmt_type_cd) as place,
                count(*) filter (role = 'original') over (partition by pool) as originals,
                count(*) filter (role = 'queued') over (partition by pool order by {moment}
                    range unbounded preceding exclude group) as earlier
            from pooled),
        cancellations as (
            select version, pool, place, originals,
                place + least(0, min(originals + earlier - place) over ({running})) as removed
            from placed where role = 'cancellation'),
        totals as (select pool, max(removed) as removed from cancellations group by pool)
        select version,
            case when removed > lag(removed, 1, 0) over (partition by pool order by place)
                then '{CANCELLATION}' else '{UNMATCHED}' end as fate
        from cancellations
        union all
        select version, '{CANCELLED}' from placed join totals using (pool)
        where (role = 'original' and place <= removed)
            or (role = 'queued' and place <= removed - originals)"""


def _keeping_latest(rows: str, key: str, columns: str) -> str:
    """Two final versions under one claim id are one claim, sent with a new effective date."""
    return f"""
        select {columns}, coalesce(reason, case when row_number() over (
            partition by {key}, reason
            order by clm_efctv_dt desc, delivery desc, clm_adjsmt_type_cd desc) > 1
            then '{REPLACED}' end) as reason
        from ({rows})"""


_HEADER_COPIES = f"""
    select record, record as version, delivery, {VERSION}, person_id, clm_from_dt, clm_thru_dt,
        coalesce(clm_blg_prvdr_oscar_num, prvdr_oscar_num) as provider,
        coalesce(clm_pmt_amt, 0) as paid,
        clm_mdcr_npmt_rsn_cd is not null as is_denied,
        min({sent("delivery")}) over (partition by {VERSION}) as first_sent,
        row_number() over (partition by {VERSION} order by {NEWEST_COPY}) = 1 as is_newest
    from ({with_current_mbi("cclf1")})"""

_HEADER_FATES = _paired(
    "select * from copies where is_newest",
    "person_id, provider, clm_from_dt, clm_thru_dt",
    any_original=True,
)

_HEADERS = _keeping_latest(
    f"""
    with copies as materialized ({_HEADER_COPIES})
    select copies.*, case when not is_newest then '{REDELIVERED}' when fate is not null then fate
        when is_denied then '{DENIED_CLAIM}' end as reason
    from copies left join ({_HEADER_FATES}) using (version)""",
    "cur_clm_uniq_id",
    "record, delivery, cur_clm_uniq_id, person_id, paid",
)

# A line names its claim but not the version, so it follows the header that fares best.
_REVENUE_LINES = f"""
    select record, header, case
        when row_number() over (partition by cur_clm_uniq_id, delivery, clm_line_num
            order by {NEWEST_COPY}) > 1 then '{REDELIVERED}'
        when header is null then '{NO_HEADER}' else reason end as reason
    from cclf2 left join (
        select cur_clm_uniq_id, delivery, record as header, reason from headers
        qualify row_number() over (partition by cur_clm_uniq_id, delivery
            order by reason = '{REDELIVERED}' nulls first, reason) = 1
    ) using (cur_clm_uniq_id, delivery)"""

# Denied; denied for a demonstration; denied for physician ownership. `00` is another code.
_DENIAL_CODES = "('0', 'D', 'P')"

_PART_B_RECORDS = " union all ".join(
    f"""select {number} as file, record, delivery, file_name, fingerprint, {VERSION}, clm_line_num,
        bene_mbi_id, clm_cntl_num, clm_from_dt, coalesce(clm_line_cvrd_pd_amt, 0) as paid,
        clm_carr_pmt_dnl_cd in {_DENIAL_CODES} as is_claim_denied,
        coalesce(clm_prcsg_ind_cd, '') not in ('A', 'O', 'R', 'S') as is_line_denied
    from cclf{number}"""
    for number in (5, 6)
)

_PART_B_COPIES = f"""
    select * exclude (file_name, fingerprint, bene_mbi_id),
        min(2 * record + file) over copies as version,
        min({sent("delivery")}) over copies as first_sent,
        delivery = max(delivery) over copies and row_number() over (
            partition by file, {VERSION}, clm_line_num order by {NEWEST_COPY}) = 1 as is_newest
    from ({with_current_mbi(f"({_PART_B_RECORDS})")})
    window copies as (partition by file, {VERSION})"""

# Without a control number, only the date keeps a person's claims of one price apart.
_PART_B_FATES = _paired(
    f"""select version, file, {VERSION}, first_sent, sum(paid) as paid, min(person_id) as person_id,
        coalesce(min(clm_cntl_num), cast(min(clm_from_dt) as varchar)) as control
    from part_b_copies where is_newest group by all""",
    "file, person_id, control",
    any_original=False,
)

_PART_B_LINES = _keeping_latest(
    f"""
    select copies.*, case when not is_newest then '{REDELIVERED}' when fate is not null then fate
        when is_claim_denied then '{DENIED_CLAIM}' when is_line_denied then '{DENIED_LINE}'
        end as reason
    from part_b_copies as copies left join ({_PART_B_FATES}) using (version)""",
    "file, cur_clm_uniq_id, clm_line_num",
    "file, record, version, delivery, cur_clm_uniq_id, clm_line_num, person_id, paid",
)
