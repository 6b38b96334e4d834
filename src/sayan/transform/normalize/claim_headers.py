"""Header values, settled once per medical claim from what its lines say."""

from collections.abc import Iterator

from sayan.sql.expressions import any_of, clean, listed, same, union_all
from sayan.sql.model import Model, view
from sayan.terminology.states import is_unverified
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import BILL_TYPE, HEADER_CODES, join_label, lookup_date
from sayan.transform.normalize.rows import CLAIM, procedure_slots, promoted

LINES = promoted("medical_claim")


def models(context: Context) -> Iterator[Model]:
    yield _ballots(context)
    yield _winning_codes(context)
    yield _facilities()
    yield _headers()
    yield _header_procedures()


def _ballots(context: Context) -> Model:
    said = listed(
        [*CLAIM, *(f"{code.name}_code" for code in HEADER_CODES), "drg_code_type", "facility_npi"]
    )
    return Model(
        "work.header_ballot",
        "a claim's institutional lines that agree on every header code",
        f"""
        select {said}, count(*) as lines, min(claim_line_number) as first_line,
            max({lookup_date("line")}) as lookup_date
        from {LINES} as line
        where claim_type = 'institutional'
        group by {said}""",
    )


def _winning_codes(context: Context) -> Model:
    votes = union_all(
        f"""
        select {listed(CLAIM, "ballot")}, '{code.name}' as field,
            {code.set_on("ballot")} as code_set, {code.key_on("ballot")} as code, ballot.lines
        from work.header_ballot as ballot
        {join_label("label", code.set_on("ballot"), code.key_on("ballot"))}
        where label.code is not null
            or {code.unverified_on(context, "ballot", "ballot.lookup_date")}"""
        for code in HEADER_CODES
    )
    winners = ", ".join(
        f"max(case when field = '{code.name}' then code end) as {code.name}_code"
        for code in HEADER_CODES
    )
    contest = f"{listed(CLAIM)}, field"
    return view(
        "work.header_code",
        "a claim with a valid header code",
        f"""
        with tally as (
            select {contest}, code_set, code, sum(lines) as lines
            from ({votes}) as votes
            group by {contest}, code_set, code
        ),
        leaders as (
            select {contest}, code_set, code
            from tally
            qualify lines = max(lines) over (partition by {contest})
        ),
        -- A tie has no winner, except that the lowest bill type takes it.
        winners as (
            select {contest}, min(code_set) as code_set, min(code) as code
            from leaders
            group by {contest}
            having count(*) = 1 or field = '{BILL_TYPE.name}'
        )
        select {listed(CLAIM)}, {winners},
            max(case when field = 'drg' then code_set end) as drg_code_set
        from winners
        group by {listed(CLAIM)}""",
    )


def _facilities() -> Model:
    return view(
        "work.header_facility",
        "a claim with an organization's NPI on an institutional line",
        f"""
        select {listed(CLAIM, "ballot")}, ballot.facility_npi
        from work.header_ballot as ballot
        join intermediate.claim_npi as npi on npi.npi = ballot.facility_npi
        where npi.entity_type_description = 'Organization'
            or {is_unverified("npi", "ballot.lookup_date")}
        qualify row_number() over (
            partition by {listed(CLAIM, "ballot")} order by ballot.first_line, ballot.facility_npi
        ) = 1""",
    )


def _headers() -> Model:
    classified = "claim_type in ('institutional', 'professional')"
    institutional = "claim_type = 'institutional'"
    lines_differ = any_of(
        f"count({day}) not in (0, count(*)) or min({day}) <> max({day})"
        for day in ("claim_start_date", "claim_end_date")
    )
    codes = listed((f"{code.name}_code" for code in HEADER_CODES), "codes")
    return Model(
        "intermediate.medical_claim_header",
        "a medical claim, unless it is wholly professional and its lines agree on its dates",
        f"""
        with dates as (
            select {listed(CLAIM)},
                min(case when {classified} then claim_start_date end) as claim_start_date,
                max(case when {classified} then claim_end_date end) as claim_end_date,
                min(case when {institutional} then admission_date end) as admission_date,
                max(case when {institutional} then discharge_date end) as discharge_date
            from {LINES}
            group by {listed(CLAIM)}
            having count(case when claim_type = 'professional' then 1 end) < count(*)
                or {lines_differ}
        )
        select dates.*, {codes}, codes.drg_code_set, facility.facility_npi
        from dates
        left join work.header_code as codes on {same("codes", "dates", CLAIM)}
        left join work.header_facility as facility on {same("facility", "dates", CLAIM)}""",
    )


def _header_procedures() -> Model:
    entries = procedure_slots(LINES, listed(CLAIM), "claim_type = 'institutional'")
    slot = f"{listed(CLAIM)}, code_position"
    return Model(
        "intermediate.medical_claim_header_procedure",
        "a claim and a position that has a procedure code or date",
        f"""
        with tally as (
            select {slot}, procedure_date, max({clean("code")}) as code,
                count(procedure_date) as lines
            from ({entries}) as entries
            group by {slot}, procedure_date
        ),
        ranked as (select *, lines = max(lines) over (partition by {slot}) as leads from tally)
        select {slot}, max(code) as code,
            case when count(case when leads then 1 end) = 1
                then max(case when leads then procedure_date end)
            end as procedure_date
        from ranked
        group by {slot}""",
    )
