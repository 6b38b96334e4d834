"""The one order in which sources are listed."""


def source_order(source: str | None) -> tuple[bool, str]:
    """A key that sorts by name, with the rows that have no `data_source` last."""
    return source is None, source or ""
