"""A project: a folder's files and settings, with the run's options laid over them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from sayan.clock import default_run_time
from sayan.contract import INPUT_TABLES, Domain
from sayan.contract.extensions import Extension
from sayan.copies import lasting_path
from sayan.engines import SparkSession, Target
from sayan.errors import ConfigError
from sayan.inputs.deliveries.rule import Rule
from sayan.paths import user_path
from sayan.project.deliveries import delivery_rules
from sayan.project.host import Host
from sayan.project.options import Options
from sayan.project.settings import ProjectFile, Variables, as_date, mart_names
from sayan.project.source_settings import RawSource
from sayan.strict import parse_yaml, validate
from sayan.terminology import Release, Terminology
from sayan.terminology.cache import PACKAGE_VERSIONS
from sayan.transform.context import Context
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS
from sayan.trust.gate import Gate

PROJECT_FILE = "sayan.yml"


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: ProjectFile
    variables: Variables
    options: Options
    host: Host | None = None

    @property
    def target(self) -> Target:
        session = self.options.target if isinstance(self.options.target, SparkSession) else None
        if session:
            address = "the Spark session"
        elif self.host and (file := self.host.database(self.named_target)):
            address = file
        elif self.options.target is not None:
            address = str(self.options.target)
        elif "://" in self.settings.target:
            address = self.settings.target
        else:
            address = str(self.path(self.settings.target))
        prefix = self.variables.tuva_schema_prefix
        return Target(address, prefix, self.options.memory_limit, session)

    @property
    def named_target(self) -> str | None:
        """The target that an option or sayan.yml names, which wins over the host's."""
        if self.options.target is not None:
            return str(self.options.target)
        return str(self.path(self.settings.target).absolute()) if self._sets_target else None

    @property
    def _sets_target(self) -> bool:
        return "target" in self.settings.model_fields_set

    @property
    def builds_aside(self) -> bool:
        """Whether the project has a target of its own, and an option names another."""
        # The default output of a dbt profile is as often for trials as for production.
        if self.options.target is None or (self.host and not self._sets_target):
            return False
        own = replace(self, options=replace(self.options, target=None)).target.address
        if "://" in own:
            return own != self.target.address
        file = user_path(own).resolve()
        is_in_use = self._sets_target or file.exists()
        return is_in_use and file != user_path(self.target.address).resolve()

    @property
    def given_variables(self) -> dict[str, Any]:
        """Those of `--vars` that are Sayan's."""
        return _meant_for_sayan(self.options, self.host)

    @property
    def terminology_folder(self) -> Path | None:
        if self.options.terminology is not None:
            return user_path(self.options.terminology)
        return self.path(self.settings.terminology) if self.settings.terminology else None

    @property
    def release(self) -> Release:
        variables = self.variables
        return Release(
            bucket=variables.custom_bucket_name,
            version=variables.tuva_core_data_asset_version,
            package_versions={
                package: getattr(variables, f"{package.replace('-', '_')}_data_asset_version")
                for package in PACKAGE_VERSIONS
            },
        )

    @property
    def fill_missing(self) -> bool:
        return self.options.fill_missing or self.settings.fill_missing

    @cached_property
    def timestamp(self) -> datetime:
        if self.options.as_of is None:
            return self.variables.tuva_last_run or default_run_time()
        return datetime.combine(run_date(self.options.as_of), time())

    @property
    def gate(self) -> Gate:
        try:
            return Gate(self.options.gate or self.settings.gate)
        except ValueError:
            raise ConfigError(
                f"--gate must be default, strict or off, not {self.options.gate!r}."
            ) from None

    @property
    def marts(self) -> frozenset[str]:
        if self.options.marts is None:
            return frozenset(self.settings.marts)
        try:
            return frozenset(mart_names(self.options.marts))
        except ValueError as error:
            raise ConfigError(f"--marts {error}.") from None

    @property
    def thresholds(self) -> dict[str, Decimal]:
        own = {name: Decimal(f"{limit:f}") for name, limit in self.settings.thresholds.items()}
        return DEFAULT_THRESHOLDS | own

    @cached_property
    def delivery_rules(self) -> dict[str, list[Rule]]:
        return delivery_rules(self.settings.deliveries, self.folder / PROJECT_FILE)

    @property
    def source_names(self) -> list[str]:
        return [name.lower() for name in self.settings.sources]

    def context(
        self,
        domains: frozenset[Domain],
        terminology: Terminology,
        extensions: Mapping[str, tuple[Extension, ...]],
    ) -> Context:
        return Context(
            domains=domains,
            terminology=terminology,
            extensions=extensions,
            thresholds=self.thresholds,
            attribution_as_of=self.variables.provider_attribution_as_of_date,
            marts=self.marts,
            variables=self.variables,
        )

    def recorded_settings(self) -> dict[str, Any]:
        """The run's options, for its history. The target is left out: it may hold a password."""
        terminology = self.options.terminology
        return {
            "project": str(self.folder.absolute()),
            "terminology": terminology and str(user_path(terminology).absolute()),
            "as_of": self.options.as_of,
            "vars": self.given_variables,
            "fill_missing": self.fill_missing,
            "gate": self.gate,
            "marts": self.options.marts,
        }

    def is_turned_off(self, domain: Domain) -> bool:
        needs_claims = domain is Domain.PROVIDER_ATTRIBUTION and self.is_turned_off(Domain.CLAIMS)
        return needs_claims or getattr(self.variables, f"{domain}_enabled") is False

    @property
    def turned_off_tables(self) -> list[str]:
        return [n for n, table in INPUT_TABLES.items() if self.is_turned_off(table.domains[0])]

    def path(self, setting: str) -> Path:
        """Paths in the project file are relative to it."""
        return self.folder / user_path(setting)

    def relative(self, file: Path) -> Path:
        """A file's name wherever the project lies, and whatever folder it is run from."""
        if lasting := lasting_path(file):
            return lasting
        return file.relative_to(self.folder) if file.is_relative_to(self.folder) else file

    def source(self, name: str) -> RawSource:
        """An entry of `sources`, by its lower-cased name."""
        return next(each for given, each in self.settings.sources.items() if given.lower() == name)

    def domains(self, supplied: Collection[str]) -> frozenset[Domain]:
        """The enabled domains, given the input tables that are there."""
        enabled = set()
        for domain in Domain:
            switch = getattr(self.variables, f"{domain}_enabled")
            present = any(domain in INPUT_TABLES[table].domains for table in supplied)
            if present if switch is None else switch:
                enabled.add(domain)
        if Domain.CLAIMS not in enabled:
            if self.variables.provider_attribution_enabled:
                raise ConfigError(
                    "provider_attribution_enabled needs claims. Set claims_enabled to true and"
                    " supply the claims tables, or turn attribution off."
                )
            enabled.discard(Domain.PROVIDER_ATTRIBUTION)
        return frozenset(enabled)


def run_date(as_of: date | str) -> date:
    try:
        return as_date(as_of)
    except ValueError as error:
        raise ConfigError(f"--as-of {error}, not {as_of!r}.") from None


def read_project(
    folder: Path, options: Options, *, find_host: Callable[[Path], Host | None]
) -> Project:
    if not folder.is_dir():
        state = "is a file, not a folder" if folder.exists() else "does not exist"
        raise ConfigError(
            f"{folder} {state}. Name a folder that holds {PROJECT_FILE}, or files named for"
            " Input Layer tables, such as medical_claim.csv."
        )
    file = folder / PROJECT_FILE
    settings = validate(ProjectFile, _read(file), str(file))
    variables = settings.vars or {}
    validate(Variables, variables, f"{file}, under vars")
    host = find_host(folder)
    chosen = variables | _meant_for_sayan(options, host)
    merged = validate(Variables, host.variables(chosen) if host else chosen, "--vars")
    project = Project(folder, settings, merged, options, host)
    # These check their options, which is best done before the target is opened.
    _ = project.timestamp, project.gate, project.marts, project.delivery_rules
    return project


def bare_target(options: Options) -> Target:
    """The target that the options name, whatever project the working folder may hold."""
    variables = validate(Variables, parse_variables(options), "vars")
    return Project(Path(), ProjectFile.model_validate({}), variables, options).target


def _read(file: Path) -> Any:
    try:
        for entry in () if file.exists() else file.parent.iterdir():
            if entry.name.lower().removesuffix(".txt") in (PROJECT_FILE, "sayan.yaml"):
                raise ConfigError(f"{entry} would be ignored. Rename it to {PROJECT_FILE}.")
        return parse_yaml(file.read_bytes(), str(file)) if file.exists() else {}
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}.") from None


def _meant_for_sayan(options: Options, host: Host | None) -> dict[str, Any]:
    given = parse_variables(options)
    return host.meant_for_sayan(given) if host else given


def parse_variables(options: Options) -> dict[str, Any]:
    given = options.vars or {}
    parsed = parse_yaml(given, "--vars") if isinstance(given, str) else given
    if not isinstance(parsed, Mapping):
        raise ConfigError("--vars must be a YAML mapping, such as '{claims_enabled: true}'.")
    return dict(parsed)
