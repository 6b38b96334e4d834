"""ExplanationOfBenefit, as CARIN Blue Button and CMS fill it."""

from sayan.connectors.fhir import amounts, categories, claim_status
from sayan.connectors.fhir.clinical import ICD_DIAGNOSES, ICD_PROCEDURES
from sayan.connectors.fhir.coverage import Terms
from sayan.connectors.fhir.datatypes import (
    CMS_V3,
    CODED_EXTENSION,
    CODING,
    CONCEPT,
    IDENTIFIER,
    PERIOD,
    QUANTITY,
    REFERENCE,
    shape,
)
from sayan.connectors.fhir.mapping import Columns, ResourceMapping, npi_of

MACROS = rf"""{amounts.MACROS.strip()};
revenue_code(concept) as padded(
    coalesce(code_in(concept, '(?i)/rev_cntr$|rev-cntr-cd$|revenue'), any_code(concept)), 4
);
-- When the category is just `info`, the code's system says what the entry is.
named_information(entries) as list_transform(entries, lambda s1: {{
    names: list_transform(
        list_concat(codes(s1.category), list_transform(s1.code.coding, lambda s2: s2.system)),
        lambda s3: parse_filename(s3)
    ),
    system: s1.code.coding[1].system,
    -- CMS codes each digit of a bill type beside the whole.
    value: coalesce(
        code_in(s1.code, 'nubc'), any_code(s1.code), s1.valueQuantity.value, s1.valueString
    ),
    period: s1.timingPeriod
}});
information(entries, wanted) as list_filter(entries, lambda s4: list_has_any(s4.names, wanted))[1];
in_role(team, roles) as list_filter(team, lambda t1: has_code([t1.role], roles))[1].provider
"""

_EXTENDED = {"extension": [CODED_EXTENSION]}
_ITEM = shape(
    "sequence servicedDate",
    **_EXTENDED,
    **dict.fromkeys(("revenue", "productOrService", "locationCodeableConcept"), CONCEPT),
    careTeamSequence=["varchar"],
    modifier=[CONCEPT],
    servicedPeriod=PERIOD,
    quantity=QUANTITY,
    detail=[shape(productOrService=CONCEPT)],
    adjudication=[amounts.ADJUDICATION],
)
_SHAPE = shape(
    "status use outcome created",
    extension=[CODED_EXTENSION | shape(valueIdentifier=shape("system value", **_EXTENDED))],
    **dict.fromkeys(("patient", "insurer", "provider", "claim"), REFERENCE),
    meta=shape("lastUpdated", tag=[CODING]),
    identifier=[IDENTIFIER],
    type=CONCEPT,
    billablePeriod=PERIOD,
    facility=REFERENCE | _EXTENDED,
    related=[shape(claim=REFERENCE, relationship=CONCEPT, reference=IDENTIFIER)],
    careTeam=[shape("sequence", provider=REFERENCE, role=CONCEPT)],
    supportingInfo=[
        shape(
            "valueString",
            category=CONCEPT,
            code=CONCEPT,
            valueQuantity=QUANTITY,
            timingPeriod=PERIOD,
        )
    ],
    diagnosis=[
        shape(
            "sequence",
            **_EXTENDED,
            diagnosisCodeableConcept=CONCEPT,
            diagnosisReference=REFERENCE,
            type=[CONCEPT],
            onAdmission=CONCEPT,
        )
    ],
    procedure=[
        shape(
            "sequence date",
            procedureCodeableConcept=CONCEPT,
            procedureReference=REFERENCE,
            type=[CONCEPT],
        )
    ],
    insurance=[shape("focal", coverage=REFERENCE)],
    item=[_ITEM],
    adjudication=[amounts.ADJUDICATION],
    total=[amounts.ADJUDICATION],
    payment=shape("date", type=CONCEPT, amount=amounts.MONEY),
)

_KINDS = {
    "cms_type": "upper(code_in(r.type, '(?i)/eob-type$'))",
    "standard_type": "lower(code_in(r.type, 'claim-?type$'))",
    "sequences": "list_transform(r.item, lambda line: try_cast(line.sequence as integer))",
    "info": "named_information(r.supportingInfo)",
}
_HEADER = {
    # CMS's standard coding calls home health professional, and equipment institutional.
    "kind": """case
        when cms_type in ('CARRIER', 'DME') then 'professional'
        when cms_type in ('INPATIENT', 'OUTPATIENT', 'SNF', 'HHA', 'HOSPICE') then 'institutional'
        when cms_type = 'PDE' then 'pharmacy'
        when standard_type in ('institutional', 'professional', 'pharmacy') then standard_type
        else 'undetermined' end""",
    "is_numbered": "list_unique(sequences) = len(sequences)",
    # A claim without items becomes one line.
    "items": "if(len(r.item) > 0, list_select(r.item, list_grade_up(sequences)), [null])",
    "coverage_named": """coalesce(
        list_filter(r.insurance, lambda one: one.focal = 'true')[1], r.insurance[1]).coverage""",
}


def _once(value: str) -> str:
    """For what belongs to the whole claim, and is staged on its first line only."""
    return f"if(_place = 1, {value}, null)"


def _information(*names: str) -> str:
    return f"information(info, {list(names)})"


def _coded_list(element: str, systems: tuple[str, ...], detail: str) -> str:
    return _once(f"""list_transform(r.{element}, lambda one: {{
        coded: chosen(one.{element}CodeableConcept, {list(systems)}),
        key: reference_key(one.{element}Reference, _scope, null),
        rank: case when has_code(one.type, ['principal', 'primary']) then 1
            when len(one.type) = 1 and has_code(one.type, ['admitting', 'patientreasonforvisit'])
            then 3 else 2 end,
        sequence: try_cast(one.sequence as integer), detail: {detail}}})""")


_NETWORK = """flatten(list_transform(
    list_concat(part.adjudication, r.adjudication, r.total),
    lambda one: list_concat(codes(one.category), codes(one.reason))))"""
_LINE = {
    "claim_id": "_id",
    "claim_line_number": "if(is_numbered, coalesce(try_cast(part.sequence as integer), 1), _place)",
    "paid_date": "r.payment.date",
    **amounts.placed(),
    "unread_amounts": _once(amounts.UNREAD),
    **claim_status.COLUMNS,
    "in_network_flag": f"""case
        list_filter({_NETWORK}, lambda code: code in ('innetwork', 'outofnetwork'))[1]
        when 'innetwork' then 1 when 'outofnetwork' then 0 end""",
    "from_cms": f"cms_type is not null or code_in(r.type, '^{CMS_V3}') is not null",
    # AB2D sends no Patient, and puts the MBIs on each claim.
    "patient_identifiers": _once("""list_transform(
        extensions_at(r.extension, '/elementdefinition-identifier'), lambda own: {
            past: coalesce(own.valueIdentifier.extension[1].valueCoding.code = 'historic', false),
            system: own.valueIdentifier.system, value: own.valueIdentifier.value})"""),
    "known_as": _once("""list_concat(
        ['ExplanationOfBenefit/' || _id, reference_key(r.claim, _scope, 'Claim')],
        list_transform(r.identifier, lambda own: concat(own.system, '|', own.value)),
        list_transform(r.identifier, lambda own: '|' || own.value))"""),
    "related": _once("""list_transform(r.related, lambda other: {
        relationship: coalesce(lower(any_code(other.relationship)), 'prior'),
        names: [reference_key(other.claim, _scope, 'Claim'),
            coalesce(other.reference.system, '') || '|' || other.reference.value]})"""),
}
_REFERENCES = {
    "patient": ("r.patient", "Patient"),
    "coverage": ("coverage_named", "Coverage"),
    "insurer": ("r.insurer", "Organization"),
    "biller": ("r.provider", "Organization"),
    "facility": ("r.facility", "Location"),
}

_MEDICAL_HEADER = {
    "stay": f"""if(kind = 'institutional' and coalesce(cms_type in ('INPATIENT', 'SNF'), true),
        {_information("admissionperiod")}.period, null)""",
    "bill": f"{_information('typeofbill', 'clm_freq_cd')}.value",
    "drg": _information("drg", "clm_drg_cd"),
    "doctor": """coalesce(
        if(kind = 'institutional', in_role(r.careTeam, ['attending']), null),
        in_role(r.careTeam, ['performing', 'rendering']), in_role(r.careTeam, ['primary']))""",
}
_DRG = "nullif(padded(regexp_replace(drg.value, '^0(...)$', '\\1'), 3), '000')"
# CMS puts a drug's unit among the modifiers, and its quantity in place of the units of service.
_IS_UNIT = "code_in(one, 'unitsofmeasure') is not null"
_MEDICAL = {
    "claim_type": "kind",
    "claim_start_date": "coalesce(r.billablePeriod.start, list_min(line_starts))",
    "claim_end_date": "coalesce(r.billablePeriod.end, list_max(line_ends))",
    "claim_line_start_date": "coalesce(line_starts[_place], r.billablePeriod.start)",
    "claim_line_end_date": "coalesce(line_ends[_place], line_starts[_place], r.billablePeriod.end)",
    "admission_date": "stay.start",
    "discharge_date": "stay.end",
    "admit_source_code": f"{_information('pointoforigin', 'clm_src_ip_admsn_cd')}.value",
    "admit_type_code": f"{_information('admtype', 'clm_ip_admsn_type_cd')}.value",
    "discharge_disposition_code": (
        f"padded({_information('discharge-status', 'ptnt_dschrg_stus_cd')}.value, 2)"
    ),
    "bill_type_code": """if(length(bill) = 1, cms_code(r.facility.extension, 'clm_fac_type_cd')
        || cms_code(r.extension, 'clm_srvc_clsfctn_type_cd') || bill, bill)""",
    "place_of_service_code": (
        "if(kind = 'institutional', null, padded(any_code(part.locationCodeableConcept), 2))"
    ),
    "drg_code": _DRG,
    "drg_code_type": f"""case when {_DRG} is null then null
        when regexp_matches(drg.system, '(?i)apr-?drg') then 'apr-drg'
        when regexp_matches(drg.system, '(?i)ms-?drg|clm_drg_cd') then 'ms-drg' end""",
    "revenue_center_code": "revenue_code(part.revenue)",
    "service_unit_quantity": f"""coalesce(
        extensions_at(part.extension, '/rev_cntr_unit_cnt')[1].valueQuantity.value,
        if(len(list_filter(part.modifier, lambda one: {_IS_UNIT})) > 0, null, part.quantity.value)
    )""",
    "coded": "chosen(part.productOrService, ['hcpcs'])",
    "modifiers": f"""list_transform(
        list_filter(part.modifier, lambda one: not {_IS_UNIT}), lambda one: any_code(one))""",
    # Some senders leave the `-cm` off.
    "diagnoses": _coded_list(
        "diagnosis",
        (*ICD_DIAGNOSES, "icd-10"),
        """upper(left(coalesce(any_code(one.onAdmission), list_filter(
            one.extension, lambda flag: contains(flag.url, 'poa_ind_sw')
        )[1].valueCoding.code), 1))""",
    ),
    "procedures": _coded_list("procedure", (*ICD_PROCEDURES, "icd-9-cm", "icd-10"), "one.date"),
}
_LINE_DATES = {
    f"line_{end}s": f"""list_transform(
        items, lambda line: coalesce(line.servicedDate, line.servicedPeriod.{end}))"""
    for end in ("start", "end")
}
_RENDERING = """coalesce(
    if(kind = 'institutional', null, in_role(
        list_filter(r.careTeam, lambda one: list_contains(part.careTeamSequence, one.sequence)),
        ['performing', 'rendering']
    )), doctor)"""
# A compound has its ingredients in `detail`, and is known by the first.
_DRUG = """list_min(list_transform(
    list_prepend(part.productOrService, list_transform(part.detail, lambda d: d.productOrService)),
    lambda product, place: list_transform([chosen(product, ['ndc'])], lambda one: {
        rank: one.rank, place: place, system: one.system, code: one.code})[1]))"""


def _numbered(count: int, name: str, value: str) -> Columns:
    return {f"{name}_{n}": value.format(n) for n in range(1, count + 1)}


def mappings(terms: Terms) -> tuple[ResourceMapping, ResourceMapping]:
    """The medical and the pharmacy mapping. The first needs `whole_claims.collect_codes`."""
    medical = ResourceMapping(
        "ExplanationOfBenefit",
        "medical_claim",
        _SHAPE,
        _LINE | _MEDICAL,
        references={**_REFERENCES, "rendering": (_RENDERING, "Practitioner")},
        listed_keys="list_transform(diagnoses, lambda one: one.key)",
        joins="""left join claim_diagnoses on claim_diagnoses._id = main._id
            left join claim_procedures on claim_procedures._id = main._id""",
        linked={
            **terms.of_claim(),
            "hcpcs_code": "if(main.coded.system = 'hcpcs', main.coded.code, null)",
            **_numbered(5, "hcpcs_modifier", "main.modifiers[{}]"),
            "rendering_npi": npi_of("rendering"),
            "rendering_tin": "rendering.tin",
            "billing_npi": npi_of("biller"),
            "billing_tin": "biller.tin",
            "facility_npi": f"""coalesce({npi_of("facility")}, case
                when main.claim_type <> 'institutional' or biller.type ^@ 'Practitioner' then null
                else {npi_of("biller")} end)""",
            "diagnosis_code_type": "claim_diagnoses.version || '-cm'",
            **_numbered(25, "diagnosis_code", "claim_diagnoses.codes[{}]"),
            **_numbered(25, "diagnosis_poa", "claim_diagnoses.details[{}]"),
            "procedure_code_type": "claim_procedures.version || '-pcs'",
            **_numbered(25, "procedure_code", "claim_procedures.codes[{}]"),
            **_numbered(25, "procedure_date", "as_date(claim_procedures.details[{}])"),
        },
        dropped=claim_status.DROPPED,
        steps=[_KINDS, _HEADER, *amounts.steps(categories.MEDICAL), _MEDICAL_HEADER | _LINE_DATES],
        only="kind <> 'pharmacy'",
        parts="items",
        paid=amounts.CLAIM_PAID,
    )
    pharmacy = ResourceMapping(
        "ExplanationOfBenefit",
        "pharmacy_claim",
        _SHAPE,
        {
            **_LINE,
            "dispensing_date": (
                "coalesce(part.servicedDate, part.servicedPeriod.start, r.billablePeriod.start)"
            ),
            "coded": _DRUG,
            "ndc_code": f"eleven_digits(if(({_DRUG}).rank < 99, ({_DRUG}).code, null))",
            "quantity": "part.quantity.value",
            "days_supply": f"{_information('dayssupply', 'days_suply_num')}.value",
            "refills": f"{_information('refillnum', 'fill_num')}.value",
        },
        references={
            **_REFERENCES,
            "prescriber": ("in_role(r.careTeam, ['prescribing'])", "Practitioner"),
        },
        linked={
            **terms.of_claim(),
            "prescribing_provider_npi": npi_of("prescriber"),
            "dispensing_provider_npi": f"coalesce({npi_of('facility')}, {npi_of('biller')})",
        },
        dropped=claim_status.DROPPED,
        steps=[_KINDS, _HEADER, *amounts.steps(categories.DRUG)],
        only="kind = 'pharmacy'",
        parts="items",
        paid=amounts.CLAIM_PAID,
    )
    return medical, pharmacy
