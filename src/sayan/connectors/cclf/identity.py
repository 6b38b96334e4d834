"""Follows each MBI that CMS has replaced to the person's current one."""

from duckdb import DuckDBPyConnection


def with_current_mbi(rows: str) -> str:
    """A query for `rows`, which have `bene_mbi_id`, with the current MBI added as `person_id`."""
    return f"""
        select given.*, coalesce(mbi_changes.current_mbi, given.bene_mbi_id) as person_id
        from {rows} as given
        left join mbi_changes on mbi_changes.previous_mbi = given.bene_mbi_id"""


def resolve_mbis(db: DuckDBPyConnection) -> list[str]:
    """Creates `mbi_changes`, and returns notices."""
    db.execute(
        """
        create table mbi_links as
        select prvs_num as previous_mbi, crnt_num as next_mbi,
            row_number() over (order by delivery, prvs_id_efctv_dt nulls first, crnt_num) as recency
        from cclf9 where hicn_mbi_xref_ind = 'M' and prvs_num <> crnt_num
        qualify row_number() over (
            partition by prvs_num order by delivery desc, prvs_id_efctv_dt desc, crnt_num desc) = 1;

        create table mbi_reach as
        with recursive reach as (
            select previous_mbi, next_mbi from mbi_links
            union
            select reach.previous_mbi, link.next_mbi
            from reach join mbi_links as link on link.previous_mbi = reach.next_mbi)
        select * from reach;

        -- A cycle has no end, so it stops where its newest link points.
        create table mbi_changes as
        select reach.previous_mbi, coalesce(
            min(reach.next_mbi) filter (link.next_mbi is null),
            arg_max(link.next_mbi, link.recency) filter (circling.next_mbi is not null)
        ) as current_mbi
        from mbi_reach as reach
        left join mbi_links as link on link.previous_mbi = reach.next_mbi
        left join (select next_mbi from mbi_reach where previous_mbi = next_mbi) as circling
            on circling.next_mbi = reach.next_mbi
        group by reach.previous_mbi"""
    )
    [(cycles,)] = db.execute("delete from mbi_changes where previous_mbi = current_mbi").fetchall()
    notice = (
        f"CCLF9 has MBIs that replace each other in a cycle (cycles: {cycles:,}). Each cycle is one"
        " person, under the MBI that the latest delivery calls current."
    )
    return [notice] if cycles else []
