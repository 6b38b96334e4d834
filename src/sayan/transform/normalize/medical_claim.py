"""Normalized medical claim lines: each input line with its claim's header values."""

from collections.abc import Iterable, Iterator, Mapping

from sayan.sql.expressions import as_text, clean, fingerprint, hyphenated, listed, same
from sayan.sql.model import ROW, Model, view
from sayan.sql.run_date import LAST_RUN
from sayan.terminology.states import is_kept
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import (
    DRG,
    HEADER_CODES,
    LINE_CODES,
    LOOKUP_DATE,
    join_label,
    with_lookup_date,
)
from sayan.transform.normalize.rows import (
    CLAIM,
    POSITIONS,
    copied,
    inserted,
    moved_last,
    promoted,
    select_list,
)

CLAIM_TYPES = ("institutional", "professional", "undetermined")
DIAGNOSES = "_sayan_diagnoses"
"""A fingerprint, equal for lines that were supplied with the same diagnoses."""
_UNDETERMINED = "line.claim_type = 'undetermined'"


def models(context: Context) -> Iterator[Model]:
    columns = [name for name in _values(context) if name not in (ROW, LOOKUP_DATE, DIAGNOSES)]
    yield view(
        "intermediate.normalized__medical_claim",
        "a medical claim line",
        normalized_lines(context, columns),
    )


def normalized_lines(context: Context, columns: Iterable[str]) -> str:
    """A query for some columns of the normalized lines, with only the joins that they need."""
    values = _values(context)
    selected = select_list({name: values[name] for name in columns})
    needed: list[str] = []
    for alias, join in reversed(_joins().items()):
        if any(f"{alias}." in text for text in (selected, *needed)):
            needed.insert(0, join)
    lines = with_lookup_date(promoted("medical_claim"))
    return "\n".join([f"select {selected} from {lines} as line", *needed])


def _values(context: Context) -> dict[str, str]:
    day = f"line.{LOOKUP_DATE}"
    values = copied("medical_claim", "line") | _dates() | _code_positions()
    added: dict[str, Mapping[str, str]] = {}

    for code in HEADER_CODES:
        own = f"case when {code.unverified_on(context, 'line', day)} then {code.key_on('line')} end"
        values[f"{code.name}_code"] = _or_own(
            f"header.{code.name}_code", f"coalesce({code.name}.code, {own})"
        )
    for claim_type, code in LINE_CODES.items():
        values[f"{code.name}_code"] = f"""coalesce({code.name}.code, case
            when {_takes(claim_type)} and {code.unverified_on(context, "line", day)}
            then {code.key_on("line")} end)"""
    for code in (*HEADER_CODES, *LINE_CODES.values()):
        added[f"{code.name}_code"] = {f"{code.name}_description": f"{code.name}.description"}

    for role in ("rendering", "billing"):
        values[f"{role}_npi"] = (
            f"case when {is_kept(role, day)} or {_UNDETERMINED} then line.{role}_npi end"
        )
        added[f"{role}_tin"] = {f"{role}_name": f"{role}.name"}
    values["facility_npi"] = _FACILITY_NPI
    added["facility_npi"] = {"facility_name": "facility.name"}

    line_id = hyphenated("line.claim_id", as_text("line.claim_line_number"), "line.data_source")
    trailing = ("data_source", "in_network_flag", "file_date", "ingest_datetime", "file_name")
    return {
        "medical_claim_id": line_id,
        **moved_last(inserted(values, added), trailing),
        "tuva_last_run": LAST_RUN,
        **context.carried("medical_claim", "line"),
        ROW: f"line.{ROW}",
        LOOKUP_DATE: day,
        DIAGNOSES: fingerprint(
            "line.diagnosis_code_type",
            *(f"line.diagnosis_{part}_{n}" for n in POSITIONS for part in ("code", "poa")),
        ),
    }


def _or_own(claim_value: str, own_value: str) -> str:
    """An undetermined line keeps its own value where its claim has none."""
    return f"coalesce({claim_value}, case when {_UNDETERMINED} then {own_value} end)"


_FACILITY_NPI = _or_own("header.facility_npi", "line.facility_npi")


def _takes(claim_type: str) -> str:
    return f"line.claim_type in ('{claim_type}', 'undetermined')"


def _dates() -> dict[str, str]:
    # A professional claim has no header row when its lines agree, so each line's date serves.
    start, end = (
        f"coalesce(header.{name}, case when {_takes('professional')} then line.{name} end)"
        for name in ("claim_start_date", "claim_end_date")
    )
    return {
        "claim_start_date": start,
        "claim_end_date": _or_own(end, start),
        "admission_date": _or_own("header.admission_date", "line.admission_date"),
        "discharge_date": _or_own("header.discharge_date", "line.discharge_date"),
    }


def _code_positions() -> dict[str, str]:
    values = {}
    for n in POSITIONS:
        values[f"diagnosis_code_{n}"] = clean(f"line.diagnosis_code_{n}")
        values[f"procedure_code_{n}"] = _or_own(
            f"procedures.code_{n}", clean(f"line.procedure_code_{n}")
        )
        values[f"procedure_date_{n}"] = _or_own(f"procedures.date_{n}", f"line.procedure_date_{n}")
    return values


def _joins() -> dict[str, str]:
    """By alias, each after the ones that it reads."""
    by_position = ", ".join(
        f"max(case when code_position = {n} then code end) as code_{n},"
        f" max(case when code_position = {n} then procedure_date end) as date_{n}"
        for n in POSITIONS
    )
    joins = {
        "header": "left join intermediate.medical_claim_header as header"
        f" on {same('header', 'line', CLAIM)}",
        "procedures": f"""left join (
            select {listed(CLAIM)}, {by_position}
            from intermediate.medical_claim_header_procedure group by {listed(CLAIM)}
        ) as procedures on {same("procedures", "line", CLAIM)}""",
    }
    for code in HEADER_CODES:
        code_set = code.set_on("line")
        if code is DRG:
            code_set = f"coalesce(header.drg_code_set, {code_set})"
        key = _or_own(f"header.{code.name}_code", code.key_on("line"))
        joins[code.name] = join_label(code.name, code_set, key)
    for claim_type, code in LINE_CODES.items():
        key = f"case when {_takes(claim_type)} then {code.key_on('line')} end"
        joins[code.name] = join_label(code.name, code.set_on("line"), key)
    npis = {
        "rendering": "line.rendering_npi",
        "billing": "line.billing_npi",
        "facility": _FACILITY_NPI,
    }
    for role, npi in npis.items():
        joins[role] = f"left join intermediate.claim_npi as {role} on {role}.npi = {npi}"
    return joins
