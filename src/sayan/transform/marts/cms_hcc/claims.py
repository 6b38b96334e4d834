"""Which claims give their diagnoses to risk adjustment."""

from enum import IntEnum

from sayan.sql.expressions import among, any_of, same, same_or_null, strip, year_of
from sayan.transform.marts.cms_hcc.members import MEMBERS
from sayan.transform.marts.cms_hcc.periods import claim_date
from sayan.transform.marts.cms_hcc.rules import SERVICES

CLAIM = ("data_source", "claim_id", "person_id")
"""What a claim's lines and its conditions are joined on."""

_INPATIENT_BILLS = ("11", "41")
_OUTPATIENT_BILLS = ("12", "13", "43", "71", "73", "76", "77", "85", "87")
_AUDIO_ONLY_MODIFIERS = ("93", "FQ")
_AUDIO_ONLY_EXCLUDED_FROM = 2026
"""A collection year."""


class Standing(IntEnum):
    """How near a line comes to counting. A claim stands as its best line does."""

    COUNTS = 0
    AUDIO_ONLY = 1
    NO_ELIGIBLE_SERVICE = 2
    BILL_TYPE = 3
    CLAIM_TYPE = 4


def member_lines() -> str:
    """Each medical line of a member's collection year, with its `Standing`."""
    day = claim_date("line")
    facility = "substring(line.bill_type_code, 1, 2)"
    is_institutional = "line.claim_type = 'institutional'"
    is_audio_only = any_of(
        among(f"upper({strip(f'line.hcpcs_modifier_{place}')})", _AUDIO_ONLY_MODIFIERS)
        for place in range(1, 6)
    )
    return f"""
        select line.data_source, line.claim_id, line.person_id, member.member_year,
            {day} as claim_date,
            case
                when not {among("line.claim_type", ("institutional", "professional"))}
                    then {Standing.CLAIM_TYPE}
                when {is_institutional} and {among(facility, _INPATIENT_BILLS)}
                    then {Standing.COUNTS}
                when {is_institutional} and not {among(facility, _OUTPATIENT_BILLS)}
                    then {Standing.BILL_TYPE}
                when service.hcpcs_code is null then {Standing.NO_ELIGIBLE_SERVICE}
                when member.payment_year <= {_AUDIO_ONLY_EXCLUDED_FROM} then {Standing.COUNTS}
                when {is_audio_only} then {Standing.AUDIO_ONLY}
                else {Standing.COUNTS}
            end as standing
        from core.medical_claim as line
        join {MEMBERS} as member on {same("member", "line", ("data_source", "person_id"))}
            and {same_or_null("member", "line", ["payer"])}
            and member.payment_year = {year_of(day)} + 1
        left join {SERVICES} as service on service.hcpcs_code = upper({strip("line.hcpcs_code")})
            and member.rules_year - 1 between service.first_year and service.last_year"""
