"""The variables that apply to each member, with the months in which they do."""

from collections.abc import Callable, Iterator

from sayan.sql.expressions import any_of, as_text, flag, listed, same, union_all
from sayan.sql.model import Model
from sayan.sql.quoting import inline_table, literal, literals
from sayan.transform.marts.cms_hcc.categories import HCCS, SCORING_KEY
from sayan.transform.marts.cms_hcc.members import KEY, SCORINGS
from sayan.transform.marts.cms_hcc.month_sets import MONTHS, bit, both, has, without
from sayan.transform.marts.cms_hcc.rules import COEFFICIENTS, PART_C
from sayan.transform.marts.cms_hcc.segments import CONTINUING_CELL, FAMILIES, ONLY_IF, Family

FACTORS = "sayan_store.hcc_factor"

_MOST_COUNTED = 10
_CONTINUING = both("months", "continuing_months")


def models() -> Iterator[Model]:
    # A variable that a segment does not pay for has no coefficient there, and so gets no row.
    yield Model(
        FACTORS,
        "a variable that applies to a member in some months",
        f"""
        select {listed(KEY, "applied")}, coefficient.factor_number, applied.months
        from ({union_all([*_of_people(), _of_diseases()])}) as applied
        join {COEFFICIENTS} as coefficient on {
            same("coefficient", "applied", ("model_version", "risk_model_code", "risk_factor_code"))
        }
        where applied.months <> 0""",
    )


def _is_of(family: Family, model_version: str = "model_version") -> str:
    return f"{model_version} in {literals(family.model_versions)}"


def _by_family(value: Callable[[Family], str], model_version: str = "model_version") -> str:
    choices = (f"when {_is_of(each, model_version)} then {value(each)}" for each in FAMILIES)
    return f"case {' '.join(choices)} end"


def _of_people() -> Iterator[str]:
    def variable(segment: str, code: str, months: str, condition: str = "true") -> str:
        return f"""
            select {listed(SCORING_KEY)}, {segment} as risk_model_code,
                {code} as risk_factor_code, {months} as months
            from {SCORINGS} where {months} <> 0 and {condition}"""

    yield variable(
        _by_family(lambda family: family.new_segment),
        _by_family(lambda family: family.new_cell),
        without("months", "continuing_months"),
    )
    yield variable(
        _by_family(lambda family: family.continuing_segment), CONTINUING_CELL, _CONTINUING
    )
    for family in FAMILIES:
        for code, condition in family.statuses.items():
            applies = f"{_is_of(family)} and {condition}"
            yield variable(family.continuing_segment, code, _CONTINUING, applies)


def _of_diseases() -> str:
    segment = _by_family(lambda family: family.continuing_segment, "scoring.model_version")
    is_met = any_of(f"only_if = {literal(name)} and {test}" for name, test in ONLY_IF.items())
    return f"""
        select {listed(SCORING_KEY, "scoring")}, {segment} as risk_model_code, risk_factor_code,
            {both("disease.months", "continuing_months")} as months
        from ({union_all([_hccs(), _interactions(), _counts()])}) as disease
        join {SCORINGS} as scoring on {same("scoring", "disease", SCORING_KEY)}
        where only_if is null or {is_met}"""


def _hccs() -> str:
    prefix = _by_family(lambda family: literal(family.hcc_prefix))
    return f"""
        select {listed(SCORING_KEY)}, {prefix} || {as_text("hcc")} as risk_factor_code,
            cast(null as varchar) as only_if, months
        from {HCCS}"""


def _interactions() -> str:
    first, second = (f"bit_or(case when side = {side} then months else 0 end)" for side in (1, 2))
    return f"""
        select {listed(SCORING_KEY, "held")}, risk_factor_code, only_if,
            {both(first, second)} as months
        from {HCCS} as held
        join code_sets.cms_hcc_interaction as sides
            on {same("sides", "held", ("model_version", "hcc"))}
        group by {listed(SCORING_KEY, "held")}, risk_factor_code, only_if
        having {both(first, second)} <> 0"""


def _counts() -> str:
    variables = inline_table(
        ("hcc_count", "risk_factor_code"),
        [(n, f"D{n}P" if n == _MOST_COUNTED else f"D{n}") for n in range(1, _MOST_COUNTED + 1)],
    )
    counts = ", ".join(
        f"least(cast(sum({flag(has('months', bit(month)))}) as integer), {_MOST_COUNTED})"
        f" as count_{month}"
        for month in MONTHS
    )
    months = " + ".join(
        f"case when count_{month} = hcc_count then {bit(month)} else 0 end" for month in MONTHS
    )
    return f"""
        select {listed(SCORING_KEY)}, risk_factor_code, cast(null as varchar) as only_if,
            {months} as months
        from (
            select {listed(SCORING_KEY)}, count(*) as ever_held, {counts} from {HCCS}
            where model_version in {literals(PART_C)}
            group by {listed(SCORING_KEY)}
        ) as counted
        join ({variables}) as variables on hcc_count <= ever_held"""
