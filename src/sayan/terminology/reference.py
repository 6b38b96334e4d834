"""The look-up tables that users can join: the code sets and the calendar, under Tuva's names."""

from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

from sayan.engines import local
from sayan.errors import TerminologyError
from sayan.sql.quoting import parquet_rows, typed_table
from sayan.terminology.catalog import CODE_SETS
from sayan.terminology.code_set import CodeSet, Origin, Terminology
from sayan.terminology.file_names import code_set_files
from sayan.terminology.file_query import is_parquet, reading, set_query
from sayan.terminology.scans import csv_header

REFERENCE_TABLES = {
    f"{schema}.{name}": name
    for schema, names in {
        "provider_data": ("provider", "medicare_provider_and_supplier_taxonomy_crosswalk"),
        "terminology": (*CODE_SETS, "calendar", "ssa_fips_state"),
        "reference_data": ("calendar", "ssa_fips_state", "ansi_fips_state"),
    }.items()
    for name in names
}
"""Each relation's set. Some sets have two relations, of which the first holds the rows."""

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


@dataclass(frozen=True)
class ReferenceSets:
    """The sets behind `REFERENCE_TABLES`, as they stand for one command."""

    terminology: Terminology
    folder: Path | None

    def has(self, name: str) -> bool:
        return name in _COMPUTED or self.terminology[name].present

    def is_in_target(self, name: str) -> bool:
        return name not in _COMPUTED and self.terminology[name].origin is Origin.TARGET

    def version(self, name: str) -> str | None:
        """Changes whenever the rows or columns may. None if nothing would tell."""
        if name in _COMPUTED:
            return f"computed {crc32(_COMPUTED[name].encode()):08x}"
        if self.is_in_target(name) or not self.has(name):
            return None
        found = self.terminology[name]
        return f"{found.origin} {found.version} of {', '.join(found.code_set.columns)}"

    def query(self, name: str, reader: str) -> str:
        """An absent set is an error: a join to an empty one would lose rows or codes in silence."""
        if name in _COMPUTED:
            return _COMPUTED[name]
        found = self.terminology[name]
        if not found.present:
            raise TerminologyError(
                f"{reader} reads the code set {name}, which is not here. Run `sayan terminology"
                f" download {name}`, or name a folder that has it with --terminology."
            )
        if self.folder and found.origin is Origin.FOLDER:
            return _whole_file(found.code_set, code_set_files(self.folder)[name])
        return found.query


def _whole_file(code_set: CodeSet, path: Path) -> str:
    """With the columns that Sayan has no use for, since a model may."""
    with reading(code_set, path), local.connect(spill=None, ordered=True) as db:
        is_typed = is_parquet(path)
        names = db.sql(f"from {parquet_rows(path)}").columns if is_typed else csv_header(path)
        folded = [name.strip().lower() for name in names]
        plain = [name for name in folded if name.isidentifier() and folded.count(name) == 1]
        return set_query(db, replace(code_set, columns=tuple(plain)), path)
