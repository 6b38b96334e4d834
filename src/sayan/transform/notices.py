"""Things in a finished build that its user should know about, counted per source."""

from collections.abc import Iterable, Iterator

from sayan.contract import Domain
from sayan.sql.expressions import union_all
from sayan.sql.model import Model
from sayan.sql.quoting import literal
from sayan.transform.claims import attribution
from sayan.transform.claims.enrollment import SPANS, member_months
from sayan.transform.context import Context

NOTICES = "sayan_store.notice"

_AMBIGUOUS_SPANS = f"""(
    select * from {SPANS} where coverage_key in (
        select coverage_key from work.coverage
        qualify count(*) over (
            partition by concat_ws('-', person_id, member_id, payer, plan, data_source)
        ) > 1
    )
)"""
_CLAIMS = {
    "claims have lines of more than one person, and each person's lines were grouped apart": """
        select data_source from work.claim_line where member_key is not null
        group by data_source, claim_id having min(member_key) <> max(member_key)""",
    "claims of stays have no end date, and were taken to end on their latest service date": """
        select members.data_source
        from work.stay_anchor as claim
        join work.member as members on members.member_key = claim.member_key
        where claim.has_no_end and claim.end_date is not null
        group by members.data_source, claim.member_key, claim.claim_id""",
    "medical lines have a placeholder date, such as 9999-12-31, which encounters ignore": """
        select data_source from work.claim_line
        where member_key is not null and has_placeholder_date""",
    "member months share a member_month_id with another, because of hyphens in their parts;"
    " join on person, member, month, payer, plan and source instead": f"""
        select data_source from ({member_months(_AMBIGUOUS_SPANS)}) as months
        qualify count(*) over (partition by member_month_id) > 1""",
    "claim lines can never be enrolled, because their member_id, payer or plan is null": union_all(
        f"select data_source from {table} where member_id is null or payer is null or plan is null"
        for table in ("core.medical_claim", "core.pharmacy_claim")
    ),
}
_CLAIMS_WITHOUT_SET = {
    "provider": (
        "No provider table: acute inpatient admissions are overcounted, because psychiatric,"
        " rehabilitation, substance use and long-term stays count as acute unless their revenue"
        " codes say otherwise. NPIs are kept unverified, and claims give no locations or"
        " practitioners. `sayan terminology download provider` gets the table."
    ),
    "ccs_services_procedures": "No CCS table: service categories use Sayan's HCPCS ranges.",
}


def counted_notices() -> Model:
    counts = union_all(
        f"select data_source, {literal(text)} as notice, count(*) as found"
        f" from ({query}) as cases group by data_source"
        for text, query in _CLAIMS.items()
    )
    return Model(NOTICES, "a source and a notice", counts)


def worded(counted: Iterable[tuple[str | None, str, int]], context: Context) -> Iterator[str]:
    """The notices to show after a build.

    `counted` has the rows of `NOTICES`.
    """
    if Domain.CLAIMS in context.domains:
        for source, text, count in counted:
            yield f"Source {source!r}: {count:,} {text}."
        for name, text in _CLAIMS_WITHOUT_SET.items():
            if not context.terminology[name].present:
                yield text
    if absent := [
        subject
        for subject in ("condition", "procedure")
        if not context.terminology[f"tuva_{subject}_grouper_code_map"].present
    ]:
        yield f"No {' or '.join(absent)} grouper: families and names are not computed."
    if Domain.PROVIDER_ATTRIBUTION in context.domains and not attribution.is_computed(context):
        yield attribution.why_not_computed(context)
