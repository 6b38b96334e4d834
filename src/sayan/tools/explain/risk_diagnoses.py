"""What became of each diagnosis of a member's collection year, by the mart's own expressions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sayan.engines import Engine
from sayan.sql.expressions import listed, same
from sayan.sql.quoting import literal
from sayan.tools.explain.lookup import Fields, select
from sayan.transform.marts.cms_hcc.categories import (
    HCCS,
    HEART_ASSIST_DEVICE,
    ICD_10,
    is_in_map,
    passes_edits,
)
from sayan.transform.marts.cms_hcc.claims import CLAIM, Standing, member_lines
from sayan.transform.marts.cms_hcc.members import KEY, MEMBERS
from sayan.transform.marts.cms_hcc.month_sets import has
from sayan.transform.marts.cms_hcc.rules import DIAGNOSIS_MAP, HIERARCHY

_OF_CLAIMS = {
    Standing.AUDIO_ONLY: "the claim's eligible services were audio only (modifier 93 or FQ)",
    Standing.NO_ELIGIBLE_SERVICE: "the claim has no service on CMS's list",
    Standing.BILL_TYPE: "CMS takes no diagnoses from the claim's bill type",
    Standing.CLAIM_TYPE: "the claim is neither professional nor institutional",
}


@dataclass(frozen=True)
class Evidence:
    diagnosis_code: str
    claim_id: str
    claim_date: date


@dataclass(frozen=True)
class Uncounted:
    evidence: Evidence
    """The code, on the claim that came nearest to counting."""
    model_version: str | None
    """None if the reason holds for every model."""
    reason: str


def of_member_year(member: Fields, alias: str = "") -> str:
    prefix = f"{alias}." if alias else ""
    return " and ".join(f"{prefix}{name} = {literal(member[name])}" for name in KEY)


class Diagnoses:
    def __init__(
        self, engine: Engine, member: Fields, model_versions: Sequence[str], *, is_new: bool
    ) -> None:
        self._member, self._versions, self._is_new = member, model_versions, is_new
        self._coded = select(engine, _best_claims(member))
        self._entries = select(
            engine,
            f"""
            select model_version, diagnosis_code, hcc, {passes_edits("entry", "member")} as passes
            from {MEMBERS} as member
            join {DIAGNOSIS_MAP} as entry on {is_in_map("entry", "member")}
            where {of_member_year(member)} and diagnosis_code in (
                select source_code from core.condition
                where person_id = {literal(member["person_id"])}
            )""",
        )
        held = engine.rows(f"""
            select model_version, hcc from {HCCS}
            where {of_member_year(member)} and {has("months", member["final_bit"])}""")
        self._held = {(version, hcc) for version, hcc in held}
        pairs = engine.rows(
            f"select model_version, parent_hcc, child_hcc from {HIERARCHY} order by parent_hcc desc"
        )
        self._dropped_by = {
            (version, child): parent
            for version, parent, child in pairs
            if (version, parent) in self._held
        }

    def behind(self, disease: Fields) -> Evidence | None:
        hcc = int(disease["risk_factor_code"].rpartition("HCC")[2])
        giving = (
            _evidence(coded)
            for coded in self._coded
            if not self._against_claim(coded) and hcc in self._hccs(coded, disease["model_version"])
        )
        return next(giving, None)

    def uncounted(self) -> Iterator[Uncounted]:
        for coded in self._coded:
            if reason := self._against_claim(coded) or self._against_member():
                yield Uncounted(_evidence(coded), None, reason)
                continue
            reasons = {version: self._against_code(coded, version) for version in self._versions}
            if len(set(reasons.values())) == 1 and (reason := reasons[self._versions[0]]):
                yield Uncounted(_evidence(coded), None, reason)
                continue
            for version, reason in reasons.items():
                if reason:
                    yield Uncounted(_evidence(coded), version, reason)

    def _against_claim(self, coded: Fields) -> str | None:
        if coded["code_system"] != ICD_10:
            return "it is not an ICD-10-CM code"
        if coded["claim_date"] > self._member["collection_end_date"]:
            return "the claim is dated after the month of the build"
        return _OF_CLAIMS.get(coded["standing"])

    def _against_member(self) -> str | None:
        if not self._versions:
            return "no model scores the member"
        return "a new enrollee's score takes no diagnoses" if self._is_new else None

    def _against_code(self, coded: Fields, version: str) -> str | None:
        if not self._entries_of(coded, version):
            return "the code has no payment HCC"
        hccs = self._hccs(coded, version)
        if not hccs:
            return "CMS does not accept the code at this age or sex"
        if any((version, hcc) in self._held for hcc in hccs):
            return None
        return "; ".join(
            f"HCC {hcc} is dropped by HCC {self._dropped_by[version, hcc]}"
            if (version, hcc) in self._dropped_by
            else f"HCC {HEART_ASSIST_DEVICE} counts only beside heart failure"
            for hcc in hccs
        )

    def _entries_of(self, coded: Fields, version: str) -> list[Fields]:
        wanted = version, coded["source_code"]
        return [e for e in self._entries if (e["model_version"], e["diagnosis_code"]) == wanted]

    def _hccs(self, coded: Fields, version: str) -> list[int]:
        return sorted({each["hcc"] for each in self._entries_of(coded, version) if each["passes"]})


def _evidence(coded: Fields) -> Evidence:
    return Evidence(coded["source_code"], coded["claim_id"], coded["claim_date"])


def _best_claims(member: Fields) -> str:
    """Each code once, with the earliest of the claims that come nearest to counting."""
    person = literal(member["person_id"])
    return f"""
        select * from (
            select diagnosis.code_system, diagnosis.source_code,
                {listed(("claim_id", "claim_date", "standing"), "line")}
            from ({member_lines()}) as line
            join core.condition as diagnosis on {same("diagnosis", "line", CLAIM)}
            where line.person_id = {person} and {of_member_year(member, "line")}
            qualify row_number() over (
                partition by diagnosis.code_system, diagnosis.source_code
                order by line.standing, line.claim_date, line.claim_id
            ) = 1
        ) as best
        order by claim_date, claim_id, source_code"""
