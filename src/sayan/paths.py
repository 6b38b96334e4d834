"""Paths as users write them."""

import os
from pathlib import Path


def user_path(text: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. A name such as `~old`, which is nobody's home, stays."""
    # `Path.expanduser` raises for such a name.
    return Path(os.path.expanduser(text))  # noqa: PTH111
