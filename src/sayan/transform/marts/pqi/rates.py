"""The members behind each indicator, and its rate."""

from collections.abc import Iterator

from sayan.sql.arithmetic import double, quotient, rounded
from sayan.sql.expressions import inline_rows, listed, same, year_of
from sayan.sql.model import Model
from sayan.sql.run_date import LAST_RUN
from sayan.transform.core.patient import PERSONS
from sayan.transform.marts.coded import MEMBER
from sayan.transform.marts.pqi import tables
from sayan.transform.marts.pqi.indicators import INDICATORS

MEMBER_YEARS = "sayan_store.pqi_member_year"
AGES = inline_rows(
    "ages",
    ("pqi_number", "min_age", "max_age"),
    ((each.number, each.min_age, each.max_age) for each in INDICATORS),
)
_RATE_KEY = ("data_source", "year_number", "pqi_number")


def is_of_age(age: str) -> str:
    """For a query that reads `AGES`."""
    return f"({age} >= min_age and (max_age is null or {age} <= max_age))"


def models() -> Iterator[Model]:
    yield Model(
        MEMBER_YEARS,
        "a member and a year with a member month",
        f"""
        select enrolled.*, year_number - {year_of("person.birth_date")} as age_reached,
            {LAST_RUN} as tuva_last_run
        from (
            select distinct {listed(MEMBER)},
                cast(substring(year_month, 1, 4) as integer) as year_number
            from core.member_month
        ) as enrolled
        left join {PERSONS} as person on {same("person", "enrolled", MEMBER)}""",
    )
    yield tables.DENOMINATOR.model(
        f"select * from {MEMBER_YEARS} cross join {AGES} where {is_of_age('age_reached')}",
        may_be_view=True,
    )
    stays = "coalesce(stays.counted, 0)"
    yield tables.RATE.model(f"""
        select {listed(_RATE_KEY, "members")}, members.counted as denom_count, {stays} as num_count,
            {rounded(quotient(f"100000 * {double(stays)}", "members.counted"))}
                as rate_per_100_thousand,
            {LAST_RUN} as tuva_last_run
        from ({_counts(tables.DENOMINATOR.name)}) as members
        left join ({_counts(tables.NUMERATOR.name)}) as stays
            on {same("stays", "members", _RATE_KEY)}""")


def _counts(table: str) -> str:
    return f"select {listed(_RATE_KEY)}, count(*) as counted from {table} group by 1, 2, 3"
