"""The version of what Sayan keeps in schema `sayan_store`."""

from sayan.engines import Engine
from sayan.errors import TargetError
from sayan.sql.model import Model

FORMAT_VERSION = 1
_FORMAT = "sayan_store.format"


def refuse_newer_format(engine: Engine) -> None:
    engine.refuse_foreign([_FORMAT])
    if engine.find(_FORMAT):
        stored = engine.scalar(f"select max(version) from {_FORMAT}")
        if stored > FORMAT_VERSION:
            raise TargetError(
                f"{engine.label} was written by a newer Sayan, in format {stored}; this one reads"
                f" up to format {FORMAT_VERSION}. Upgrade Sayan, or choose another --target."
            )


def format_table() -> Model:
    return Model(_FORMAT, "the store's format", f"select {FORMAT_VERSION} as version")


def require_build(engine: Engine, relation: str) -> None:
    refuse_newer_format(engine)
    if not engine.find(relation):
        raise TargetError(
            f"{engine.label} has no {'.'.join(engine.real_name(relation))}. Run `sayan build`"
            " first, or pass the --vars that set its tuva_schema_prefix."
        )
