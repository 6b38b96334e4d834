"""Patient data stays in files that only their owner can read, and out of messages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def owner_only() -> Iterator[None]:
    """Covers the files that an engine makes by itself, such as its log and its spill files."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


def without_values(message: str) -> str:
    """The first line of an engine's message, with each value that it quotes cut to its shape."""

    def shape(value: re.Match[str]) -> str:
        return re.sub(r"\d", "9", re.sub(r"[^\W\d]", "x", value[0]))

    # A value may itself hold quotes and line breaks, so it runs to the last quote of its kind.
    quoted_or_id = r"""(?s)(?<!\w)(['"])(?:.*\1|.*)|\b(?:[^\W\d]*\d){4}\w*"""
    first, joint, rest = message.partition(" according to format specifier ")
    first, rest = (re.sub(quoted_or_id, shape, part) for part in (first, rest))
    return (first + joint + rest).partition("\n")[0]
