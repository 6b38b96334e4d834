"""The code sets that ship with Sayan: derived ones in `bundle/`, small ones in `stated/`."""

from datetime import date
from pathlib import Path
from zlib import crc32

from sayan.sql.quoting import parquet_rows
from sayan.terminology.code_set import CodeSet, Origin, SetInForce
from sayan.terminology.scans import csv_header, csv_scan

BUNDLE_HORIZON = date(2027, 3, 31)
STATED_SETS_REVIEWED = date(2026, 12, 31)

BUNDLE = Path(__file__).with_name("bundle")
_STATED = Path(__file__).with_name("stated")

# Their publishers allow more codes than are stated here.
_OPEN_SETS = {
    "act_site",
    "immunization_route_code",
    "immunization_status_reason",
    "observation_type",
    "payer_type",
    "revenue_center",
}


def bundled_set(code_set: CodeSet) -> SetInForce | None:
    columns = ", ".join(code_set.columns)
    derived = BUNDLE / f"{code_set.name}.parquet"
    stated = _STATED / f"{code_set.name}.csv"
    if derived.exists():
        query = f"select {columns} from {parquet_rows(derived)}"
        return _in_force(code_set, query, BUNDLE_HORIZON, derived)
    if stated.exists():
        query = f"select {columns} from {_stated_scan(stated)}"
        return _in_force(code_set, query, STATED_SETS_REVIEWED, stated)
    if code_set.name == "bill_type":
        return _bill_types(code_set)
    return None


def _bill_types(code_set: CodeSet) -> SetInForce:
    """Any kind of facility may send any kind of bill."""
    facilities = _STATED / "bill_type_facility.csv"
    frequencies = _STATED / "bill_type_frequency.csv"
    query = f"""
        select
            facility.code || frequency.code as bill_type_code,
            facility.label || ': ' || frequency.label as bill_type_description
        from {_stated_scan(facilities)} as facility
        cross join {_stated_scan(frequencies)} as frequency
    """
    return _in_force(code_set, query, STATED_SETS_REVIEWED, facilities, frequencies)


def _stated_scan(path: Path) -> str:
    return csv_scan(path, csv_header(path))


def _in_force(code_set: CodeSet, query: str, horizon: date, *files: Path) -> SetInForce:
    # By content, because installing the same release again changes every file's time.
    checksum = crc32(b"".join(file.read_bytes() for file in files))
    return SetInForce(
        code_set,
        Origin.BUNDLE,
        version=f"{checksum:08x}",
        closed=code_set.name not in _OPEN_SETS,
        horizon=horizon,
        query=query,
        # The stated sets seldom gain a code, so one that they lack is nearly always a mistake.
        tests_past_horizon=files[0].parent == _STATED,
    )
