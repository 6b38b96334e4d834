"""Normalized pharmacy claim lines."""

from collections.abc import Iterator

from sayan.sql.expressions import as_text, hyphenated
from sayan.sql.model import ROW, Model, shared, view
from sayan.sql.run_date import LAST_RUN
from sayan.transform.context import Context
from sayan.transform.normalize.code_systems import codes_in_use
from sayan.transform.normalize.rows import copied, inserted, promoted, select_list

LINES = promoted("pharmacy_claim")
_ROLES = ("prescribing", "dispensing")


def models(context: Context) -> Iterator[Model]:
    look_up = "intermediate.claim_ndc"
    in_use = codes_in_use(look_up, "ndc_code", f"select data_source, ndc_code from {LINES}")
    yield in_use
    yield shared(
        look_up,
        "a listed NDC that is on a pharmacy claim",
        f"""
        select ndc11, min(drug_name) as drug_name
        from code_sets.coderx_packages
        where ndc11 in (select ndc_code from {in_use.name})
        group by ndc11
        having min(drug_name) = max(drug_name)""",
    )
    yield view("intermediate.normalized__pharmacy_claim", "a pharmacy claim line", _lines(context))
    yield view("work.pharmacy_line", "a pharmacy claim line", _lines(context, f", line.{ROW}"))


def _lines(context: Context, further_columns: str = "") -> str:
    renamed = {
        name.replace("_provider_npi", "_provider_id"): value
        for name, value in copied("pharmacy_claim", "line").items()
    }
    names = {f"{role}_provider_id": {f"{role}_provider_name": f"{role}.name"} for role in _ROLES}
    values = {
        "pharmacy_claim_id": hyphenated(
            "line.claim_id", as_text("line.claim_line_number"), "line.data_source"
        ),
        **inserted(renamed, names | {"ndc_code": {"ndc_description": "drug.drug_name"}}),
        "tuva_last_run": LAST_RUN,
        **context.carried("pharmacy_claim", "line"),
    }
    providers = "\n".join(
        f"left join intermediate.claim_npi as {role} on {role}.npi = line.{role}_provider_npi"
        for role in _ROLES
    )
    return f"""
        select {select_list(values)}{further_columns}
        from {LINES} as line
        {providers}
        left join intermediate.claim_ndc as drug on drug.ndc11 = line.ndc_code"""
