"""Queries for what each stage of Core holds of an input table, and for what it leaves out."""

from collections.abc import Iterable, Iterator

from sayan.contract import CLAIM_TABLES, INPUT_TABLES, Domain
from sayan.contract.measures import MONTH_KEY
from sayan.sql.expressions import inline_rows, listed, month_of, same, same_or_null, union_all
from sayan.sql.model import ROW, Model
from sayan.sql.months import covers, merged_runs
from sayan.sql.quoting import literal, typed_table
from sayan.sql.run_date import Cutoff
from sayan.transform import marts
from sayan.transform.claims.enrollment import SPANS
from sayan.transform.claims.lines import LEFT_OUT_OF_CORE
from sayan.transform.context import Context
from sayan.transform.marts.finance import FINANCE
from sayan.transform.marts.finance.pmpm import PMPM
from sayan.transform.normalize.rows import promoted

GRAIN = "a source, table and stage, in total (reason is null) or for one reason of loss"
# Apart, so that a patient's age, which changes daily, does not have the claims counted again.
_OF_CLAIMS, _OF_OTHERS = TABLES = "sayan_store.claim_flow", "sayan_store.other_flow"

_PERSON = ("person_id", "data_source")
_PERSON_RUNS = "work.person_run"
_COLUMNS = """data_source, input_table_name, stage, reason, row_count bigint,
    paid_amount decimal(28,6)"""


def models(context: Context) -> Iterator[Model]:
    of_claims = []
    if Domain.CLAIMS in context.domains:
        runs = merged_runs(f"select * from {SPANS}", _PERSON)
        yield Model(_PERSON_RUNS, "a run of months in which a person has any coverage", runs)
        of_claims = [*_medical(), *_pharmacy(), _paid_in_cost()]
    if reach_pmpm(context):
        of_claims += map(_pmpm, ("medical", "pharmacy"))
    yield Model(_OF_CLAIMS, GRAIN, summed(of_claims))
    yield Model(_OF_OTHERS, GRAIN, summed(_others(context)))


def reach_pmpm(context: Context) -> bool:
    return FINANCE in marts.built(context)


def summed(entries: Iterable[str]) -> str:
    return f"""
        select data_source, input_table_name, stage, reason,
            cast(sum(row_count) as bigint) as row_count,
            cast(coalesce(sum(paid_amount), 0) as decimal(28,6)) as paid_amount
        from ({union_all([typed_table(_COLUMNS, []), *entries])}) as entries
        group by data_source, input_table_name, stage, reason"""


def _others(context: Context) -> Iterator[str]:
    for table in context.extensions:
        if table in CLAIM_TABLES:
            continue
        paid = "line.paid_amount" if "paid_amount" in INPUT_TABLES[table].types else "0"
        yield _entries(table, "promoted", f"{promoted(table)} as line", paid=paid)
        if table == "patient":
            yield from _patients(context)
        elif table == "provider_attribution":
            yield from _attribution()
        else:
            yield _entries(table, "core", _own_rows(table), paid=paid)


def _own_rows(table: str) -> str:
    """The rows of a Core table that come from its own input table, and not from claims."""
    rows = f"core.{table} as line"
    if table == "encounter":
        return f"{rows} where line.encounter_source_type = 'clinical'"
    if table == "medication":
        return f"{rows} where line.source_type = 'clinical'"
    if table in ("condition", "procedure", "location", "practitioner"):
        key = (f"{table}_id", "data_source")
        return f"""{rows}
            join (select distinct {listed(key)} from normalized_layer.normalized__{table}) as own
                on {same_or_null("own", "line", key)}"""
    return rows


def _patients(context: Context) -> Iterator[str]:
    enrolled = promoted("eligibility") if Domain.CLAIMS in context.domains else "core.patient"
    persons = f"""(
        select distinct {listed(_PERSON)} from {enrolled}
        where {literal(Domain.CLAIMS in context.domains)}
    )"""
    displaced = f"join {persons} as enrolled on {same('enrolled', 'line', _PERSON)}"
    own = f"""{promoted("patient")} as line left {displaced} where enrolled.person_id is null"""
    yield _entries(
        table="patient",
        stage="core",
        source=f"{promoted('patient')} as line {displaced}",
        reason=literal("the person's row comes from eligibility"),
        paid="0",
    )
    others = f"""(
        select line.data_source, count(*) - 1 as others from {own}
            and line.person_id is not null and line.data_source is not null
        group by {listed(_PERSON, "line")} having count(*) > 1
    ) as line"""
    yield _entries(
        table="patient",
        stage="core",
        source=others,
        reason=literal("a later record of the same person was chosen"),
        rows="line.others",
        paid="0",
    )
    # A row with a null key part can come from either domain, so it is counted at its origin.
    keyed = "line.person_id is not null and line.data_source is not null"
    chosen = f"core.patient as line left {displaced} where enrolled.person_id is null and {keyed}"
    yield _entries("patient", "core", chosen, paid="0")
    yield _entries("patient", "core", f"{own} and not ({keyed})", paid="0")


def _attribution() -> Iterator[str]:
    table = "provider_attribution"
    months = f"""(
        select line.data_source, count(*) as copies, count(covered.year_month) > 0 as enrolled
        from {promoted(table)} as line
        left join core.member_month as covered on {same("covered", "line", MONTH_KEY)}
        group by {listed(MONTH_KEY, "line")}
    ) as line"""
    yield _entries(table, "core", f"{months} where enrolled", paid="0")
    for condition, rows, reason in (
        ("enrolled and copies > 1", "copies - 1", "another row has the same member month"),
        ("not enrolled", "copies", "there is no such member month"),
    ):
        source = f"{months} where {condition}"
        yield _entries(table, "core", source, reason=literal(reason), rows=rows, paid="0")


def _entries(
    table: str,
    stage: str,
    source: str,
    *,
    reason: str = "cast(null as varchar)",
    rows: str = "1",
    paid: str = "line.paid_amount",
) -> str:
    return f"""
        select data_source, '{table}' as input_table_name, '{stage}' as stage, reason,
            sum(row_count) as row_count, sum(paid_amount) as paid_amount
        from (
            select line.data_source, {reason} as reason, {rows} as row_count, {paid} as paid_amount
            from {source}
        ) as lines
        group by data_source, reason"""


def _first_of(reasons: dict[str, str]) -> str:
    cases = " ".join(f"when {test} then {literal(reason)}" for reason, test in reasons.items())
    return f"case {cases} end"


def _medical() -> Iterator[str]:
    table = "medical_claim"
    yield _entries(table, "promoted", f"{promoted(table)} as line")
    yield _entries(table, "core", "core.medical_claim as line")
    left_out = "work.claim_line as line where line.member_key is null"
    yield _entries(table, "core", left_out, reason=_first_of(LEFT_OUT_OF_CORE))
    claims_encounters = "core.encounter as line where line.encounter_source_type = 'claim'"
    yield _entries(table, "encounter", claims_encounters, rows="0")
    placed = "core.medical_claim as line where line.encounter_id is not null"
    yield _entries(table, "encounter", placed, paid="0")
    day = "coalesce(claim_start_date, claim_end_date, claim_line_start_date, admission_date)"
    yield from _cost(table, "work.claim_line", "medical", day)


def _pharmacy() -> Iterator[str]:
    table = "pharmacy_claim"
    yield _entries(table, "promoted", f"{promoted(table)} as line")
    yield _entries(table, "core", "core.pharmacy_claim as line")
    day = "coalesce(dispensing_date, paid_date)"
    yield from _cost(table, promoted(table), "pharmacy", day)


def _pmpm(kind: str) -> str:
    cells = f"{PMPM.name} as line where line.claim_kind = '{kind}' and line.claim_line_count > 0"
    return _entries(f"{kind}_claim", "pmpm", cells, rows="line.claim_line_count")


def _paid_in_cost() -> str:
    """Both claims tables at once, since `core.cost` may be a view that takes a while."""
    tables = inline_rows("kinds", ["input_table_name"], [["medical_claim"], ["pharmacy_claim"]])
    return f"""
        select data_source, input_table_name, 'cost', cast(null as varchar), 0,
            case input_table_name when 'medical_claim' then medical else pharmacy end
        from (
            select data_source, sum(medical_paid) as medical, sum(pharmacy_paid) as pharmacy
            from core.cost group by data_source
        ) as totals
        cross join {tables}"""


def _cost(table: str, lines: str, kind: str, day: str) -> Iterator[str]:
    enrolled = (
        f"{lines} as line join work.{kind}_enrollment as enrollment"
        f" on enrollment.{ROW} = line.{ROW}"
    )
    costed = f"work.{kind}_enrollment as line where line.cost_month is not null"
    yield _entries(table, "cost", costed, paid="0")

    reasons = {
        "the line has no date": f"{day} is null",
        "person_id, member_id, payer, plan or data_source is null": """line.person_id is null
            or line.member_id is null or line.payer is null or line.plan is null
            or line.data_source is null""",
        "the line is dated after the run date": f"{day} > {Cutoff(table)}",
        "the person is not in eligibility": "known.person_id is null",
        "the person was enrolled that month under another plan, payer or member id": (
            "other.person_id is not null"
        ),
        "the person was not enrolled that month": "true",
    }
    outside = f"""(
        select line.*, {month_of(day)} as month_number
        from {enrolled} where enrollment.cost_month is null
    )"""
    source = f"""{outside} as line
        left join (select distinct person_id, data_source from {promoted("eligibility")}) as known
            on {same("known", "line", _PERSON)}
        left join {_PERSON_RUNS} as other
            on {same("other", "line", _PERSON)} and {covers("other", "line.month_number")}"""
    yield _entries(table, "cost", source, reason=_first_of(reasons))
