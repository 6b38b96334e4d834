"""What a model made of the raw sources behind it, as the receipts keep it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal


@dataclass(frozen=True)
class Figures:
    rows: int = 0
    paid: Decimal = Decimal()
    paying_rows: int = 0
    """Those with an amount other than zero."""

    def __add__(self, other: "Figures") -> "Figures":
        return Figures(
            rows=self.rows + other.rows,
            paid=self.paid + other.paid,
            paying_rows=self.paying_rows + other.paying_rows,
        )

    def __sub__(self, other: "Figures") -> "Figures":
        return self + Figures(-other.rows, -other.paid, -other.paying_rows)


def total(figures: Iterable[Figures]) -> Figures:
    return sum(figures, Figures())


@dataclass(frozen=True)
class RawFile:
    path: str
    """From the project's folder. A member of an archive lies under it, as in a folder."""
    name: str
    """As `_file` gives it to models."""
    figures: Figures


@dataclass(frozen=True)
class Mapped:
    """Rows that a model gave one source."""

    data_source: str | None
    file_name: str | None
    """None unless their `file_name` is one of the raw source's."""
    figures: Figures


@dataclass(frozen=True)
class RawTrace:
    """One raw source on its way into one table."""

    files: list[RawFile]
    mapped: list[Mapped]
    has_paid: bool
    in_cents: bool
    """Whether the files' amounts are cents, which the model turns into dollars."""
    gives_rows: bool
    """False if it is only joined to the raw source that does, as a header file is to its lines."""

    @property
    def carries_file(self) -> bool:
        return all(each.file_name for each in self.mapped)

    def in_dollars(self, of_files: Figures) -> Figures:
        return replace(of_files, paid=of_files.paid / 100) if self.in_cents else of_files

    def sources(self, path: str | None = None) -> set[str | None]:
        """Those that it feeds or, as far as can be told, that one of its files does."""
        names = {f.name for f in self.files if path and f"{f.path}/".startswith(f"{path}/")}
        own = [each for each in self.mapped if self.carries_file and each.file_name in names]
        return {each.data_source for each in own or self.mapped}
