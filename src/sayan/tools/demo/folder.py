"""Runs the generator and writes its rows as a project."""

from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from sayan.contract import INPUT_TABLES
from sayan.contract.table import Type
from sayan.engines import local
from sayan.errors import ConfigError
from sayan.sql.quoting import identifier, literal
from sayan.tools.demo import (
    deliveries,
    draws,
    ehr,
    medical,
    pharmacy,
    plans,
    population,
    providers,
    visits,
)

_MARK = "# Written by `sayan demo --members {members} --seed {seed}`.\n"
_PATIENT_EXPORT = "exports/ehr_patients.csv"
_CLAIMS = {"medical_claim": medical.MEDICAL_CLAIM, "pharmacy_claim": pharmacy.PHARMACY_CLAIM}
_SETTINGS = f"""\
# Every member, provider, claim and health record here is made up.
terminology: terminology
terminology_tables: true
marts: all
vars:
  # The claims end in 2025, whose diagnoses give the risk scores of 2026.
  cms_hcc_payment_year: 2026
sources:
  ehr_patients: {_PATIENT_EXPORT}
# Each month's file has new claims, and adjustments and voids of earlier ones.
deliveries:
{"".join(map(deliveries.rule, _CLAIMS))}"""
_INPUTS = {"eligibility": population.ELIGIBILITY, **ehr.INPUTS}


def write_demo(folder: Path, members: int = 1000, seed: int = 1) -> None:
    """Write a project of made-up claims and health records. Equal arguments give equal rows.

    `folder` must be new or empty. If it holds this very demo it is left as it is, edits and all.
    """
    if members < 1:
        raise ConfigError(f"A demo cannot have {members} members. Ask for 1 or more.")
    mark = _MARK.format(members=members, seed=seed)
    try:
        if _is_written(folder, mark):
            return
        folder.mkdir(parents=True, exist_ok=True)
        # An interrupted demo leaves the folder empty, and so can be written again.
        with TemporaryDirectory(dir=folder) as draft:
            Path(draft, "sayan.yml").write_text(mark + _SETTINGS, encoding="utf-8")
            _write_models(Path(draft, "models"))
            _write_rows(Path(draft), members, seed)
            for entry in Path(draft).iterdir():
                entry.rename(folder / entry.name)
    except (OSError, duckdb.IOException) as error:
        raise ConfigError(
            f"Cannot write the demo to {folder}: {error}. Choose another folder."
        ) from error


def _is_written(folder: Path, mark: str) -> bool:
    if not folder.exists() or not any(folder.iterdir()):
        return False
    settings = folder / "sayan.yml"
    if not (settings.is_file() and settings.read_bytes().startswith(mark.encode())):
        raise ConfigError(
            f"{folder} is not empty and is not this demo. Choose a new or empty folder."
        )
    return True


def _write_models(folder: Path) -> None:
    folder.mkdir()
    for model in (resources.files("sayan.tools.demo") / "models").iterdir():
        (folder / model.name).write_bytes(model.read_bytes())


def _write_rows(folder: Path, members: int, seed: int) -> None:
    tables: Mapping[str, str] = {
        **plans.TABLES,
        **providers.tables(members),
        **population.tables(members),
        **visits.TABLES,
        **medical.TABLES,
        **pharmacy.TABLES,
        **ehr.TABLES,
    }
    with (
        TemporaryDirectory(prefix="sayan-demo-") as spill,
        local.connect(Path(spill), ordered=True) as connection,
    ):
        connection.execute(draws.macros(seed))
        for name, query in tables.items():
            connection.execute(f"create temp table {name} as {query}")
        files = {
            f"{name}.parquet": _in_contract_shape(connection, name, query)
            for name, query in _INPUTS.items()
        }
        for table, query in _CLAIMS.items():
            files |= _claim_files(connection, table, query)
        files["terminology/provider.parquet"] = providers.DIRECTORY
        files[_PATIENT_EXPORT] = ehr.PATIENT_EXPORT
        for name, query in files.items():
            path = (folder / name).absolute()
            path.parent.mkdir(exist_ok=True)
            connection.execute(f"copy ({query}) to {literal(path)} (format {path.suffix[1:]})")


def _claim_files(connection: duckdb.DuckDBPyConnection, table: str, query: str) -> dict[str, str]:
    """The path and the query of each file in which the plans sent the claims of `query`."""
    sent = f"sent_{table}"
    connection.execute(f"create temp table {sent} as {deliveries.as_sent(table, query)}")
    rows = _in_contract_shape(connection, table, f"from {sent}")
    return {
        f"{table}/{name}": (
            f"{rows} where file_name = {literal(name)} order by claim_id, claim_line_number"
        )
        for (name,) in connection.execute(f"select distinct file_name from {sent}").fetchall()
    }


def _in_contract_shape(connection: duckdb.DuckDBPyConnection, table: str, query: str) -> str:
    """Every column of the contract, null where `query` lacks it, then the extension columns."""
    supplied = local.describe(connection, query)
    columns = []
    for name, type_ in INPUT_TABLES[table].types.items():
        value = identifier(name) if name in supplied else "null"
        sql_type = "decimal(18,2)" if type_ is Type.FLOAT else type_.sql
        columns.append(f"cast({value} as {sql_type}) as {identifier(name)}")
    columns += [identifier(name) for name in supplied if name.startswith("x_")]
    return f"select {', '.join(columns)} from ({query})"
