"""The NPIs on claims, looked up once: the provider table can have millions of rows."""

from collections.abc import Iterator

from sayan.sql.expressions import listed, union_all
from sayan.sql.model import Model, shared
from sayan.terminology.states import state_columns
from sayan.transform.context import Context
from sayan.transform.normalize.code_systems import codes_in_use
from sayan.transform.normalize.rows import promoted

_LOOK_UP = "intermediate.claim_npi"
NPI_COLUMNS = {
    "medical_claim": ("rendering_npi", "billing_npi", "facility_npi"),
    "pharmacy_claim": ("prescribing_provider_npi", "dispensing_provider_npi"),
}


def claim_npis(context: Context) -> Iterator[Model]:
    used = union_all(
        f"select distinct data_source, {column} as npi from {promoted(table)}"
        f" where {column} is not null"
        for table, columns in NPI_COLUMNS.items()
        for column in columns
    )
    in_use = codes_in_use(_LOOK_UP, "npi", used)
    yield in_use
    providers = context.terminology["provider"]
    yield shared(
        _LOOK_UP,
        "an NPI that is on a claim",
        f"""
        with used as (select distinct npi from {in_use.name})
        select used.npi, {state_columns(providers, "provider.npi", "used.npi")},
            case provider.entity_type_code
                when '1' then provider.provider_last_name || ', ' || provider.provider_first_name
                when '2' then provider.provider_organization_name
            end as name,
            {listed(providers.code_set.columns[1:], "provider")}
        from used left join code_sets.provider as provider on provider.npi = used.npi""",
    )
