"""Every query keeps to the constructs that DuckDB, PostgreSQL and Spark read alike.

Many others translate without complaint and then give another value, so this is an allow-list.
Before adding to it, check the construct on all three engines.
"""

import pytest
import sqlglot
from sqlglot import exp

from sayan.engines import Engine
from sayan.sql.model import Scope, is_temporary
from sayan.transform.marts import BUILT_IN, MART_OF_TABLE
from tests.support.code_sets import USUAL_SETS
from tests.support.mart_lists import MART_LISTS

ALLOWED = set(
    """
    Select From Where Group Having Qualify Order Ordered Limit Join With CTE Subquery Union Distinct
    Table TableAlias Values Tuple Column Identifier Alias Star Paren Var Unnest GenerateSeries
    Literal Null Boolean Cast DataType DataTypeParam Case If Coalesce Nullif Greatest Least
    And Or Not EQ NEQ GT GTE LT LTE Is In Between NullSafeEQ NullSafeNEQ
    Add Sub Mul Div IntDiv Mod Neg Abs Floor Round BitwiseAnd BitwiseOr
    Count Sum Min Max BitwiseOrAgg Window WindowSpec RowNumber Rank DenseRank
    DPipe ConcatWs Length Lower Upper Trim Pad Substring SplitPart Replace Translate MD5
    RegexpLike RegexpReplace Extract DateDiff AtTimeZone Like
    """.split()  # noqa: SIM905
)


def unsafe_constructs(query):
    tree = sqlglot.parse_one(query, read="duckdb")
    found = set()
    for node in tree.walk():
        if isinstance(node, exp.Anonymous) and node.name == "hash":
            continue
        if type(node).__name__ not in ALLOWED:
            found.add(type(node).__name__)
        elif reason := misuse(node):
            found.add(reason)
    return found


def is_guarded_division_of_doubles(node):
    operands = node.left, node.right.this
    return isinstance(node.right, exp.Nullif) and all(
        isinstance(each, exp.Cast) and each.to.is_type("double") for each in operands
    )


def misuse(node):
    match node:
        case exp.Div() if not is_guarded_division_of_doubles(node):
            return "a division that is not `sayan.sql.arithmetic.quotient`"
        case exp.Trim() if not node.expression:
            return "trim without its characters"
        case exp.DateDiff() if node.unit.name.lower() != "day":
            return "a difference in months or years"
        case exp.RegexpLike() if not node.expression.name.startswith("^"):
            return "an unanchored pattern"
        case exp.RegexpReplace() if node.text("modifiers") != "g":
            return "a replacement that is not global"
        case exp.Window() if node.this.find(exp.Distinct):
            return "a windowed distinct count"
        case exp.Group() if node.args.get("all"):
            return "group by all"
        case exp.Star() if any(node.args.values()):
            return "a star with exceptions"
        case exp.In() if node.args.get("query") and isinstance(node.parent, exp.Not | exp.If):
            return "a subquery under not or case"
    return None


@pytest.fixture(scope="module")
def models(build):
    seen = []
    create = Engine.create
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Engine, "create", lambda *call: (seen.append(call[1]), create(*call)))
        checks = {"data_quality_enabled": True, "enable_data_quality_failure_keys": True}
        tables = {"medical_claim": [], "patient": [], "provider_attribution": []}
        build(**tables, code_sets={**USUAL_SETS, **OTHER_SETS}, vars=checks, marts="all")
    return seen


OTHER_SETS = {
    **MART_LISTS,
    "ccs_services_procedures": [{"hcpcs_code": "G0101", "ccs_category": "227"}],
    "primary_care_hcpcs_codes": [{"hcpcs_code": "G0101"}],
    "provider_specialty_assignment_codes": [{"specialty_code": "08"}],
    "medicare_provider_and_supplier_taxonomy_crosswalk": [{"medicare_specialty_code": "08"}],
}


@pytest.mark.only_on("duckdb")
def test_every_model_keeps_to_safe_constructs(models):
    assert len(models) > 50
    assert {m.name: found for m in models if (found := unsafe_constructs(m.query))} == {}


@pytest.mark.only_on("duckdb")
def test_every_mart_is_among_the_models(models):
    """One that needs a code set must find it in the bundle, or in `OTHER_SETS`."""
    seen = {MART_OF_TABLE[model.name].name for model in models if model.name in MART_OF_TABLE}
    assert seen == BUILT_IN.keys()


@pytest.mark.only_on("duckdb")
def test_no_published_view_reads_what_lasts_only_for_the_run(models):
    views = [model for model in models if not model.stored and not is_temporary(model.name)]
    assert views
    assert [(m.name, read) for m in views for read in m.reads if is_temporary(read)] == []


@pytest.mark.only_on("duckdb")
def test_no_published_view_has_a_with_clause_in_a_subquery(models):
    """DuckDB 1.4.0 and 1.4.1 lose such a clause when a later version has stored the view."""

    def has_inner_with(model):
        tree = sqlglot.parse_one(model.query, read="duckdb")
        return any(clause.parent is not tree for clause in tree.find_all(exp.With))

    views = [m for m in models if (m.may_be_view or not m.stored) and not is_temporary(m.name)]
    assert views
    assert [model.name for model in views if has_inner_with(model)] == []


@pytest.mark.only_on("duckdb")
def test_narrowing_the_wide_views_takes_no_column_from_a_table(build, monkeypatch):
    """It would from one whose query gives a wide view's columns as `*`."""

    def columns():
        tables = {"medical_claim": [], "patient": [], "provider_attribution": []}
        built = build(**tables, vars={"data_quality_enabled": True})
        return built.query("""
            select table_schema, table_name, column_name from information_schema.columns
            order by table_schema, table_name, ordinal_position""")

    narrowed = columns()
    monkeypatch.setattr("sayan.engines.duckdb._OwnDialect.narrows_views", False)
    assert len(narrowed) > 1000
    assert narrowed == columns()


@pytest.mark.parametrize(
    "query",
    [
        "select try_cast(a as date) from t",
        "select arg_max(a, b) from t",
        "select a / b from t",
        "select a / nullif(b, 0) from t",
        "select cast(a as double) / cast(b as double) from t",
        "select trim(a) from t",
        "select date_diff('month', a, b) from t",
        "select regexp_matches(a, 'x') from t",
        "select count(distinct a) over (partition by b) from t",
        "select a, count(*) from t group by all",
        "select first_value(a ignore nulls) over (order by b) from t",
        "select case when a not in (select b from u) then 1 end from t",
        "select * from t unpivot (v for n in (a, b))",
    ],
)
def test_an_unsafe_construct_is_refused(query):
    assert unsafe_constructs(query)


@pytest.mark.only_on("duckdb")
def test_a_shared_table_reads_neither_the_input_nor_what_lasts_only_for_some_sources(models):
    allowed = {m.name for m in models if m.stored and not is_temporary(m.name)}
    allowed |= {m.name for m in models if all(r.startswith("code_sets.") for r in m.reads)}
    shared = [model for model in models if model.scope is Scope.SHARED]
    others = [(m.name, read) for m in shared for read in m.reads if read not in allowed]
    assert shared
    assert [pair for pair in others if not pair[1].startswith("code_sets.")] == []
