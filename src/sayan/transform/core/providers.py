"""core.location and core.practitioner. The provider table decides which an NPI is."""

from collections.abc import Iterator, Mapping

from sayan.contract import Domain
from sayan.sql.expressions import union_all
from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, core_table, normalized_rows

_NPI_COLUMNS = {
    "core.medical_claim": ("facility_npi", "rendering_npi", "billing_npi"),
    "core.pharmacy_claim": ("prescribing_provider_id", "dispensing_provider_id"),
}
_LOCATION = {
    "name": "provider_organization_name",
    "parent_organization": "parent_organization_name",
    "address": "practice_address_line_1",
    "city": "practice_city",
    "state": "practice_state",
    "zip_code": "practice_zip_code",
}
_PRACTITIONER = {
    "first_name": "provider_first_name",
    "last_name": "provider_last_name",
    "practice_affiliation": "parent_organization_name",
    "specialty": "primary_specialty_description",
}


def models(context: Context) -> Iterator[Model]:
    used = union_all(
        f"select distinct {column} as npi, data_source from {table}"
        for table, columns in _NPI_COLUMNS.items()
        for column in columns
    )
    yield Model(
        "work.source_npi",
        "an NPI on a source's claims",
        f"select distinct npi, data_source from ({used}) as npis",
    )
    for table, entity, columns in (
        ("location", "organization", _LOCATION),
        ("practitioner", "individual", _PRACTITIONER),
    ):
        yield from core_table(
            context,
            table,
            claims=_from_claims(context, table, entity, columns),
            clinical=normalized_rows(table),
        )


def _from_claims(context: Context, table: str, entity: str, columns: Mapping[str, str]) -> Rows:
    join, condition = "", f"lower(provider.entity_type_description) = '{entity}'"
    if Domain.CLINICAL in context.domains:
        join = f"""left join normalized_layer.normalized__{table} as clinical
            on clinical.{table}_id = main.npi and clinical.data_source = main.data_source"""
        condition += f" and clinical.{table}_id is null"
    return Rows(
        f"""work.source_npi as main
        join intermediate.claim_npi as provider on provider.npi = main.npi
        {join}
        where {condition}""",
        ("npi", "data_source"),
        {f"{table}_id": "main.npi"} | {name: f"provider.{of}" for name, of in columns.items()},
    )
