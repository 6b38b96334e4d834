"""One remote file or table."""

from abc import ABC, abstractmethod
from pathlib import Path


class Original(ABC):
    copy: Path
    """Where `fetch` writes it."""

    version: str | None = None
    """Changes whenever its contents do. None if only fetching it can tell."""

    @abstractmethod
    def fetch(self) -> str | None:
        """Write all of it to `copy`, or raise. Gives a digest of its contents, if it has one."""
