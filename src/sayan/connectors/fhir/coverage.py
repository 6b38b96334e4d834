"""Coverage, and the payer, plan and member id that claims must share with it."""

from dataclasses import dataclass

from sayan.connectors.fhir.datatypes import CMS, CONCEPT, IDENTIFIER, PERIOD, REFERENCE, shape
from sayan.connectors.fhir.mapping import (
    KEPT,
    PATIENT_ID,
    Columns,
    ResourceMapping,
    name_of,
    statuses,
)
from sayan.connectors.fhir.patients import PATIENT
from sayan.contract import INPUT_TABLES
from sayan.sql.quoting import literal

ENTITLEMENT = "CMS's Coverage is entitlement, not enrollment"
PAYER = f"coalesce({name_of('payor')}, main.payor_identifier)"
_CMS_NAME = literal("Centers for Medicare and Medicaid Services")
_IDS = ("patient_id", "person_id")
DEMOGRAPHICS = {
    name: f"as_date(member.{name})" if name.endswith("_date") else f"member.{name}"
    for name in PATIENT.columns
    if name in INPUT_TABLES["eligibility"].types and name not in _IDS
}
MEMBERS = f"(from {PATIENT.staged} as main where {KEPT}) as member"


@dataclass(frozen=True)
class Terms:
    """The settings that decide how payer, plan and member are spelt."""

    payer: str | None
    plan: str | None
    has_roster: bool

    def fixed(self, from_cms: str) -> Columns:
        """For enrollment that no Coverage describes."""
        payer = f"coalesce({literal(self.payer)}, if({from_cms}, 'medicare', null))"
        return {"payer": payer, "plan": f"coalesce({literal(self.plan)}, {payer})"}

    def described(self, payer: str, plan: str, member_id: str) -> Columns:
        payer = f"coalesce({literal(self.payer)}, {payer})"
        return {
            "payer": payer,
            "plan": f"coalesce({literal(self.plan)}, {plan}, {payer})",
            "member_id": f"coalesce({member_id}, {PATIENT_ID})",
        }

    def of_claim(self) -> Columns:
        fixed = {**self.fixed("main.from_cms"), "member_id": PATIENT_ID}
        described = self.described(
            f"coalesce(coverage.payer, {name_of('insurer')})", "coverage.plan", "coverage.member_id"
        )
        is_fixed = "true" if self.has_roster else "main.from_cms"
        return {name: f"if({is_fixed}, {fixed[name]}, {described[name]})" for name in fixed}


def _class(kind: str) -> str:
    return f"list_filter(r.class, lambda one: has_code([one.type], ['{kind}']))[1]"


def mapping(terms: Terms) -> ResourceMapping:
    return ResourceMapping(
        "Coverage",
        "eligibility",
        shape(
            "status subscriberId",
            identifier=[IDENTIFIER],
            type=CONCEPT,
            beneficiary=REFERENCE,
            relationship=CONCEPT,
            period=PERIOD,
            payor=[REFERENCE],
            extension=[shape("url")],
            contained=[shape("name")],
        )
        | {"class": [shape("value name", type=CONCEPT)]},
        steps=[
            {
                "from_cms": f"""coalesce(
                    len(list_filter(r.extension, lambda one: one.url ^@ '{CMS}')) > 0
                    or {_CMS_NAME} in (r.payor[1].identifier.value, r.contained[1].name), false)""",
                # A period that names only a month or a year covers all of it.
                "first_day": """case length(r.period.start)
                    when 4 then r.period.start || '-01-01' when 7 then r.period.start || '-01'
                    else r.period.start end""",
                "last_day": """case length(r.period.end) when 4 then r.period.end || '-12-31'
                    when 7 then coalesce(
                        last_day(as_date(r.period.end || '-01'))::varchar, r.period.end)
                    else r.period.end end""",
            }
        ],
        dropped={
            **statuses("draft"),
            "the roster supplies enrollment": literal(terms.has_roster),
            ENTITLEMENT: "from_cms",
            "self-pay, not insurance": "has_code([r.type], ['pay'])",
            "the coverage has no start date": "coalesce(first_day, '') = ''",
            # Last, since `spans.restore_ended` takes this reason back.
            **statuses("cancelled"),
        },
        columns={
            "from_cms": "from_cms",
            "member_id": "coalesce(identifier_of(r.identifier, '^$', 'mb'), r.subscriberId)",
            "subscriber_id": "r.subscriberId",
            "subscriber_relation": "any_code(r.relationship)",
            "enrollment_start_date": "first_day",
            "enrollment_end_date": "last_day",
            "payor_identifier": "r.payor[1].identifier.value",
            "plan": f"coalesce({_class('plan')}.name, {_class('plan')}.value)",
            "group_id": f"{_class('group')}.value",
            "group_name": f"{_class('group')}.name",
            # The first digit of the Source of Payment Typology.
            "payer_type": r"""case left(code_in(r.type, '(?i)sopt|113883\.3\.221\.5'), 1)
                when '1' then 'medicare' when '2' then 'medicaid'
                when '5' then 'commercial' when '6' then 'commercial' end""",
        },
        references={
            "patient": ("r.beneficiary", "Patient"),
            "payor": ("r.payor[1]", "Organization"),
        },
        joins=f"left join {MEMBERS} on member._id = patient.id",
        linked={**DEMOGRAPHICS, **terms.described(PAYER, "main.plan", "main.member_id")},
        facts={"payer": PAYER, "plan": "main.plan", "member_id": "main.member_id"},
    )
