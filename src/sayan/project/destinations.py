"""Where a push goes: its address, and the `push` key of `sayan.yml`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import BeforeValidator, Field

from sayan.errors import ConfigError, did_you_mean
from sayan.paths import user_path
from sayan.strict import Strict

FORMS = {
    "postgresql": "postgresql://user@host:port/database",
    "redshift": "redshift://user@host:port/database",
    "snowflake": "snowflake://user@account/database?warehouse=NAME",
    "bigquery": "bigquery://project?location=US",
    "databricks": "databricks://host/catalog?http_path=/sql/1.0/warehouses/ID",
    "mssql": "mssql://user@host:port/database",
    "fabric": "fabric://host/warehouse",
    "delta": "delta:///folder",
    "delta+s3": "delta+s3://bucket/folder",
}
"""How each kind of destination is written."""

_SECRET_OPTION = r"\w*(?:password|pwd|token|secret|passphrase|private_key(?!_path|_file\b))\w*"
_HAS_SECRET = re.compile(rf"://[^/]*:(?:[^/]*|(?!\d+/).*)@|\b{_SECRET_OPTION}=", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Address:
    kind: str
    path: str
    """The database, or the folder."""
    host: str = ""
    port: int | None = None
    user: str | None = None
    password: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """Fit to print."""
        if self.kind == "delta":
            return f"delta://{self.path}"
        user = f"{self.user}@" if self.user else ""
        port = f":{self.port}" if self.port else ""
        return f"{self.kind}://{user}{self.host}{port}/{self.path}".removesuffix("/")

    @property
    def secrets(self) -> list[str]:
        given = [v for k, v in self.options.items() if re.fullmatch(_SECRET_OPTION, k, re.I)]
        return [secret for secret in (self.password, *given) if secret]


def parse_address(text: str, folder: Path) -> Address:
    """A relative Delta folder lies in `folder`. No message repeats `text`, for its password."""
    scheme, is_address, rest = text.strip().partition("://")
    kind = "postgresql" if scheme == "postgres" else scheme.lower()
    if kind not in FORMS or not is_address:
        kinds = ", ".join(f"{each}://" for each in FORMS)
        raise ConfigError(
            f"A destination is an address that starts with one of {kinds}."
            + did_you_mean(f"{kind}://", [f"{each}://" for each in FORMS])
        )
    address = _folder(rest, folder) if kind == "delta" else _server(kind, rest)
    if address is None:
        advice = " In a password, write @, /, ? and # as %40, %2F, %3F and %23." * ("@" in rest)
        raise ConfigError(f"Write the destination as {FORMS[kind]}.{advice}")
    return address


def _folder(path: str, base: Path) -> Address | None:
    path = re.sub(r"^/(?=[A-Za-z]:[/\\])", "", path)  # delta:///C:/folder
    return Address("delta", str((base / user_path(path)).resolve())) if path else None


def _server(kind: str, rest: str) -> Address | None:
    try:
        parts = urlsplit(f"//{rest}")
        port = parts.port
    except ValueError:
        return None
    path = unquote(parts.path).strip("/")
    options = dict(parse_qsl(parts.query))
    is_complete = {
        "postgresql": bool(path),
        "bigquery": bool(parts.hostname) and not path,
        "databricks": bool(parts.hostname and path and options.get("http_path")),
        "delta+s3": bool(parts.hostname) and not (parts.username or port or options),
    }.get(kind, bool(parts.hostname and path))
    # An @ further on means that a password was cut short, and its rest taken for something else.
    is_cut = "@" in parts.path or bool(parts.fragment) or ("@" in parts.query and not path)
    if is_cut or not is_complete or ("/" in path and kind != "delta+s3"):
        return None
    return Address(
        kind=kind,
        path=path,
        host=unquote(parts.hostname or ""),
        port=port,
        user=parts.username and unquote(parts.username),
        password=parts.password and unquote(parts.password),
        options=options,
    )


class PushSetting(Strict):
    destination: str = Field(description="An address, with no password in it.")
    only: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = Field(
        [], description="Schemas or tables. By default Core, the marts and data quality."
    )


def as_push_setting(value: Any) -> Any:
    """From an address, or a mapping."""
    # ConfigError passes through pydantic, whose own message would repeat the value.
    if _HAS_SECRET.search(str(value)):
        raise ConfigError(
            "sayan.yml: push has a password or a token in its address. Take it out, and set it in"
            " the environment, as in PGPASSWORD. docs/push.md names each variable."
        )
    setting = {"destination": value} if isinstance(value, str) else value
    if isinstance(setting, dict) and isinstance(setting.get("destination"), str):
        try:
            parse_address(setting["destination"], Path())
        except ConfigError as error:
            raise ConfigError(f"sayan.yml, under push: {error}") from None
    return setting
