"""FHIR's data types: the shapes that `from_json` reads them in, and SQL macros over those."""

from typing import Any

from duckdb import DuckDBPyConnection

Shape = dict[str, Any]


def shape(texts: str = "", **others: Any) -> Shape:
    """`texts` names the primitive elements. Numbers and dates are read as written."""
    return dict.fromkeys(texts.split(), "varchar") | others


CODING = shape("system code display")
CONCEPT = shape("text", coding=[CODING])
PERIOD = shape("start end")
QUANTITY = shape("value comparator unit code")
IDENTIFIER = shape("system value", type=CONCEPT)
REFERENCE = shape("reference type display", identifier=IDENTIFIER)
NAME = shape("use family text", given=["varchar"], suffix=["varchar"], period=PERIOD)
_SIMPLE_EXTENSION = shape("url valueString valueDecimal", valueCoding=CODING)
CODED_EXTENSION = shape("url", valueCoding=CODING, valueQuantity=QUANTITY)
EXTENSION = _SIMPLE_EXTENSION | {"extension": [_SIMPLE_EXTENSION]}
ADDRESS = shape(
    "use city district state postalCode", line=["varchar"], period=PERIOD, extension=[EXTENSION]
)

_PRIMITIVES = """valueString valueCode valueBoolean valueInteger valueDecimal valueDate
    valueDateTime valueInstant valueTime valueUri valueUrl valueCanonical valueId valueOid
    valueUuid valueMarkdown valuePositiveInt valueUnsignedInt"""
_ANY_VALUE = shape(
    f"url {_PRIMITIVES}",
    valueCoding=CODING,
    valueCodeableConcept=CONCEPT,
    valueQuantity=shape("value"),
    valueMoney=shape("value"),
    valueIdentifier=shape("value"),
    valueReference=shape("reference"),
)
ANY_EXTENSION = _ANY_VALUE | {"extension": [shape("url valueString")]}

CMS = "https://bluebutton.cms.gov/"
CMS_V2, CMS_V3 = f"{CMS}resources/", f"{CMS}fhir/"
_THO = "terminology.hl7.org/CodeSystem/"
_SID, _OID = "hl7.org/fhir/sid/", "urn:oid:2.16.840.1.113883."
# Without `http://` or `https://`, which senders mix up, as they do capitals.
_SYSTEMS = {
    "snomed-ct": ("snomed.info/sct", f"{_OID}6.96"),
    "loinc": ("loinc.org", f"{_OID}6.1"),
    "icd-10-cm": (f"{_SID}icd-10-cm", f"{_THO}icd10CM", f"{_OID}6.90"),
    "icd-9-cm": (f"{_SID}icd-9-cm", f"{_THO}icd9cm", f"{_OID}6.103"),
    # The WHO's addresses, under which American senders put ICD-10-CM and ICD-10-PCS.
    "icd-10": (f"{_SID}icd-10", "hl7.org/fhir/ValueSet/icd-10", f"{_THO}icd10", f"{_OID}6.3"),
    "icd-10-pcs": (
        "www.cms.gov/Medicare/Coding/ICD10",
        f"{_SID}icd-10-pcs",
        f"{_THO}icd10PCS",
        f"{_OID}6.4",
    ),
    "icd-9-pcs": ("www.cms.gov/Medicare/Coding/ICD9", f"{_OID}6.104"),
    "cvx": (f"{_SID}cvx", f"{_OID}12.292"),
    "ndc": (f"{_SID}ndc", f"{_OID}6.69"),
    "rxnorm": ("www.nlm.nih.gov/research/umls/rxnorm", f"{_OID}6.88"),
    "atc": ("www.whocc.no/atc",),
    "hcpcs": (
        "www.ama-assn.org/go/cpt",
        "www.cms.gov/Medicare/Coding/HCPCSReleaseCodeSets",
        f"{_THO}HCPCS",
        "bluebutton.cms.gov/resources/codesystem/hcpcs",
        "bluebutton.cms.gov/resources/variables/hcpcs_cd",
        f"{_OID}6.12",
        f"{_OID}6.285",
        # Dental codes are the D codes of HCPCS.
        "www.ada.org/cdt",
        "ada.org/cdt",
        f"{_OID}6.13",
    ),
}
_NAMES = {address.lower(): name for name, addresses in _SYSTEMS.items() for address in addresses}

# Each lambda has a variable of its own, since macros are expanded inside one another.
_MACROS = rf"""
system_name(uri) as coalesce({list(_NAMES.values())}[
    list_position({list(_NAMES)}, regexp_replace(lower(uri), '^https?://|/$', '', 'g'))
], uri);

-- The coding of the first of `systems` that the concept has. Position never decides.
chosen(concept, systems) as list_min(list_transform(
    list_transform(
        list_filter(concept.coding, lambda c1: c1.code is not null),
        lambda c2: {{system: system_name(c2.system), code: c2.code, display: c2.display}}
    ),
    lambda c3: {{
        rank: coalesce(list_position(systems, c3.system), 99),
        system: c3.system, code: c3.code, display: c3.display
    }}
));
-- Like `chosen`, for where plain ICD-10 can only be `meant`.
chosen_icd(concept, systems, meant) as list_transform([chosen(concept, systems)], lambda c9: {{
    rank: c9.rank, system: if(c9.system = 'icd-10', meant, c9.system),
    code: c9.code, display: c9.display
}})[1];
code_in(concept, pattern) as list_min(list_transform(
    concept.coding, lambda c4: if(regexp_matches(c4.system, pattern), c4.code, null)
));
any_code(concept) as coalesce(
    code_in(concept, 'hl7\.org'), list_min(list_transform(concept.coding, lambda c5: c5.code))
);
codes(concept) as list_transform(concept.coding, lambda c6: lower(c6.code));
all_codes(concepts) as flatten(list_transform(concepts, lambda c7: codes(c7)));
has_code(concepts, wanted) as coalesce(list_has_any(all_codes(concepts), wanted), false);
wording(concept) as coalesce(
    concept.text, list_min(list_transform(concept.coding, lambda c8: c8.display)), any_code(concept)
);

as_date(written) as try_cast(regexp_extract(written, '^\d{{4}}-\d\d-\d\d') as date);
as_timestamp(written) as try_cast(
    regexp_extract(written, '^\d{{4}}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?') as timestamp
);
as_number(written) as try_cast(written as decimal(28,6));
padded(code, width) as if(length(code) < width, lpad(code, width, '0'), code);
eleven_digits(ndc) as if(
    regexp_full_match(ndc, '\d{{4,5}}-\d{{3,4}}-\d{{1,2}}'),
    padded(split_part(ndc, '-', 1), 5) || padded(split_part(ndc, '-', 2), 4)
        || padded(split_part(ndc, '-', 3), 2),
    ndc
);

-- The name, address or contact that is in use, preferring those of one `use`.
in_use(entries, wanted) as entries[list_min(list_transform(entries, lambda u1, u2: [
    (coalesce(u1.use in ('old', 'maiden'), false) or u1.period.end is not null)::integer,
    (u1.use is distinct from wanted)::integer, u2::integer
]))[3]];

extensions_at(extensions, ending) as list_filter(extensions, lambda e1: ends_with(e1.url, ending));
cms_code(extensions, name) as extensions_at(extensions, '/variables/' || name)[1].valueCoding.code;
extension_text(extensions, address) as list_aggregate(list_transform(
    list_filter(extensions, lambda e2: e2.url = address),
    lambda e3: coalesce(
        {", ".join(f"e3.{name}" for name in _PRIMITIVES.split())},
        e3.valueCoding.code, any_code(e3.valueCodeableConcept), e3.valueCodeableConcept.text,
        e3.valueQuantity.value, e3.valueMoney.value, e3.valueIdentifier.value,
        e3.valueReference.reference, extensions_at(e3.extension, 'text')[1].valueString
    )
), 'string_agg', '; ');

identifier_of(identifiers, pattern, kind) as list_min(list_transform(identifiers, lambda i1: if(
    regexp_matches(i1.system, pattern) or list_contains(codes(i1.type), kind), i1.value, null
)));
npi_in(identifiers) as identifier_of(identifiers, 'us-npi$|113883\.4\.6$|_npi_num$', 'npi');
tin_in(identifiers) as identifier_of(identifiers, '113883\.4\.4$|/tax_num$', 'tax');

relative_address(address) as nullif(
    regexp_extract(address, '(?:^|/)([A-Z][A-Za-z]+/[^/?]+)(/_history/[^/]*)?/?$', 1), ''
);
-- One spelling for each kind of reference. `usual` is the type, where the reference has none.
reference_key(target, scope, usual) as case
    when target.reference is null then coalesce(target.type, usual) || '?identifier='
        || coalesce(target.identifier.system || '|', '') || target.identifier.value
    when starts_with(target.reference, '#') then rtrim(scope || target.reference, '#')
    when contains(target.reference, '?') then regexp_replace(
        coalesce(try(url_decode(target.reference)), target.reference), '^[^?]*/', ''
    )
    else coalesce(relative_address(target.reference), target.reference) end;
-- The id that a reference spells out, for when its resource is not in the export.
written_id(key, kind) as if(starts_with(key, kind || '/'), key[length(kind) + 2:], null)
"""


def define_macros(db: DuckDBPyConnection, macros: str = _MACROS) -> None:
    """`macros` are definitions, each ending its line with a semicolon."""
    db.execute(";".join(f"create macro {each}" for each in macros.split(";\n")))
