"""The short codes on a medical claim: how each is keyed, and which set it is looked up in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sayan.sql.expressions import any_of, pad, union_all
from sayan.sql.model import Model, shared
from sayan.sql.quoting import literal
from sayan.sql.run_date import UNDATED
from sayan.terminology.catalog import CODE_SETS
from sayan.terminology.states import unverified
from sayan.transform.context import Context
from sayan.transform.normalize.service_dates import real_dates

LOOKUP_DATE = "_sayan_lookup_date"
DRG_SETS = {"ms-drg": "ms_drg", "apr-drg": "apr_drg"}


@dataclass(frozen=True)
class ClaimCode:
    name: str
    """Gives the columns `<name>_code` and `<name>_description`, and names the code set."""
    key: Callable[[str], str] = str
    """Brings a supplied code to the form that the set lists."""
    sets_by_type: Mapping[str, str] | None = None
    """Where `<name>_code_type` chooses the set."""
    type_in_any_case: bool = False

    def _type_on(self, line: str) -> str:
        kind = f"{line}.{self.name}_code_type"
        return f"lower({kind})" if self.type_in_any_case else kind

    def key_on(self, line: str) -> str:
        return self.key(f"{line}.{self.name}_code")

    def set_on(self, line: str) -> str:
        if not self.sets_by_type:
            return literal(self.name)
        cases = " ".join(f"when '{kind}' then '{name}'" for kind, name in self.sets_by_type.items())
        return f"case {self._type_on(line)} {cases} end"

    def unverified_on(self, context: Context, line: str, day: str) -> str:
        key = self.key_on(line)
        if not self.sets_by_type:
            return unverified(context.terminology[self.name], key, day)
        return any_of(
            f"{self._type_on(line)} = '{kind}'"
            f" and {unverified(context.terminology[name], key, day)}"
            for kind, name in self.sets_by_type.items()
        )


BILL_TYPE = ClaimCode("bill_type", lambda code: f"ltrim({code}, '0')")
DISCHARGE_DISPOSITION = ClaimCode("discharge_disposition", lambda code: pad(code, 2))
DRG = ClaimCode("drg", lambda code: pad(code, 3), DRG_SETS)
HEADER_CODES = (
    ClaimCode("admit_source"),
    ClaimCode("admit_type"),
    DISCHARGE_DISPOSITION,
    BILL_TYPE,
    DRG,
)
LINE_CODES = {
    "professional": ClaimCode("place_of_service", lambda code: pad(code, 2)),
    "institutional": ClaimCode("revenue_center", lambda code: pad(code, 4)),
}


def labels() -> Model:
    """A copy of the small sets, so that published views work without the terminology files."""
    names = [
        name
        for code in (*HEADER_CODES, *LINE_CODES.values())
        for name in (code.sets_by_type.values() if code.sets_by_type else [code.name])
    ]
    selects = []
    for name in [*names, "present_on_admission"]:
        code = CODE_SETS[name].columns[0]
        selects.append(
            f"select '{name}' as code_set, {code} as code,"
            f" {code.removesuffix('code')}description as description from code_sets.{name}"
        )
    return shared("intermediate.code_label", "a code of a small code set", union_all(selects))


def join_label(alias: str, code_set: str, code: str) -> str:
    return (
        f"left join intermediate.code_label as {alias}"
        f" on {alias}.code_set = {code_set} and {alias}.code = {code}"
    )


def lookup_date(line: str) -> str:
    """The date on which a medical line's codes are judged against a set's horizon."""
    dates = ("discharge_date", "claim_line_start_date", "claim_start_date", "claim_end_date")
    return f"coalesce({real_dates(line, dates)}, {UNDATED})"


def with_lookup_date(lines: str) -> str:
    """A relation of medical lines with `LOOKUP_DATE`, which is too long to repeat at each use."""
    return f"(select line.*, {lookup_date('line')} as {LOOKUP_DATE} from {lines} as line)"
