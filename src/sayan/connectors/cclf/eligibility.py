"""The roster and CCLF8 as spans of `eligibility`."""

from duckdb import DuckDBPyConnection

from sayan.connectors.cclf.identity import with_current_mbi
from sayan.connectors.cclf.medical import padded
from sayan.connectors.roster import OPEN_END
from sayan.sql.quoting import literal

_RACES = {
    "0": "unknown",
    "1": "white",
    "2": "black or african american",
    "3": "other race",
    "4": "asian",
    "5": "unknown",
    "6": "american indian or alaska native",
}
_HISPANIC_OR_LATINO = "2135-2"
_SEXES = {"0": "unknown", "1": "male", "2": "female"}
_DEMOGRAPHICS = {
    "first_name": "bene_1st_name",
    "middle_name": "bene_midl_name",
    "last_name": "bene_last_name",
    "birth_date": "bene_dob",
    "death_date": "bene_death_dt",
    "sex_code": "bene_sex_cd",
    "race_code": "bene_race_cd",
    "address": "bene_line_1_adr",
    "city": "geo_zip_plc_name",
    "state": "geo_usps_state_cd",
    "zip_code": "coalesce(geo_zip5_cd, bene_zip_cd)",
    "original_reason_entitlement_code": "bene_orgnl_entlmt_rsn_cd",
    "file_name": "file_name",
    "file_date": "file_date",
}
# Within one delivery, the row under the current MBI is the newer.
_RECENCY = "(delivery, bene_mbi_id = person_id, fingerprint)"


def build_spans(db: DuckDBPyConnection) -> None:
    """Creates `people`, `enrolled` (the roster under current MBIs) and `spans`."""
    latest = ", ".join(f"arg_max({sql}, {_RECENCY}) as {n}" for n, sql in _DEMOGRAPHICS.items())
    db.execute(
        f"""
        create view demographics as {with_current_mbi("cclf8")};
        create table people as select person_id, {latest} from demographics group by person_id;

        create table enrolled as
        select person_id, first_day, least(given.last_day, last_day(death_date)) as last_day
        from ({with_current_mbi("roster")}) as given left join people using (person_id);

        -- Nothing can change after the horizon, so its month stands for all that follow.
        create table months as
        with horizon as (
            select greatest((select max(first_day) from enrolled),
                (select max(file_date) from cclf8)) as day),
        listed as (
            select enrolled.*, date_trunc('month', least(last_day, day)) as last_month,
                unnest(generate_series(
                    date_trunc('month', first_day), last_month, interval 1 month)) as month
            from enrolled, horizon where first_day <= last_day)
        select person_id, cast(month as date) as month,
            min(greatest(first_day, cast(month as date))) as first_day,
            max(case when month = last_month then last_day else last_day(month) end) as last_day
        from listed group by all;

        create table spans as
        with with_status as (
            select months.*, dual.status as dual_status_code,
                medicare.status as medicare_status_code
            from months
            asof left join ({_statuses("bene_dual_stus_cd")}) as dual
                on dual.person_id = months.person_id and dual.since <= months.month
            asof left join ({_statuses("bene_mdcr_stus_cd")}) as medicare
                on medicare.person_id = months.person_id and medicare.since <= months.month),
        runs as (
            select *, 12 * year(month) + month(month) - row_number() over (
                partition by person_id, dual_status_code, medicare_status_code order by month
            ) as run
            from with_status)
        select person_id, dual_status_code, medicare_status_code,
            min(first_day) as enrollment_start_date,
            nullif(max(last_day), {OPEN_END}) as enrollment_end_date
        from runs group by person_id, dual_status_code, medicare_status_code, run"""
    )


def _statuses(field: str) -> str:
    """Each status with the month from which it holds. The first also holds for all before it."""
    return f"""
        with known as (
            select person_id, cast(date_trunc('month', file_date) as date) as since,
                nullif({padded(field, 2)}, 'NA') as status, {_RECENCY} as recency
            from demographics where {field} is not null)
        select person_id, since, arg_max_null(status, recency) as status from known group by all
        union all
        select person_id, date '0001-01-01', arg_min_null(status, recency)
        from known group by all"""


def _in_words(code: str, words: dict[str, str]) -> str:
    cases = " ".join(f"when {literal(key)} then {literal(word)}" for key, word in words.items())
    return f"case {code} {cases} end"


def eligibility(roster_name: str | None) -> str:
    return f"""
        select * exclude (sex_code, race_code, file_name), 'medicare' as payer_type,
            {_in_words("sex_code", _SEXES)} as sex, {_in_words("race_code", _RACES)} as race,
            case when race_code = '5' then '{_HISPANIC_OR_LATINO}' end as ethnicity,
            case when file_name is not null then cast(death_date is not null as integer) end
                as death_flag,
            coalesce(file_name, {literal(roster_name)}) as file_name
        from spans left join people using (person_id)"""
