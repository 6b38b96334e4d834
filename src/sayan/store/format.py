"""The version of what Sayan keeps in schema `sayan_store` and in the history tables."""

from sayan.engines import Engine
from sayan.errors import TargetError
from sayan.sql.model import Model

FORMAT_VERSION = 2
FORMAT = Model("sayan_store.format", "the store's format", f"select {FORMAT_VERSION} as version")


def stored_version(engine: Engine) -> int | None:
    """None for a target that Sayan has not written to. Refuses a newer format."""
    engine.refuse_foreign([FORMAT.name])
    if not engine.find(FORMAT.name):
        return None
    stored: int = engine.scalar(f"select max(version) from {FORMAT.name}")
    if stored > FORMAT_VERSION:
        raise TargetError(
            f"{engine.label} was written by a newer Sayan, in format {stored}; this one reads"
            f" up to format {FORMAT_VERSION}. Upgrade Sayan, or choose another --target."
        )
    return stored


def require_build(engine: Engine, relation: str) -> None:
    stored_version(engine)
    if not engine.find(relation):
        raise TargetError(
            f"{engine.label} has no {'.'.join(engine.real_name(relation))}. Run `sayan build`"
            " first, or pass the --vars that set its tuva_schema_prefix."
        )
