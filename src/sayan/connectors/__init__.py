"""Connectors map a standard delivery to the Input Layer. See docs/connectors.md to add one."""

from importlib import import_module
from importlib.metadata import entry_points
from typing import cast

from sayan.connectors.base import NO_TABLE, Connector, Extract, Tally, Workspace, listed_files
from sayan.contract.shortfall import Shortfall
from sayan.errors import ConfigError, did_you_mean

__all__ = [
    "BUILT_IN",
    "NO_TABLE",
    "Connector",
    "Extract",
    "Shortfall",
    "Tally",
    "Workspace",
    "connector_kinds",
    "find_connector",
    "listed_files",
]

BUILT_IN = {"cclf": "CclfConnector", "fhir": "FhirConnector"}
_GROUP = "sayan.connectors"


def connector_kinds() -> list[str]:
    """The built-in connectors, then those that installed packages offer."""
    return [*BUILT_IN, *sorted(entry_points(group=_GROUP).names - set(BUILT_IN))]


def find_connector(kind: str, where: str) -> type[Connector]:
    if kind in BUILT_IN:
        found = getattr(import_module(f"sayan.connectors.{kind}"), BUILT_IN[kind])
    elif kind in (kinds := connector_kinds()):
        found = entry_points(group=_GROUP)[kind].load()
    else:
        advice = did_you_mean(kind, kinds) or f" Use one of: {', '.join(kinds)}."
        raise ConfigError(f"{where}: {kind!r} is not a kind of connector.{advice}")
    return cast(type[Connector], found)
