"""An entry under `sources` in `sayan.yml`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sayan.strict import Strict, one_of

SOURCES_DESCRIPTION = (
    "Paths, or `{path, types, encoding, paid}`, which models read as `raw.<name>`."
)
SOURCE_TYPES = ("date", "timestamp", "decimal", "integer", "text")


def _as_encoding(value: Any) -> Any:
    try:
        "text".encode(value)
    except (LookupError, TypeError, ValueError):
        raise ValueError("must be an encoding such as cp1250, latin-1 or utf-16") from None
    return value


class RawSource(Strict):
    path: str | list[str]
    types: dict[str, Annotated[str, one_of(SOURCE_TYPES)]] = Field({})
    encoding: Annotated[str, BeforeValidator(_as_encoding)] | None = None
    paid: str | None = Field(None, min_length=1)


def _as_source(value: Any) -> Any:
    return value if isinstance(value, dict) else {"path": value}


SourceSetting = Annotated[RawSource, BeforeValidator(_as_source)]
