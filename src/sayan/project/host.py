"""What a project may be given from outside: its input, its variables and a default target."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from sayan.engines import Engine
from sayan.inputs.feed import Feed

DBT_PROJECT_FILE = "dbt_project.yml"


class Host(ABC):
    """Another tool's project in the same folder. The folder's models and data files are its own."""

    name: str
    """The tool's, for messages."""

    @abstractmethod
    def meant_for_sayan(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `--vars` that are not the host's own, under Sayan's names."""

    @abstractmethod
    def variables(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The host's values of Sayan's variables, with the chosen ones laid over them."""

    @abstractmethod
    def database(self, named: str | None) -> str | None:
        """The address that a target's name, or the lack of one, means to the host, if any."""

    @abstractmethod
    def feeds(self, engine: Engine, table: str) -> Sequence[Feed]:
        """What the host supplies of an input table."""
