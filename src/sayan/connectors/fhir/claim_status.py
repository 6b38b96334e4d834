"""Whether an ExplanationOfBenefit counts, and what tells CMS's versions of one claim apart."""

from sayan.connectors.fhir.amounts import CLAIM_PAID
from sayan.connectors.fhir.datatypes import CMS, CMS_V3
from sayan.connectors.fhir.mapping import statuses

CANCELLED = "cancelled"
DENIED = "a denied claim"


def _tagged(code: str) -> str:
    is_wanted = f"tag.system ^@ '{CMS_V3}' and tag.code = '{code}'"
    return f"len(list_filter(r.meta.tag, lambda tag: {is_wanted})) > 0"


def _cms_value(version_3: str, version_2: str | None = None) -> str:
    value = f"information(info, ['{version_3}']).value"
    return f"coalesce({value}, cms_code(r.extension, '{version_2}'))" if version_2 else value


def _control_number(identifiers: str) -> str:
    return f"""list_min(list_transform({identifiers}, lambda own: if(
        own.system ^@ '{CMS}' and ends_with(own.system, '/CLM-CNTL-NUM'),
        nullif(trim(own.value, ' ~'), ''), null)))"""


_NOT_FINAL = _tagged("NotFinalAction")
# Type 3 is a deleted drug event.
_VOID = f"{_cms_value('clm_adjstmt_type_cd')} = '1' or code_in(r.type, '/CLM-TYPE-CD$') = '3'"
# As in CCLF, and the shared systems' own denials. A claim that was paid anyway keeps its money.
_DENIED_BY_CMS = f"""coalesce({CLAIM_PAID}, 0) = 0 and (
    trim({_cms_value("clm_mdcr_npmt_rsn_cd", "clm_mdcr_non_pmt_rsn_cd")}, ' ~') <> ''
    or {_cms_value("clm_carr_pmt_dnl_cd", "carr_clm_pmt_dnl_cd")} in ('0', 'D', 'P')
    or {_cms_value("clm_pd_stus_cd")} in ('D', 'Y'))"""

DROPPED = {
    CANCELLED: f"r.status = 'cancelled' or ({_NOT_FINAL} and ({_VOID}))",
    **statuses("draft"),
    "a request or estimate, not a claim": "r.use <> 'claim'",
    "not adjudicated": "r.outcome in ('queued', 'error')",
    "not the final action on the claim": _NOT_FINAL,
    DENIED: f"has_code([r.payment.type], ['denied']) or ({_DENIED_BY_CMS})",
}
COLUMNS = {
    "created": "try_cast(r.created as timestamptz)",
    "updated": "try_cast(r.meta.lastUpdated as timestamptz)",
    "control_number": _control_number("r.identifier"),
    "original_number": _control_number("list_transform(r.related, lambda other: other.reference)"),
    "is_shared_system": f"coalesce({_tagged('SharedSystem')}, false)",
}
