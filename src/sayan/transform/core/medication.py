"""core.medication, with the look-ups that lead from an NDC to RxNorm and on to ATC."""

from collections.abc import Iterator
from dataclasses import replace

from sayan.sql.expressions import listed, matches
from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, core_table, normalized_rows

_LEVELS = (1, 2, 3, 4)


def models(context: Context) -> Iterator[Model]:
    yield _packages()
    yield _classes()
    yield from core_table(
        context,
        "medication",
        claims=_from_claims(),
        clinical=_with_drugs(normalized_rows("medication")),
    )


def _packages() -> Model:
    ten_digits = "replace(ndc, '-', '')"
    return Model(
        "work.drug_package",
        "a way to write an NDC that leads to exactly one package",
        f"""
        select ndc_key, min(ndc11) as ndc11, min(drug_id) as drug_id, min(drug_name) as drug_name
        from (
            select ndc11 as ndc_key, ndc11, drug_id, drug_name from code_sets.coderx_packages
            union
            select {ten_digits}, ndc11, drug_id, drug_name from code_sets.coderx_packages
            where length({ten_digits}) = 10
        ) as packages
        group by ndc_key
        having count(*) = 1""",
    )


def _classes() -> Model:
    parts = [f"atc_{level}_{part}" for level in (3, 4, 2, 1) for part in ("code", "name")]
    order = ", ".join(f"coalesce({name}, '')" for name in (*parts, "drug_name"))
    return Model(
        "work.drug_class",
        "a drug, with the one of its classes that stands for it",
        f"""
        select drug_id, {listed(parts)}
        from code_sets.coderx_classes
        qualify row_number() over (
            partition by drug_id order by atc_3_code is null, {order}
        ) = 1""",
    )


def _ndc_key(ndc: str) -> str:
    """Hyphens show where a ten-digit NDC lacks its zero. Without them it is never guessed."""
    bare = f"replace({ndc}, '-', '')"
    with_zero = " ".join(
        f"when {matches(ndc, '-'.join(f'[^-]{{{width}}}' for width in widths))}"
        f" then substring({bare}, 1, {before}) || '0' || substring({bare}, {before + 1})"
        for widths, before in (((4, 4, 2), 0), ((5, 3, 2), 5), ((5, 4, 1), 9))
    )
    return f"case when length({bare}) = 11 then {bare} {with_zero} else {ndc} end"


def _with_drugs(rows: Rows) -> Rows:
    """Medication rows with their drug codes and descriptions looked up.

    `main` must have source_code_type, source_code, ndc_code, rxnorm_code and atc_code.
    """
    code_type = "lower(main.source_code_type)"
    ndc = f"coalesce(main.ndc_code, case when {code_type} = 'ndc' then by_source.ndc11 end)"
    stated_drug = "coalesce(main.rxnorm_code, source_drug.drug_id)"
    rxnorm = f"coalesce({stated_drug}, package.drug_id)"
    class_names = " ".join(f"when class.atc_{n}_code then class.atc_{n}_name" for n in _LEVELS)
    source = f"""{rows.source}
        left join work.drug_package as by_source
            on by_source.ndc_key = {_ndc_key("main.source_code")}
        left join work.drug_package as package on package.ndc_key = {_ndc_key(ndc)}
        left join code_sets.coderx_drugs as source_drug
            on source_drug.drug_id = case when {code_type} = 'rxnorm' then main.source_code end
        left join code_sets.coderx_drugs as drug on drug.drug_id = {rxnorm}
        left join work.drug_class as class on class.drug_id = {rxnorm}"""
    values = {
        "ndc_code": ndc,
        "ndc_description": "package.drug_name",
        "rxnorm_code": rxnorm,
        "rxnorm_description": (
            f"coalesce(drug.drug_name, case when {stated_drug} is null then package.drug_name end)"
        ),
        "atc_code": "coalesce(main.atc_code, class.atc_3_code)",
        "atc_description": f"""case when main.atc_code is null then class.atc_3_name
            else case main.atc_code {class_names} end end""",
    }
    return replace(rows, source=source, values={**rows.values, **values})


def _from_claims() -> Rows:
    copied = (
        "person_id",
        "member_id",
        "claim_id",
        "claim_line_number",
        "payer",
        "plan",
        "dispensing_date",
        "quantity",
        "days_supply",
        "ingest_datetime",
        "data_source",
    )
    fills = f"""(
        select {listed(copied)}, pharmacy_claim_id as medication_id,
            prescribing_provider_id as practitioner_id,
            'ndc' as source_code_type, ndc_code as source_code, ndc_code,
            cast(null as varchar) as rxnorm_code, cast(null as varchar) as atc_code
        from core.pharmacy_claim
    ) as main"""
    return _with_drugs(
        Rows(
            fills,
            (*copied, "medication_id", "practitioner_id", "source_code_type", "source_code"),
            {"source_type": "'claims'", "source_description": "by_source.drug_name"},
        )
    )
