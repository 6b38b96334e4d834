"""What a connector is given, and what it gives back."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from duckdb import DuckDBPyConnection

from sayan.contract.shortfall import Shortfall
from sayan.contract.tally import Tally as Tally
from sayan.copies import is_address
from sayan.errors import InputError
from sayan.inputs.files.find import files_under
from sayan.inputs.files.formats import may_be_data
from sayan.inputs.files.watch import Watch
from sayan.paths import user_path
from sayan.strict import Strict

NO_TABLE = "(none)"
"""In a `Tally`, for records that no Input Layer table is for."""


@dataclass(frozen=True)
class Workspace:
    db: DuckDBPyConnection
    """An empty DuckDB of the connector's own, whatever the target. It spills to disk."""
    scratch: Path
    """A private folder, for unpacked copies."""
    project: Path
    """What relative paths in the settings start from."""
    run_date: date
    extension_prefix: str
    watch: Watch = field(default_factory=Watch)
    fetch: Callable[[str], Path] | None = None
    """Copies a remote file or folder."""

    def path(self, setting: str) -> Path:
        """The file or folder, or its copy if it is remote.

        If data in it changes before the connector is done, its sources are held.
        """
        if self.fetch and is_address(setting):
            return self.fetch(setting)
        path = self.project / user_path(setting)
        with suppress(OSError):  # The connector says what it cannot list.
            files = [file for file in files_under(path) if file == path or may_be_data(file)]
            # A file is often named for its patient.
            self.watch.add(files, f"A file in {path if path.is_dir() else path.parent}")
        return path


@dataclass(frozen=True)
class Extract:
    tables: Mapping[str, str]
    """Queries on the workspace's database, by Input Layer table.

    Columns are cast to the contract, those left out are null, and others are kept as they are.
    """
    tallies: Sequence[Tally]
    notices: Sequence[str] = ()
    """For the summary, so never with an identifier."""
    side_tables: Mapping[str, str] = field(default_factory=dict)
    """Further queries, each published under its name in schema `input_layer`."""
    shortfalls: Sequence[Shortfall] = ()
    """Reasons that a source is not ready, such as money that could not be read."""


class Connector(Strict):
    """One entry under `connectors` in `sayan.yml`. Its fields are the entry's keys, bar `kind`."""

    reads_date: ClassVar[Literal["never", "month", "day"]] = "day"
    """How much of `Workspace.run_date` the result of `extract` depends on."""

    if TYPE_CHECKING:

        def files(self, workspace: Workspace) -> Sequence[Path] | None:
            """Every file that `extract` would read or mention, found without parsing any.

            While they and the settings stay the same, `extract` need not run again. With None,
            the default, it always runs.
            """

    else:
        # Pydantic would take a real method for the default of a subclass's setting `files`.
        def __getattr__(self, name: str) -> Any:
            return (lambda workspace: None) if name == "files" else super().__getattr__(name)

    @abstractmethod
    def extract(self, workspace: Workspace) -> Extract:
        """Raises a `SayanError` that names the file and line, for what cannot be read."""

    @classmethod
    def recognise(cls, path: Path) -> dict[str, Any] | None:
        """For `sayan init --from`: settings that read this file or folder, if it is of this kind.

        Paths among the settings are given as `Path`.
        """
        return None


def listed_files(connector: Connector, workspace: Workspace) -> Sequence[Path] | None:
    """Asks a connector for its files. It may use the name `files` for a setting or a helper."""
    lister = connector.files
    if not callable(lister) or list(signature(lister).parameters) != ["workspace"]:
        return None
    return lister(workspace)


def all_present(files: Iterable[Path]) -> list[Path] | None:
    """For `Connector.files`. None if one is missing or unlisted, which `extract` will explain."""
    try:
        found = list(files)
        return found if all(file.is_file() for file in found) else None
    except (InputError, OSError):
        return None
