"""Normalized enrollment spans."""

from collections.abc import Iterator

from sayan.sql.expressions import as_text, hyphenated, strip, union_all
from sayan.sql.model import Model, shared, view
from sayan.sql.run_date import LAST_RUN
from sayan.transform.context import Context
from sayan.transform.normalize.rows import copied, moved_last, promoted, select_list

SPAN_END = "nullif(span.enrollment_end_date, date '9999-12-31')"
"""Null for an open span."""


def models(context: Context) -> Iterator[Model]:
    yield _state_spellings()
    yield _eligibility(context)


def _state_spellings() -> Model:
    spellings = union_all(
        f"select lower({strip(f'ansi_fips_state_{form}')}) as spelling, *"
        " from code_sets.ansi_fips_state"
        for form in ("abbreviation", "code", "name")
    )
    return shared(
        "intermediate.state_spelling",
        "a way to write a state",
        f"""
        select spelling, ansi_fips_state_code, ansi_fips_state_name, ansi_fips_state_abbreviation
        from ({spellings}) as spellings
        qualify row_number() over (partition by spelling order by ansi_fips_state_code) = 1""",
    )


def _eligibility(context: Context) -> Model:
    start = as_text("span.enrollment_start_date")
    values = {
        "eligibility_id": hyphenated(
            "span.person_id", "span.member_id", start, "span.payer", "span.plan", "span.data_source"
        ),
        **copied("eligibility", "span"),
        "enrollment_end_date": SPAN_END,
        "fips_state_code": "states.ansi_fips_state_code",
        "normalized_state_name": "states.ansi_fips_state_name",
        "fips_state_abbreviation": "states.ansi_fips_state_abbreviation",
        **context.carried("eligibility", "span"),
        "tuva_last_run": LAST_RUN,
    }
    trailing = ("file_date", "file_name", "ingest_datetime", "tuva_last_run", "data_source")
    return view(
        "normalized_layer.normalized__eligibility",
        "an enrollment span",
        f"""
        select {select_list(moved_last(values, trailing))}
        from {promoted("eligibility")} as span
        left join intermediate.state_spelling as states
            on states.spelling = lower({strip("span.state")})""",
    )
