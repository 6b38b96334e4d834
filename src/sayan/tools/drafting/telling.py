"""What a column's values say without its header."""

from sayan.tools.drafting.profile import Field

TELLING = (
    "sex",
    "diagnosis_code_1",
    "hcpcs_code",
    "ndc_code",
    "place_of_service_code",
    "bill_type_code",
    "revenue_center_code",
)
# The shares of a column's values, exclusive, between which they make a telling mixture.
_FEWEST_VISITS, _MOST_VISITS = 0.05, 0.9
_FEWEST_FULL_NDCS, _MOST_FULL_NDCS = 0.2, 0.95
_FEWEST_DOTTED = 0.2
# A column of the code set has its commonest codes; other small numbers seldom have just these.
_LISTED = {
    "place_of_service_code": ("listed_place", "common_place"),
    "bill_type_code": ("listed_bill", "common_bill"),
    "revenue_center_code": ("listed_revenue", "padded_revenue"),
}
LISTED_COLUMNS = frozenset(_LISTED)
_FEWEST_COMMON = 0.5


def tells(column: str, each: Field) -> bool:
    """Whether the values speak for themselves. Ids are often of one shape, so a mixture must."""
    share = each.shares.get
    if column == "sex":
        return share("sex") == 1 and {value[0] for value in each.values} >= {"M", "F"}
    if column == "hcpcs_code":
        return each.looks_like("hcpcs") and _FEWEST_VISITS < share("office_visit", 0) < _MOST_VISITS
    if column == "ndc_code":
        return each.looks_like("ndc") and _FEWEST_FULL_NDCS < share("full_ndc", 0) < _MOST_FULL_NDCS
    if column in _LISTED:
        listed, common = _LISTED[column]
        is_mixed = len(each.values) != 1
        return each.looks_like(listed) and share(common, 0) > _FEWEST_COMMON and is_mixed
    is_listed = each.looks_like("listed_diagnosis") and not each.looks_like("hcpcs")
    return each.looks_like("icd_10") and (is_listed or share("dotted", 0) > _FEWEST_DOTTED)
