"""Prints how a person's risk scores came about."""

from sayan.cli.terminal import Figure, print_table, say
from sayan.tools.explain.risk import ModelScore, Risk
from sayan.tools.explain.risk_diagnoses import Evidence


def print_risk(risk: Risk) -> None:
    say(
        f"{risk.person_id} of {risk.payer or 'no payer'} in {risk.data_source}: payment year"
        f" {risk.payment_year}, on diagnoses to {risk.collection_end_date}",
        "bold cyan",
    )
    age = "unknown" if risk.age is None else risk.age
    say(f"Sex {risk.sex or 'unknown'}, age {age}, OREC {risk.orec}, dual status {risk.dual_status}")
    if risk.payment_risk_score is not None:
        say(f"Payment risk score {risk.payment_risk_score}", "bold")
    for note in risk.notes:
        say(note, "yellow")
    for model in risk.models:
        _print_model(model)
    if risk.uncounted:
        say("\nDiagnoses that did not count", "bold")
        rows = (
            (each.evidence.diagnosis_code, _claim(each.evidence), each.model_version, each.reason)
            for each in risk.uncounted
        )
        print_table(("code", "claim", "model", "because"), rows, null="all", indent="  ")
    say()


def _print_model(model: ModelScore) -> None:
    say(
        f"\n{model.model_version}, segment {model.risk_model_code}: raw score"
        f" {model.raw_risk_score}, weight {model.weight}, normalization"
        f" {model.normalization_factor}",
        "bold",
    )
    rows = (
        (
            each.risk_factor_code,
            Figure(each.coefficient),
            each.evidence and each.evidence.diagnosis_code,
            each.evidence and _claim(each.evidence),
            each.description,
        )
        for each in model.factors
    )
    print_table(("factor", "adds", "code", "claim", "meaning"), rows, null="", indent="  ")


def _claim(evidence: Evidence) -> str:
    return f"{evidence.claim_id} ({evidence.claim_date})"
