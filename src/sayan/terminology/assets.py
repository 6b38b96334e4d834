"""What is known of Tuva's published files: their places, their licences and their columns."""

from sayan.terminology.bundled import bundled_set
from sayan.terminology.cache import Release, package_of
from sayan.terminology.catalog import CODE_SETS

_CPT = "CPT codes, of the American Medical Association"
_SNOMED = "SNOMED CT, of SNOMED International"
LICENSED = {
    "apr_drg": "APR-DRG, of Solventum",
    "ccs_services_procedures": _CPT,
    "nitos": _CPT,
    "primary_care_hcpcs_codes": _CPT,
    "loinc": "LOINC, of the Regenstrief Institute",
    "snomed_ct": _SNOMED,
    "tuva_condition_grouper_code_map": _SNOMED,
}
"""The sets that hold somebody's licensed content, and whose."""

_PREFIXES = {
    "provider": "provider-data/provider_data__",
    "medicare_provider_and_supplier_taxonomy_crosswalk": "provider-data/provider_data__",
    "ccs_services_procedures": "value-sets/service_category__",
    "service_categories": "value-sets/service_category__",
    "primary_care_hcpcs_codes": "value-sets/cms_provider_attribution__",
    "provider_specialty_assignment_codes": "value-sets/cms_provider_attribution__",
    "tuva_condition_grouper_code_map": "value-sets/",
    "tuva_procedure_grouper_code_map": "value-sets/",
}
_HIERARCHY = "cms_chronic_conditions__cms_chronic_conditions_hierarchy"
_MART_FILES = {
    "chronic_conditions__conditions": _HIERARCHY,
    "chronic_conditions__codes": _HIERARCHY,
    "ccsr__dxccsr_map": "dxccsr_{edition}_cleaned_map",
    "ccsr__dxccsr_categories": "dxccsr_{edition}_cleaned_map",
    "ccsr__dxccsr_body_systems": "dxccsr_{edition}_body_systems",
    "ccsr__prccsr_map": "prccsr_{edition}_cleaned_map",
    "ccsr__prccsr_categories": "prccsr_{edition}_cleaned_map",
}
"""The marts' other lists are published under their own names."""
_STATED_BY_THE_RULES = ("service_categories", "encounter_type")

_DRUG = "drug_id drug_name is_brand clinical_drug_id clinical_drug_name active prescribable"
_GROUPER = "code code_description code_system status last_update_date last_update_note"
_COLUMN_ORDERS = {
    "apr_drg": "apr_drg_code medical_surgical mdc_code apr_drg_description deprecated",
    "hcpcs_level_2": "hcpcs seqnum recid long_description short_description deprecated",
    "cvx": "cvx short_description long_description status last_updated deprecated",
    "snomed_ct": "snomed_ct description is_active created last_updated deprecated",
    "loinc": """loinc short_name long_common_name component property time_aspect system scale_type
        method_type class_code class_description class_type_code class_type_description paneltype
        order_obs example_units external_copyright_notice status version_first_released
        version_last_changed deprecated""",
    "coderx_packages": f"ndc11 ndc {_DRUG}",
    "coderx_drugs": _DRUG,
    "coderx_classes": " ".join(CODE_SETS["coderx_classes"].columns),
    "nitos": """hcpcs_code nitos_code nitos_description invasive_non_invasive_flag modality
        body_region focus_area""",
    "provider": """npi entity_type_code entity_type_description primary_taxonomy_code
        primary_specialty_description provider_first_name provider_last_name provider_credential
        provider_organization_name provider_other_organization_name
        provider_other_organization_name_type_code
        provider_other_organization_name_type_description parent_organization_name
        practice_address_line_1 practice_address_line_2 practice_city practice_state
        practice_zip_code mailing_telephone_number location_telephone_number
        official_telephone_number last_updated deactivation_date deactivation_flag""",
    "medicare_provider_and_supplier_taxonomy_crosswalk": """medicare_specialty_code
        medicare_provider_supplier_type_description provider_taxonomy_code
        provider_taxonomy_description""",
    "ccs_services_procedures": """hcpcs_code ccs_category ccs_category_description release_year
        start_valid_date end_valid_date code_range source_file""",
    "tuva_condition_grouper_code_map": f"condition_family condition_name {_GROUPER}",
    "tuva_procedure_grouper_code_map": f"procedure_family procedure_name {_GROUPER}",
    "primary_care_hcpcs_codes": "hcpcs_code description",
    "provider_specialty_assignment_codes": """specialty_code description
        primary_care_physician_step1 specialist_physician_step_2 physician""",
}


def large_sets() -> list[str]:
    """The sets that make a difference to a build, and that Sayan does not ship."""
    return [
        name
        for name, code_set in CODE_SETS.items()
        if name not in _STATED_BY_THE_RULES and not bundled_set(code_set)
    ]


def asset_folder(name: str, release: Release) -> tuple[str, ...]:
    """The folders from a mirror's base down to the set's version."""
    package = package_of(name)
    return (*(("data-marts", package) if package else ("tuva-core",)), release.version_of(name))


def asset_path(name: str, release: Release | None = None) -> str:
    """Within the folder of a version."""
    if not package_of(name):
        return f"{_PREFIXES.get(name, 'terminology/terminology__')}{name}.csv.gz"
    is_first_version = (release or Release()).version_of(name).startswith("1.")
    stem = _MART_FILES.get(name, name).format(edition="v2023_1" if is_first_version else "v2027_1")
    return f"{stem}.csv.gz"


def names_by_position(name: str, header: list[str]) -> list[str] | None:
    """Tuva's names for a header that lacks some, if it differs only by renamed columns."""
    order = _COLUMN_ORDERS.get(name, "").split()
    written = [text.strip().lower() for text in header]
    if set(CODE_SETS[name].columns) <= set(written) or len(order) != len(written):
        return None
    moved = any(text in order and text != usual for text, usual in zip(written, order, strict=True))
    # With no name in its place, this may be another table, or a first row of data.
    return None if moved or set(written).isdisjoint(order) else order
