"""A Spark target's address: where the work runs, and which folder Sayan shares with it."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sayan.errors import ConfigError
from sayan.paths import user_path

_DEFAULT_PORTS = {"spark": 7077, "sc": 15002}
_FORMS = (
    "spark+local:///folder, spark://host:port?folder=/shared/folder or"
    " sc://host:port?folder=/shared/folder"
)
# Hadoop also takes one slash, as in dbfs:/tmp. A single letter is a drive of Windows.
_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]+):/|/+([a-z][a-z0-9+.-]+)://", re.IGNORECASE)


class Mode(Enum):
    LOCAL = auto()
    STANDALONE = auto()
    CONNECT = auto()


@dataclass(frozen=True)
class Address:
    mode: Mode
    label: str
    """Without parameters, which may hold a token."""
    url: str = field(repr=False)
    """What Spark is given as its master or its remote."""
    server: tuple[str, int] | None
    folder: Path | None
    settings: dict[str, str] = field(repr=False)


def parse_address(text: str) -> Address:
    location, _, parameters = text.partition("?")
    pairs = (pair.partition("=") for pair in parameters.split("&") if pair)
    settings = {name: unquote(value) for name, _, value in pairs}
    scheme, _, place = location.partition("://")
    is_local = scheme == "spark+local"
    given = place if is_local else settings.pop("folder", "")
    if not all(name.startswith("spark.") for name in settings):
        raise ConfigError(
            "The Spark target has an unknown parameter. After the ?, give folder=PATH for a"
            " cluster, and Spark's own settings, such as spark.executor.memory=8g, joined by &."
        )
    folder = local_folder(given) if given else None
    if is_local and folder:
        return Address(Mode.LOCAL, f"{scheme}://{folder}", "local[*]", None, folder, settings)
    try:
        parts = urlsplit(location)
        host, port = parts.hostname, parts.port or _DEFAULT_PORTS.get(scheme)
    except ValueError:
        host = port = None
    if not host or not port or parts.username:
        raise ConfigError(f"The Spark target is not a valid address. Write it as {_FORMS}.")
    label = f"{scheme}://{host}:{port}"
    if scheme == "sc":
        return Address(Mode.CONNECT, label, location, (host, port), folder, settings)
    if folder is None:
        raise missing_folder(label, f"Write the target as {label}?folder=PATH")
    return Address(Mode.STANDALONE, label, label, (host, port), folder, settings)


def local_folder(path: str) -> Path:
    """The message leaves out the rest of a URI, which may hold a key."""
    if found := _SCHEME.match(path):
        raise ConfigError(
            f"The Spark folder starts with {found[1] or found[2]}:, but must be a plain path that"
            " this machine and every Spark node see alike, such as a mounted share. For Databricks,"
            " or Delta tables in cloud storage, build on DuckDB and copy the tables there with"
            " `sayan push`. See docs/push.md."
        )
    return user_path(path).resolve()


def missing_folder(label: str, remedy: str) -> ConfigError:
    return ConfigError(
        f"{label} needs a folder to exchange files in. {remedy}, where this machine and every"
        " Spark node see PATH as the same folder."
    )
