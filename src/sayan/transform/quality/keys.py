"""The format of `logical_failure_keys.key_values`."""

KEY_FORMAT = "percent_escaped_v1"


def decode_key_values(key_values: str) -> list[str | None]:
    """The values of a failure key, in the order of its `key_columns`.

    >>> decode_key_values("VA%7C7|N|Vnorth")
    ['A|7', None, 'north']
    """
    values: list[str | None] = []
    for part in key_values.split("|"):
        if part != "N" and not part.startswith("V"):
            raise ValueError(f"This is not {KEY_FORMAT}: each part is N, or starts with V.")
        values.append(None if part == "N" else part[1:].replace("%7C", "|").replace("%25", "%"))
    return values
