"""The figures on how ill the members are."""

from sayan.sql.expressions import listed
from sayan.sql.quoting import identifier
from sayan.tools.report.chart_data import Unit
from sayan.tools.report.population.figures import Row, Table, Topic, hidden_row, ratio
from sayan.tools.report.population.scope import NO_CLAIMS, YEAR, Scope, worded
from sayan.tools.report.population.suppression import is_small, suppressed

_FLAGS = "chronic_conditions.cms_chronic_conditions_wide"
_NOT_FLAGS = ("person_id", "data_source", "tuva_last_run")
_CONDITIONS_SHOWN, _CONDITIONS_WEIGHED = 10, 14
_PAYMENT_YEARS = 3
_ABBREVIATIONS = {"adhd", "aids", "hiv", "oud", "ptsd", "pvd"}


def _risk_scores(scope: Scope) -> Table | str:
    """Without counts: the scored members could be a few short of all members."""
    last_months: dict[int, Row] = {}
    columns = {"Average score": Unit.SCORE}
    for year, through, people, scores, total in scope.engine.rows(f"""
        select payment_year, collection_end_date, count(distinct person_id), count(*),
            sum(payment_risk_score)
        from cms_hcc.patient_risk_scores_monthly
        where {scope.own} and payment_risk_score is not null group by 1, 2 order by 1, 2"""):
        label = f"{year}, on diagnoses through {through:%Y-%m}"
        last_months[year] = (
            hidden_row(label, columns) if is_small(people) else Row(label, [float(total) / scores])
        )
    if not last_months:
        return "No member of this source was scored. The models are for Medicare."
    return Table(
        period="Members of Medicare plans, without those who have ESRD",
        axis="Payment year",
        columns=columns,
        rows=list(last_months.values())[-_PAYMENT_YEARS:],
        bars="Average score",
    )


def _gaps(scope: Scope) -> Table | str:
    counts = (
        f"count(case when {test} then 1 end), count(distinct case when {test} then person_id end)"
        for test in ("gap_status = 'open'", "gap_status <> 'open'")
    )
    columns = {"Open": Unit.COUNT, "Closed": Unit.COUNT, "Share closed": Unit.RATE}
    rows = [
        hidden_row(str(year), columns)
        if suppressed([people_open, people_closed])
        else Row(str(year), [still_open, closed, ratio(closed, still_open + closed)])
        for year, still_open, people_open, closed, people_closed in scope.engine.rows(f"""
            select payment_year, {listed(counts)} from hcc_recapture.gap_status
            where {scope.own} and gap_status <> 'new' group by 1 order by 1""")
    ]
    if not rows:
        return "This needs Medicare members with a chronic condition, scored two years running."
    return Table(
        period="A year that blends two models counts a condition under each",
        axis="Payment year",
        columns=columns,
        rows=rows[-_PAYMENT_YEARS:],
        bars="Share closed",
    )


def _conditions(scope: Scope) -> Table | str:
    if not (months := (scope.complete or scope.months)[-YEAR:]):
        return NO_CLAIMS
    flags = f"""(
        select * from {_FLAGS} where {scope.own}
            and person_id in (select person_id from ({scope.enrolled(months)}) as enrolled)
        ) as flags"""
    names = [n for n in scope.engine.columns(f"select * from {_FLAGS}") if n not in _NOT_FLAGS]
    sums = (f"coalesce(sum({identifier(name)}), 0)" for name in names)
    ((members, *found),) = scope.engine.rows(f"select {listed(['count(*)', *sums])} from {flags}")
    counts = {
        name: int(count)
        for name, count in zip(names, found, strict=True)
        if count and not suppressed([count, members - count])
    }
    common = sorted(counts, key=lambda name: (-counts[name], name))[:_CONDITIONS_WEIGHED]
    if not common:
        return "No condition is common enough to be shown."
    mixes = scope.engine.rows(f"select distinct {listed(map(identifier, common))} from {flags}")

    def is_nearly(place: int, wider: int) -> bool:
        """Whether it lies within a wider condition, which has only a few people more."""
        more = counts[common[wider]] - counts[common[place]]
        return is_small(more) and all(mix[wider] for mix in mixes if mix[place])

    shown = [name for n, name in enumerate(common) if not any(is_nearly(n, m) for m in range(n))]
    return Table(
        period=f"Members in {worded(months)}",
        axis="Condition",
        columns={"Members": Unit.COUNT, "Share": Unit.RATE},
        rows=[
            Row(_in_words(name), [counts[name], counts[name] / members])
            for name in shown[:_CONDITIONS_SHOWN]
        ],
        bars="Share",
    )


def _in_words(column: str) -> str:
    words = " ".join(w.upper() if w in _ABBREVIATIONS else w for w in column.split("_"))
    return words[:1].upper() + words[1:]


RISK_SCORES = Topic(
    title="Risk scores",
    meaning="The average CMS-HCC score on which Medicare pays. A member with a score of 1.2 brings"
    " about a fifth more than one with 1. A score rises as its year's diagnoses come in.",
    reads=["cms_hcc.patient_risk_scores_monthly"],
    measure=_risk_scores,
)
GAPS = Topic(
    title="Open gaps in risk coding",
    meaning="Chronic conditions that counted towards a member's score the year before. A gap is"
    " open until the condition, or a related one, is on a claim again. The latest year's"
    " gaps close as its claims come in.",
    reads=["hcc_recapture.gap_status"],
    measure=_gaps,
)
CONDITIONS = Topic(
    title="Common conditions",
    meaning="The members whose claims have ever met CMS's rule for a chronic condition. A member"
    " can have several. A condition that would give away a small group is not listed.",
    reads=[_FLAGS, "core.member_month"],
    measure=_conditions,
)
