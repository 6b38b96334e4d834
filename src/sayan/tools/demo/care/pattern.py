"""What a pattern of care is made of, and the bills that many patterns share."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from sayan.tools.demo.pharmacy import Drug
from sayan.tools.demo.population import Condition
from sayan.tools.demo.providers import Provider


class Line(NamedTuple):
    hcpcs: str | None
    price: int
    """Dollars for the line, or for each day if it is `daily`."""
    revenue: str | None = None
    percent: int = 100
    """How often the bill has this line. A bill's first line is always there."""
    daily: bool = False
    units: int = 1
    modifier: str | None = None


class Covers(StrEnum):
    """The days of a visit that a bill is for."""

    FIRST_DAY = auto()
    ALL_DAYS = auto()
    LAST_DAY = auto()


class Bill(NamedTuple):
    provider: Provider
    lines: tuple[Line, ...]
    place: str | None
    bill_type: str | None
    covers: Covers
    percent: int
    copay: int | None
    """Dollars, owed in place of deductible and coinsurance."""


class Onset(StrEnum):
    ANY_DAY = auto()
    ENROLLMENT = auto()
    BIRTH = auto()
    DEATH = auto()
    """Timed to end on the day of death."""


@dataclass(frozen=True)
class Pattern:
    """An episode of one or more like visits, each of which sends the same bills."""

    name: str
    rate: int
    """Episodes a year for 1,000 members who qualify.

    A birth or a death gets exactly one of its patterns, and this is the weight.
    """
    diagnoses: str
    """ICD-10-CM codes, the principal one first. `|` separates alternatives."""
    bills: tuple[Bill, ...]
    ages: tuple[int, int] = (0, 120)
    sex: str | None = None
    condition: Condition | None = None
    onset: Onset = Onset.ANY_DAY
    once: bool = False
    visits: int = 1
    over_days: int = 0
    nights: tuple[int, int] = (0, 0)
    admit_type: str | None = None
    """Set for inpatient stays only."""
    admit_source: str | None = None
    drg: str | None = None
    procedure: str | None = None
    discharge_status: str = "01"
    drug: Drug | None = None
    aftercare: tuple["Pattern", ...] = ()
    """One of these may start on discharge, and is likelier for older members."""
    referral_status: str | None = None
    """The discharge status of a stay that this pattern follows."""


def professional(
    provider: Provider,
    place: str,
    *lines: Line,
    covers: Covers = Covers.FIRST_DAY,
    percent: int = 100,
    copay: int | None = None,
) -> Bill:
    return Bill(provider, lines, place, None, covers, percent, copay)


def facility(provider: Provider, bill_type: str, *lines: Line, copay: int | None = None) -> Bill:
    return Bill(provider, lines, None, bill_type, Covers.ALL_DAYS, 100, copay)


def ambulance(percent: int) -> Bill:
    ride, miles = Line("A0427", 520, modifier="RH"), Line("A0425", 72, units=8, modifier="RH")
    return professional(Provider.AMBULANCE, "41", ride, miles, percent=percent)


def anesthesia(place: str, hcpcs: str, price: int) -> Bill:
    return professional(Provider.ANESTHESIOLOGIST, place, Line(hcpcs, price, modifier="AA"))


def reading(place: str, hcpcs: str, price: int) -> Bill:
    """The radiologist's part of an image that a hospital took."""
    return professional(Provider.RADIOLOGIST, place, Line(hcpcs, price, modifier="26"))
