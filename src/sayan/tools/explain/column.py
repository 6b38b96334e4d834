"""`sayan explain column`."""

from sayan.engines import Engine
from sayan.errors import InputError, did_you_mean
from sayan.project.columns import ROUTES, Route
from sayan.store.format import require_build


def explain_column(engine: Engine, name: str) -> list[Route]:
    """The last build's columns of this name: in any case, with or without the prefix."""
    require_build(engine, ROUTES.name)
    routes = engine.read(ROUTES)
    found = [r for r in routes if name.lower() in (r.bare_name.lower(), r.prefixed_name.lower())]
    if not found:
        raise InputError(
            f"No input, source or model of the last build had a column {name}."
            f"{did_you_mean(name, (route.column_name for route in routes))} If you have just"
            " added it, run `sayan build`."
        )
    return sorted(found, key=lambda route: (route.goes_to is None, route.found_in))
