"""The code sets and other look-up tables that a project may `ref()` from Tuva's package."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from sayan.engines import local
from sayan.errors import TerminologyError
from sayan.project import Project
from sayan.sql.quoting import typed_table
from sayan.terminology import CODE_SETS, CodeSet, Origin, find_terminology
from sayan.terminology.file_names import code_set_files
from sayan.terminology.folder import is_parquet, reading, set_query
from sayan.terminology.scans import csv_header, parquet_scan

REFERENCE_TABLES = {
    f"{schema}__{name}": f"{schema}.{name}"
    for schema, names in {
        "terminology": (*CODE_SETS, "calendar", "ssa_fips_state"),
        "provider_data": ("provider", "medicare_provider_and_supplier_taxonomy_crosswalk"),
        "reference_data": ("calendar", "ssa_fips_state", "ansi_fips_state"),
    }.items()
    for name in names
}
"""Each model's relation."""

_CALENDAR = """
    select full_date, year(full_date)::integer as year, month(full_date)::integer as month,
        day(full_date)::integer as day, monthname(full_date) as month_name,
        isodow(full_date)::integer as day_of_week_number, dayname(full_date) as day_of_week_name,
        week(full_date)::integer as week_of_year, dayofyear(full_date)::integer as day_of_year,
        strftime(full_date, '%Y%m') as year_month,
        date_trunc('month', full_date)::date as first_day_of_month,
        last_day(full_date) as last_day_of_month,
        strftime(full_date, '%Y%m')::integer as year_month_int
    from (
        select range::date as full_date
        from range(date '1900-01-01', date '2101-01-01', interval 1 day)
    )"""

# The Social Security Administration numbers them in this order, from 01.
_SSA_STATES = """Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware,
    District of Columbia, Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas,
    Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri,
    Montana, Nebraska, Nevada, New Hampshire, New Jersey, New Mexico, New York, North Carolina,
    North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, Puerto Rico, Rhode Island, South Carolina,
    South Dakota, Tennessee, Texas, Utah, Vermont, Virgin Islands, Virginia, Washington,
    West Virginia, Wisconsin, Wyoming"""

_COMPUTED = {
    "calendar": _CALENDAR,
    "ssa_fips_state": typed_table(
        "ssa_fips_state_code, ssa_fips_state_name",
        ((f"{code:02}", name.strip()) for code, name in enumerate(_SSA_STATES.split(","), 1)),
    ),
}


def reference_queries(project: Project, models: Collection[str]) -> dict[str, str]:
    """An absent set is an error: joining to an empty one would lose rows or codes in silence."""
    if not models:
        return {}
    folder = project.terminology_folder
    sets = find_terminology(folder, project.settings.partial_terminology, project.release)
    queries = {}
    for model in models:
        name = model.partition("__")[2]
        if name in _COMPUTED:
            queries[model] = _COMPUTED[name]
        elif not sets[name].present:
            raise TerminologyError(
                f"The project reads {model}, but the code set {name} is not here. Run `sayan"
                f" terminology download {name}`, or name a folder that has it with --terminology."
            )
        elif folder and sets[name].origin is Origin.FOLDER:
            queries[model] = _whole_file(CODE_SETS[name], code_set_files(folder)[name])
        else:
            queries[model] = sets[name].query
    return queries


def _whole_file(code_set: CodeSet, path: Path) -> str:
    """With the columns that Sayan has no use for, since a model may."""
    with reading(code_set, path), local.connect(spill=None, ordered=True) as db:
        is_typed = is_parquet(path)
        names = db.sql(f"from {parquet_scan(path)}").columns if is_typed else csv_header(path)
        folded = [name.strip().lower() for name in names]
        plain = [name for name in folded if name.isidentifier() and folded.count(name) == 1]
        return set_query(db, replace(code_set, columns=tuple(plain)), path)
