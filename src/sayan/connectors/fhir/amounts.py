"""A claim's money: reading its adjudications, and placing each amount on its lines once."""

from sayan.connectors.fhir.categories import KNOWN, MEDICAL, PART_A_DEDUCTIBLE, Categories
from sayan.connectors.fhir.datatypes import CMS, CMS_V2, CMS_V3, CONCEPT, shape
from sayan.connectors.fhir.mapping import Columns

MONEY = shape("value")
ADJUDICATION = shape(category=CONCEPT, amount=MONEY, reason=CONCEPT)

MACROS = f"""
-- CMS files unlike amounts under one standard category, so its own code comes first.
-- The totals of its version 2 are the exception. Its other codes only itemize what is read.
read_amounts(entries, is_total) as list_transform(
    list_transform(
        list_filter(entries, lambda a1: a1.amount.value is not null),
        lambda a2: {{
            own: lower(coalesce(
                code_in(a2.category, '^{CMS_V3}'),
                if(is_total, null, parse_filename(
                    list_filter(codes(a2.category), lambda a3: a3 ^@ '{CMS_V2}')[1]
                ))
            )),
            standard: list_min(list_intersect(codes(a2.category), {KNOWN})),
            written: any_code(a2.category),
            is_cms: code_in(a2.category, '^{CMS}') is not null,
            amount: as_number(a2.amount.value)
        }}
    ),
    lambda a5: {{
        code: coalesce(a5.own, a5.standard, a5.written), amount: a5.amount,
        is_known: a5.is_cms or coalesce(a5.own, a5.standard) is not null
    }}
);
amount_of(entries, wanted) as list_sum(list_transform(
    entries, lambda a4: if(list_contains(wanted, a4.code), a4.amount, null)
))
"""
UNREAD = """list_filter(
    list_concat(totals, by_claim, flatten(by_line)),
    lambda one: not one.is_known and one.amount <> 0
)"""


def steps(categories: Categories) -> list[Columns]:
    """Needs `items`. For each column, names the header's amount and the list of the lines'."""

    def amount(entries: str, column: str) -> str:
        sums = (f"amount_of({entries}, {codes})" for codes in categories[column])
        return f"coalesce({', '.join(sums)})"

    read = {
        "totals": "read_amounts(r.total, true)",
        "by_claim": "read_amounts(r.adjudication, false)",
        "by_line": "list_transform(items, lambda line: read_amounts(line.adjudication, false))",
        "total_line": """list_position(
            list_transform(items, lambda line: revenue_code(line.revenue)), '0001')""",
    }
    headers = {
        f"header_{column}": f"coalesce({amount('totals', column)}, {amount('by_claim', column)})"
        for column in categories
    }
    headers["header_paid_amount"] = (
        f"coalesce(as_number(r.payment.amount.value), {headers['header_paid_amount']})"
    )
    # On a stay, the total for the deductible is Part B's, and so 0.
    headers["header_deductible_amount"] = f"""greatest(
        {headers["header_deductible_amount"]},
        nullif(amount_of(by_claim, ['{PART_A_DEDUCTIBLE}']), 0))"""
    lines = {
        f"line_{column}": f"list_transform(by_line, lambda line: {amount('line', column)})"
        for column in categories
    }
    return [read, headers | lines]


def placed() -> Columns:
    """The lines' own amounts if they add up to the header's; otherwise that, on one line."""
    return {
        column: f"""case
            when header_{column} is null then line_{column}[_place]
            when header_{column} = list_sum(line_{column}) then coalesce(line_{column}[_place], 0)
            when _place = {"coalesce(total_line, 1)" if column == "charge_amount" else 1}
                then header_{column}
            else 0 end"""
        for column in MEDICAL
    }


CLAIM_PAID = "coalesce(header_paid_amount, list_sum(line_paid_amount))"
