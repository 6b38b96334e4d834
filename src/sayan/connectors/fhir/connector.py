"""The settings of `kind: fhir`, and the order of the work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Literal

from duckdb import DuckDBPyConnection
from pydantic import Field

from sayan.connectors.base import NO_TABLE, Connector, Extract, Tally, Workspace, all_present
from sayan.connectors.fhir import (
    claims,
    clinical,
    coverage,
    enrollment,
    extensions,
    files,
    links,
    medications,
    observations,
    patients,
    providers,
    reading,
    spans,
    unread,
    whole_claims,
)
from sayan.connectors.fhir.datatypes import define_macros
from sayan.connectors.fhir.mapping import (
    ResourceMapping,
    check_values,
    stage,
    table_rows,
    tallies,
)
from sayan.contract.shortfall import Shortfall
from sayan.errors import ConfigError, InputError, did_you_mean

_NOT_ROWS = {"(other)": "not a FHIR resource", "(deletion)": "a request to delete a resource"}


class FhirConnector(Connector):
    """Reads a FHIR R4 export: NDJSON, bundles or single resources."""

    path: str = Field(
        min_length=1,
        description="The export: a file, or a folder that is read with its subfolders.",
    )
    data_source: str = Field("fhir", min_length=1, description="The label of every row.")
    person_identifier: str | None = Field(
        None,
        description="The system of the Patient identifier that is `person_id`, such as the member"
        " number that claims use. Without it or a crosswalk, `person_id` is the Patient's id.",
    )
    crosswalk: str | None = Field(
        None, description="A file that gives the `person_id` for each `patient_id`."
    )
    roster: str | None = Field(
        None, description="A file of who was enrolled when. It takes the place of Coverage."
    )
    payer: str | None = Field(
        None, description="The payer of all claims and enrollment, in place of the export's."
    )
    plan: str | None = Field(
        None, description="The plan of all claims and enrollment, in place of the export's."
    )
    extensions: dict[str, dict[str, str]] = Field(
        default_factory=dict,
        description="By table, extension columns, each with the `url` of its FHIR extension.",
    )

    reads_date: ClassVar[Literal["never", "month", "day"]] = "never"

    def files(self, workspace: Workspace) -> Sequence[Path] | None:
        lists = [workspace.path(setting) for setting in (self.crosswalk, self.roster) if setting]
        return all_present(chain(files.candidates(workspace.path(self.path)), lists))

    @classmethod
    def recognise(cls, path: Path) -> dict[str, Any] | None:
        return {"path": path} if files.holds_resources(path) else None

    def extract(self, workspace: Workspace) -> Extract:
        terms = coverage.Terms(self.payer, self.plan, self.roster is not None)
        known = self._mappings(terms)
        export = workspace.path(self.path)
        found, notices = files.find(export)
        with files.unnamed(export, found, {each.resource for each in known}):
            extract = self._map(workspace, found, known, terms)
        return replace(extract, notices=[*notices, *extract.notices])

    def _map(
        self,
        workspace: Workspace,
        found: Sequence[Path],
        known: Sequence[ResourceMapping],
        terms: coverage.Terms,
    ) -> Extract:
        db = workspace.db
        define_macros(db)
        define_macros(db, claims.MACROS)
        export = workspace.path(self.path)
        notices = reading.read(workspace, export, found, sorted({each.resource for each in known}))
        counts = dict(db.execute("select type, count(*) from resource group by type").fetchall())
        if not any(each.resource in counts for each in known if each.table != NO_TABLE):
            raise InputError(
                "holds no FHIR resource of a type that Sayan reads,"
                " such as Patient or ExplanationOfBenefit. Check the connector's path.",
                export,
            )

        extended = [
            extensions.extend(each, self.extensions.get(each.table, {}), workspace.extension_prefix)
            for each in known
            if each.resource in counts or each is patients.PATIENT
        ]
        mappings = [mapping for mapping, _ in extended]
        for mapping in mappings:
            stage(db, mapping)
        links.build(db, mappings)
        patients.collect_identifiers(db, mappings)
        crosswalk = workspace.path(self.crosswalk) if self.crosswalk else None
        notices += patients.link_persons(workspace, self.person_identifier, crosswalk)
        notices += self._settle(db, mappings)

        counted = list(self._without_table(db, known))
        shortfalls: list[Shortfall] = []
        queries: dict[str, list[str]] = {}
        for mapping, added in extended:
            if own := list(tallies(db, mapping, self.data_source)):
                counted += own
                query = table_rows(mapping, self.data_source, added)
                queries.setdefault(mapping.table, []).append(query)
                notices += [*check_values(db, mapping), *links.unresolved(db, mapping)]
                notices += unread.notices(db, mapping)
                shortfalls += unread.shortfalls(db, mapping, self.data_source)
        if self.roster:
            listed = enrollment.from_roster(
                workspace,
                workspace.path(self.roster),
                terms,
                self.data_source,
                from_cms=_is_from_cms(db, mappings),
            )
            queries.setdefault("eligibility", []).append(listed.tables["eligibility"])
            counted += listed.tallies
            notices += listed.notices
        elif any(tally.reason == coverage.ENTITLEMENT for tally in counted):
            notices.append(
                "FHIR: CMS's Coverage gives years of Medicare entitlement, not the months that"
                " the claims cover, so it makes no member months. Set the connector's roster."
            )
        if failures := counts.get("OperationOutcome"):
            notices.append(
                f"FHIR: the export has {failures:,} OperationOutcome resource(s), in which the"
                " server may report what it left out."
            )
        tables = {table: " union all by name ".join(parts) for table, parts in queries.items()}
        return Extract(tables, counted, notices, shortfalls=shortfalls)

    def _mappings(self, terms: coverage.Terms) -> list[ResourceMapping]:
        known = [
            *providers.MAPPINGS,
            patients.PATIENT,
            *clinical.MAPPINGS,
            *observations.MAPPINGS,
            *medications.MAPPINGS,
            coverage.mapping(terms),
            *claims.mappings(terms),
        ]
        tables = sorted({each.table for each in known} - {NO_TABLE})
        for table in self.extensions.keys() - tables:
            advice = did_you_mean(table, tables) or f" Use one of: {', '.join(tables)}."
            raise ConfigError(f"The fhir connector's extensions: {table} is not a table.{advice}")
        return known

    def _without_table(
        self, db: DuckDBPyConnection, known: Sequence[ResourceMapping]
    ) -> Iterator[Tally]:
        tables = {each.resource: each.table for each in known}
        counts = db.execute(
            "select type, count(*) from resource where counted group by 1 order by 1"
        )
        for kind, count in counts.fetchall():
            if tables.get(kind, NO_TABLE) == NO_TABLE:
                use = "only fills in other rows" if kind in tables else "has no table"
                yield Tally(self.data_source, NO_TABLE, count)
                yield Tally(
                    self.data_source, NO_TABLE, count, reason=_NOT_ROWS.get(kind, f"{kind} {use}")
                )

    def _settle(self, db: DuckDBPyConnection, mappings: Sequence[ResourceMapping]) -> list[str]:
        """The decisions that need more than one resource. Gives notices."""
        has_reports = any(each.resource == observations.REPORT.resource for each in mappings)
        observations.find_orders(db, has_reports=has_reports)
        claim_mappings = [each for each in mappings if each.resource == "ExplanationOfBenefit"]
        for mapping in claim_mappings:
            whole_claims.drop_superseded(db, mapping)
            whole_claims.drop_replaced(db, mapping)
            if mapping.table == "medical_claim":
                whole_claims.collect_codes(db, mapping)
        notices: list[str] = []
        for mapping in mappings:
            if mapping.resource == "Coverage":
                spans.list_claims(db, claim_mappings)
                spans.restore_ended(db, mapping)
                if self.payer is None:
                    notices += spans.name_payers(db, mapping)
                spans.drop_repeated(db, mapping)
        return notices


def _is_from_cms(db: DuckDBPyConnection, mappings: Sequence[ResourceMapping]) -> bool:
    """A Patient of version 3 does not show it, but its claims and Coverages do."""
    return any(
        db.execute(f"select 1 from {each.staged} where from_cms limit 1").fetchall()
        for each in mappings
        if "from_cms" in each.columns
    )
