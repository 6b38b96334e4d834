"""What the service category rules read about a line: its codes' classes, and its claim's kind."""

from collections.abc import Iterator

from sayan.sql.expressions import any_of, flag, listed, matches, same, year_of
from sayan.sql.model import ROW, Model, view
from sayan.sql.quoting import literals
from sayan.terminology.ranges import pattern_of, range_rows
from sayan.terminology.states import unverified
from sayan.transform.claims.categories.rules import INPATIENT_BILLS
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import DRG_SETS, LOOKUP_DATE
from sayan.transform.normalize.rows import CLAIM

# A facility that cannot be looked up is given a taxonomy from its claim's revenue codes:
# by a code that settles it alone, or else by having only one kind of room.
_TAXONOMY_BY_CODE = {"1002": "101YA0400X", "0024": "283X00000X"}
_TAXONOMY_BY_ROOMS = {
    "283Q00000X": ("0114", "0124", "0134", "0144", "0154", "0204"),
    "283X00000X": ("0118", "0128", "0138", "0148", "0158"),
    "101YA0400X": ("0116", "0126", "0136", "0146", "0156"),
}
_ROOM_AND_BOARD = "line.revenue_center_code between '0100' and '0219'"

_SERVICE_DAY = ("hcpcs_code", "start_date")
_JOIN_DRG = """
    left join code_sets.ms_drg as ms_drg
        on line.drg_code_type = 'ms-drg' and ms_drg.ms_drg_code = line.drg_code
    left join code_sets.apr_drg as apr_drg
        on line.drg_code_type = 'apr-drg' and apr_drg.apr_drg_code = line.drg_code"""


def models(context: Context) -> Iterator[Model]:
    yield _services(context)
    yield _institutional_claims(context)
    yield _attributes(context)
    if context.terminology["ccs_services_procedures"].present:
        yield _ccs_periods()


def _services(context: Context) -> Model:
    def from_ranges(kind: str) -> str:
        return f"""(
            select used.hcpcs_code, ranges.stands_for
            from used
            join ranges on ranges.pattern = {pattern_of("used.hcpcs_code")}
                and used.hcpcs_code between ranges.first_code and ranges.last_code
            where ranges.kind = '{kind}'
            qualify row_number() over (
                partition by used.hcpcs_code order by ranges.width, ranges.stands_for
            ) = 1
        )"""

    imaging = (
        "(select hcpcs_code, modality as stands_for from code_sets.nitos)"
        if context.terminology["nitos"].present
        else from_ranges("imaging")
    )
    return Model(
        "work.service",
        "a HCPCS code in use",
        f"""
        with used as (select distinct hcpcs_code from work.claim_line),
        ranges as ({range_rows()})
        select used.hcpcs_code, {matches("used.hcpcs_code", "[0-9]+")} as is_digits,
            imaging.stands_for as modality, cast(services.stands_for as integer) as ccs_by_range
        from used
        left join {imaging} as imaging on imaging.hcpcs_code = used.hcpcs_code
        left join {from_ranges("service")} as services on services.hcpcs_code = used.hcpcs_code""",
    )


def _ccs_periods() -> Model:
    return Model(
        "work.ccs_day",
        "a HCPCS code and a service date on which it has a CCS category",
        f"""
        with used as (select distinct hcpcs_code, start_date from work.claim_line),
        newest as (
            select max(release_year) as release_year from code_sets.ccs_services_procedures
        )
        select used.hcpcs_code, used.start_date, ccs.ccs_category,
            case when {matches("ccs.ccs_category", "[0-9]{1,9}")}
                then cast(ccs.ccs_category as integer)
            end as ccs_number
        from used
        join code_sets.ccs_services_procedures as ccs on ccs.hcpcs_code = used.hcpcs_code
        cross join newest
        where used.start_date between ccs.start_valid_date and ccs.end_valid_date
            or ({year_of("used.start_date")} > newest.release_year
                and ccs.release_year = newest.release_year)
        qualify row_number() over (
            partition by used.hcpcs_code, used.start_date
            order by ccs.release_year desc, ccs.ccs_category
        ) = 1""",
    )


def _institutional_claims(context: Context) -> Model:
    has_drg = any_of(
        f"{name}.{name}_code is not null or (line.drg_code_type = '{kind}'"
        f" and {unverified(context.terminology[name], 'line.drg_code', f'line.{LOOKUP_DATE}')})"
        for kind, name in DRG_SETS.items()
    )
    inpatient_bill = f"substring(line.bill_type_code, 1, 2) in {INPATIENT_BILLS}"

    def lines_with(codes: tuple[str, ...]) -> str:
        return f"sum({flag(f'line.revenue_center_code in {literals(codes)}')})"

    by_code = " ".join(
        f"when {lines_with((code,))} > 0 then '{taxonomy}'"
        for code, taxonomy in _TAXONOMY_BY_CODE.items()
    )
    by_rooms = " ".join(
        f"when {lines_with(rooms)} = nullif(sum({flag(_ROOM_AND_BOARD)}), 0) then '{taxonomy}'"
        for taxonomy, rooms in _TAXONOMY_BY_ROOMS.items()
    )
    return Model(
        "work.institutional_claim",
        "a claim with an institutional line",
        f"""
        select {listed(CLAIM, "line")},
            max({flag(f"{has_drg} or {inpatient_bill}")}) = 1 as inpatient,
            case {by_code} {by_rooms} end as taxonomy_by_revenue
        from work.claim_line as line
        {_JOIN_DRG}
        where line.claim_type = 'institutional'
        group by {listed(CLAIM, "line")}""",
    )


def _attributes(context: Context) -> Model:
    if context.terminology["ccs_services_procedures"].present:
        ccs, listed_ccs = "ccs.ccs_number", "ccs.ccs_category"
        join_ccs = f"left join work.ccs_day as ccs on {same('ccs', 'line', _SERVICE_DAY)}"
    else:
        # The table gives an undated line no category, so neither do the ranges.
        ccs = "case when line.start_date is not null then service.ccs_by_range end"
        listed_ccs, join_ccs = "cast(null as varchar)", ""
    return view(
        "work.line_attribute",
        "a medical claim line",
        f"""
        select line.{ROW}, line.member_key, {listed(CLAIM, "line")}, line.claim_line_number,
            line.claim_type, line.start_date, line.end_date,
            line.hcpcs_code as hcpcs, service.is_digits as hcpcs_is_digits, service.modality,
            {ccs} as ccs, {listed_ccs} as ccs_category,
            line.place_of_service_code as pos,
            line.revenue_center_code as rev, substring(line.revenue_center_code, 1, 3) as rev3,
            substring(line.bill_type_code, 1, 2) as bill2,
            line.drg_code as drg, ms_drg.mdc_code as mdc,
            upper(coalesce(ms_drg.medical_surgical, apr_drg.medical_surgical)) as medical_surgical,
            claim.inpatient, not claim.inpatient as outpatient,
            case when facility.listed then facility.primary_taxonomy_code
                when line.facility_npi is not null then claim.taxonomy_by_revenue
            end as taxonomy,
            facility.primary_specialty_description as facility_specialty,
            rendering.primary_specialty_description as rendering_specialty
        from work.claim_line as line
        left join work.service as service on service.hcpcs_code = line.hcpcs_code
        {join_ccs}
        left join work.institutional_claim as claim on {same("claim", "line", CLAIM)}
        left join intermediate.claim_npi as facility on facility.npi = line.facility_npi
        left join intermediate.claim_npi as rendering on rendering.npi = line.rendering_npi
        {_JOIN_DRG}""",
    )
