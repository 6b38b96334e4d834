"""Input rows for tests. What a row leaves out is null."""

import json
from datetime import date
from functools import cache

import duckdb

from sayan.contract import INPUT_TABLES
from sayan.sql.quoting import identifier, literal

MEMBER = {"person_id": "P1", "member_id": "M1", "payer": "Acme", "plan": "gold"}

# Made-up NPIs with a valid check digit. All but the last are in the test provider table.
HOSPITAL_X = "1000000004"
HOSPITAL_Y = "1000000012"
CLINICIAN_P = "1000000020"
CLINICIAN_Q = "1000000038"
UNLISTED_NPI = "1234567893"


def day(text):
    """`3/5` is 5 March 2024; anything else is an ISO date."""
    if text is None or isinstance(text, date):
        return text
    return date(2024, *map(int, text.split("/"))) if "/" in text else date.fromisoformat(text)


def span(start="1/1", end="12/31", **columns):
    return {
        **MEMBER,
        "enrollment_start_date": day(start),
        "enrollment_end_date": day(end),
        **columns,
    }


def line(claim_id, start, end=..., *, n=1, **columns):
    """A medical line whose claim and line both run from `start` to `end`."""
    first, last = day(start), day(start if end is ... else end)
    return {
        **MEMBER,
        "claim_id": claim_id,
        "claim_line_number": n,
        "claim_start_date": first,
        "claim_end_date": last,
        "claim_line_start_date": first,
        "claim_line_end_date": last,
        **columns,
    }


def professional(claim_id, start, end=..., *, pos="11", hcpcs="99213", **columns):
    codes = {"claim_type": "professional", "place_of_service_code": pos, "hcpcs_code": hcpcs}
    return line(claim_id, start, end, **codes | columns)


def institutional(claim_id, start, end=..., *, bill="131", rev=None, hcpcs=None, **columns):
    codes = {"bill_type_code": bill, "revenue_center_code": rev, "hcpcs_code": hcpcs}
    usual = {"claim_type": "institutional", "facility_npi": HOSPITAL_X}
    return line(claim_id, start, end, **usual | codes | columns)


def inpatient(claim_id, start, end, *, bill="111", rev="0120", drg="193", disp="01", **columns):
    stay = {
        "admission_date": day(start),
        "discharge_date": day(end),
        "drg_code_type": "ms-drg",
        "drg_code": drg,
        "discharge_disposition_code": disp,
    }
    return institutional(claim_id, start, end, bill=bill, rev=rev, **stay | columns)


def fill(claim_id, dispensed, *, n=1, **columns):
    dates = {"dispensing_date": day(dispensed), "paid_date": day(dispensed)}
    return {**MEMBER, "claim_id": claim_id, "claim_line_number": n, **dates, **columns}


@cache
def _writer():
    return duckdb.connect()


def write_parquet(path, rows, types):
    """Write rows with the columns in `types`, and any further ones as text."""
    types = {name: "varchar" for row in rows for name in row if name not in types} | types
    texts = [{k: v if v is None else str(v) for k, v in row.items()} for row in rows]
    cells = json.dumps([[row.get(name) for name in types] for row in texts])
    columns = ", ".join(
        f"cast(cells[{place}] as {kind}) as {identifier(name)}"
        for place, (name, kind) in enumerate(types.items(), 1)
    )
    source = """select unnest(from_json($cells, '[["varchar"]]')) as cells"""
    _writer().execute(
        f"copy (select {columns} from ({source})) to {literal(path)} (format parquet)",
        {"cells": cells},
    )


def write_inputs(folder, tables, types=None):
    """Write Input Layer tables as Parquet. `types` gives, by table, types that differ."""
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in tables.items():
        contract = {name: kind.sql for name, kind in INPUT_TABLES[table].types.items()}
        rows = [{"data_source": "s1", **row} for row in rows]
        write_parquet(folder / f"{table}.parquet", rows, contract | (types or {}).get(table, {}))
    return folder
