"""`sayan explain risk`: a person's risk scores, factor by factor, read back from the target."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from sayan.engines import Engine
from sayan.errors import ConfigError
from sayan.sql.quoting import literal
from sayan.store import history
from sayan.store.format import require_build
from sayan.tools.explain.lookup import Fields, require_source, select
from sayan.tools.explain.risk_diagnoses import Diagnoses, Evidence, Uncounted, of_member_year
from sayan.transform.marts.cms_hcc import tables
from sayan.transform.marts.cms_hcc.factors import FACTORS
from sayan.transform.marts.cms_hcc.members import MEMBERS
from sayan.transform.marts.cms_hcc.month_sets import has
from sayan.transform.marts.cms_hcc.periods import COLLECTION_MONTHS
from sayan.transform.marts.cms_hcc.rules import COEFFICIENTS, MODEL_YEARS

_DUAL_LEVELS = {"F": "full", "P": "partial", "N": "none"}
_ASSUMPTIONS = {
    "medicaid_dual_status_default": "There is no dual_status_code, so non-dual is assumed.",
    "orec_default": "The reason for entitlement is inferred from age and medicare_status_code.",
    "institutional_status_default": (
        "There is no long_term_institutional_flag, so community is assumed."
    ),
}


@dataclass(frozen=True, kw_only=True)
class Factor:
    factor_type: str
    risk_factor_code: str
    description: str
    coefficient: Decimal
    evidence: Evidence | None
    """For a disease, the earliest claim that gives it."""


@dataclass(frozen=True, kw_only=True)
class ModelScore:
    model_version: str
    risk_model_code: str
    weight: Decimal
    normalization_factor: Decimal
    raw_risk_score: Decimal
    factors: list[Factor]


@dataclass(frozen=True, kw_only=True)
class Risk:
    person_id: str
    payer: str | None
    data_source: str
    payment_year: int
    collection_end_date: date
    sex: str | None
    age: int | None
    orec: str
    dual_status: str
    notes: list[str]
    payment_risk_score: Decimal | None
    """None for someone whom V24 and V28 do not score."""
    models: list[ModelScore]
    uncounted: list[Uncounted]


def explain_risk(
    engine: Engine, person_id: str, source: str | None = None, year: int | None = None
) -> list[Risk]:
    """One explanation for each payer and source, as of the year's last collection month.

    Without `year`, it is that of the yearly tables, or else the member's latest.
    """
    require_build(engine, history.RUNS.name)
    if not engine.find(MEMBERS):
        raise ConfigError(
            f"{engine.label} has no risk scores. Build with `--marts cms_hcc`, or name cms_hcc"
            " under `marts` in sayan.yml."
        )
    members = select(
        engine,
        f"""
        select member.*, collected.collection_end_date
        from {MEMBERS} as member
        join {COLLECTION_MONTHS} as collected on collected.data_source = member.data_source
            and collected.payment_year = member.payment_year and collected.is_final
        where person_id = {literal(person_id)}
        order by member.data_source, payer, member.is_reported, member.payment_year""",
    )
    if not members:
        raise ConfigError(
            "No Medicare member of a scored year has that person_id. Give it exactly as"
            " core.eligibility spells it. Only spans whose payer_type is medicare or null count."
        )
    require_source(source, (each["data_source"] for each in members), "member")
    of_source = [each for each in members if source in (None, each["data_source"])]
    of_year = [each for each in of_source if year in (None, each["payment_year"])]
    if not of_year:
        years = ", ".join(map(str, sorted({each["payment_year"] for each in of_source})))
        raise ConfigError(f"That member has no payment year {year}. Give --year one of {years}.")
    preferred = {(each["data_source"], each["payer"]): each for each in of_year}
    return [_risk(engine, member) for member in preferred.values()]


def _risk(engine: Engine, member: Fields) -> Risk:
    factors = select(
        engine,
        f"""
        select coefficient.*, model.weight, model.normalization
        from {FACTORS} as factor
        join {COEFFICIENTS} as coefficient on coefficient.factor_number = factor.factor_number
        join {MODEL_YEARS} as model on model.model_version = coefficient.model_version
            and model.payment_year = {literal(member["rules_year"])}
        where {of_member_year(member)} and {has("factor.months", member["final_bit"])}
        order by factor_type, coefficient.factor_number""",
    )
    versions = sorted({factor["model_version"] for factor in factors})
    is_new = not member["continuing_months"] & member["final_bit"]
    diagnoses = Diagnoses(engine, member, versions, is_new=is_new)
    return Risk(
        person_id=member["person_id"],
        payer=member["payer"],
        data_source=member["data_source"],
        payment_year=member["payment_year"],
        collection_end_date=member["collection_end_date"],
        sex=member["sex"],
        age=member["age"],
        orec=member["orec"],
        dual_status=_DUAL_LEVELS[member["dual_level"]],
        notes=list(_notes(member, is_new=is_new)),
        payment_risk_score=_payment_score(engine, member),
        models=[
            _model_score([each for each in factors if each["model_version"] == version], diagnoses)
            for version in versions
        ],
        uncounted=list(diagnoses.uncounted()),
    )


def _payment_score(engine: Engine, member: Fields) -> Decimal | None:
    key = ("person_id", "data_source", "collection_end_date")
    scores = engine.rows(f"""
        select payer, payment_risk_score from {tables.SCORES_MONTHLY.name}
        where {" and ".join(f"{name} = {literal(member[name])}" for name in key)}""")
    return next((round(score, 3) for payer, score in scores if payer == member["payer"]), None)


def _from_thousandths(value: int) -> Decimal:
    return Decimal(value).scaleb(-3)


def _model_score(factors: list[Fields], diagnoses: Diagnoses) -> ModelScore:
    model = factors[0]
    return ModelScore(
        model_version=model["model_version"],
        risk_model_code=model["risk_model_code"],
        weight=_from_thousandths(model["weight"]),
        normalization_factor=_from_thousandths(model["normalization"]),
        raw_risk_score=_from_thousandths(sum(each["thousandths"] for each in factors)),
        factors=[
            Factor(
                factor_type=each["factor_type"],
                risk_factor_code=each["risk_factor_code"],
                description=each["description"],
                coefficient=_from_thousandths(each["thousandths"]),
                evidence=diagnoses.behind(each) if each["factor_type"] == "Disease" else None,
            )
            for each in factors
        ],
    )


def _notes(member: Fields, *, is_new: bool) -> Iterator[str]:
    if not member["is_scorable"]:
        yield "There is no score without a birth_date, and female or male as the sex."
        return
    if member["is_esrd"]:
        yield "V24 and V28 do not score members with ESRD."
        if member["has_transplant"]:
            yield "Transplant and graft scores are not covered."
    if member["enrollment_status_default"]:
        yield "There is no enrollment_status, so the member is taken as " + (
            "new: a month of the collection year is not covered."
            if is_new
            else "continuing: every month of the collection year so far is covered."
        )
    yield from (note for flag, note in _ASSUMPTIONS.items() if member[flag])
    if member["rules_year"] != member["payment_year"]:
        yield f"The tables of {member['rules_year']} stand in for this year's."
