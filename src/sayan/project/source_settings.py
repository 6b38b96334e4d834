"""An entry under `sources` in `sayan.yml`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sayan.strict import Strict, one_of

SOURCES_DESCRIPTION = (
    "Paths, `{path, types, encoding, paid}` or [`{database, table, query, types, paid}`]"
    "(../warehouses.md), which models read as `raw.<name>`."
)
SOURCE_TYPES = ("date", "timestamp", "decimal", "integer", "text")


def _as_encoding(value: Any) -> Any:
    try:
        "text".encode(value)
    except (LookupError, TypeError, ValueError):
        raise ValueError("must be an encoding such as cp1250, latin-1 or utf-16") from None
    return value


class RawSource(Strict):
    path: str | list[str] = Field([])
    # It may hold a password, so no digest is made of it, and no failed validation repeats it.
    database: Any = Field(None, repr=False)
    table: str | None = Field(None, min_length=1)
    query: str | None = Field(None, min_length=1)
    types: dict[str, Annotated[str, one_of(SOURCE_TYPES)]] = Field({})
    encoding: Annotated[str, BeforeValidator(_as_encoding)] | None = None
    paid: str | None = Field(None, min_length=1)

    @property
    def patterns(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path


def _as_source(value: Any) -> Any:
    return value if isinstance(value, dict) else {"path": value}


SourceSetting = Annotated[RawSource, BeforeValidator(_as_source)]
