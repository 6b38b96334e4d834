"""Whether a mapping leaves out, or adds, far more of the new input than of the promoted one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import sqrt

from sayan.store.history import MappingTotal, MonthTotal, digest
from sayan.trust.mapping import Account

# The rows that a mapping drops vary from month to month, by about the root of their number.
_DEVIATIONS = 4
# A file that resends everything is at least about as large as what was mapped before it.
_RESENT_SHARE = Decimal("0.8")


@dataclass(frozen=True)
class Loss:
    table: str
    share_before: Decimal
    paid: Decimal
    """In the files that were judged."""
    left_out: Decimal
    is_alarming: bool


def mapping_totals(run_id: int, accounts: Iterable[Account]) -> Iterator[MappingTotal]:
    for account in accounts:
        whole, lost = account.in_files, account.left_out
        for source in sorted(account.sources, key=str) if account.has_paid else ():
            yield MappingTotal(
                run_id=run_id,
                data_source=source,
                input_table_name=account.table,
                file_hash=digest(account.files[0].name, whole.rows, f"{whole.paid:.2f}")
                if account.is_by_file
                else None,
                paying_rows=whole.paying_rows,
                paid_amount=whole.paid,
                rows_left_out=lost.paying_rows,
                paid_left_out=lost.paid,
            )


def losses(
    now: Sequence[MappingTotal],
    before: Sequence[MappingTotal],
    months: Sequence[MonthTotal],
    limit: Decimal,
) -> Iterator[Loss]:
    """Of one source. `limit` is a share of a usual one of the promoted input's `months`."""
    for table in sorted({t.input_table_name for t in now} & {t.input_table_name for t in before}):
        later = [each for each in now if each.input_table_name == table]
        earlier = [each for each in before if each.input_table_name == table]
        known = {each.file_hash for each in earlier}
        new_files = [each for each in later if each.file_hash not in known]
        if new_files and all(each.file_hash for each in (*later, *earlier)):
            judged, usual = _summed(new_files), _summed(_comparable(earlier, new_files))
        else:
            judged, usual = _summed(later), _summed(earlier)
            if _is_superseded(judged, usual):
                continue
        own_months = [each.paid_amount for each in months if each.input_table_name == table]
        month = _usual_month(own_months) or abs(judged.paid)
        yield Loss(
            table=table,
            share_before=usual.share,
            paid=judged.paid,
            left_out=judged.paid_left_out,
            is_alarming=_is_alarming(judged, usual, month, limit),
        )


@dataclass(frozen=True)
class _Sum:
    rows: int
    paid: Decimal
    rows_left_out: int
    paid_left_out: Decimal

    @property
    def mapped(self) -> Decimal:
        return self.paid - self.paid_left_out

    @property
    def share(self) -> Decimal:
        return self.paid_left_out / self.paid if self.paid else Decimal()


def _summed(totals: Iterable[MappingTotal]) -> _Sum:
    listed = list(totals)
    return _Sum(
        rows=sum(each.paying_rows for each in listed),
        paid=sum((each.paid_amount for each in listed), Decimal()),
        rows_left_out=sum(each.rows_left_out for each in listed),
        paid_left_out=sum((each.paid_left_out for each in listed), Decimal()),
    )


def _comparable(
    earlier: Sequence[MappingTotal], new_files: Sequence[MappingTotal]
) -> Sequence[MappingTotal]:
    """Old files that are wholly left out were superseded, unless each delivery has such a file."""

    def is_mapped(file: MappingTotal) -> bool:
        return file.rows_left_out != file.paying_rows

    is_mixed = len(set(map(is_mapped, new_files))) > 1
    return earlier if is_mixed else list(filter(is_mapped, earlier))


def _is_superseded(now: _Sum, before: _Sum) -> bool:
    """Whether the mapping gives just what was added to the files, as if that resent the rest."""
    added = now.paid - before.paid
    resends = added >= _RESENT_SHARE * before.mapped and now.mapped != before.mapped
    return resends and _RESENT_SHARE * added <= now.mapped <= added


def _usual_month(amounts: Iterable[Decimal]) -> Decimal:
    """The median of the larger half, since stray dates and unpaid months make small ones."""
    paid = sorted(amount for amount in amounts if amount > 0)
    return paid[(len(paid) - 1) * 3 // 4] if paid else Decimal()


def _is_alarming(judged: _Sum, usual: _Sum, month: Decimal, limit: Decimal) -> bool:
    more_lost = judged.paid_left_out - max(usual.share, Decimal()) * judged.paid
    more_added = min(usual.share, Decimal()) * judged.paid - judged.paid_left_out
    if max(more_lost, more_added) <= limit * month:
        return False
    if not (usual.rows_left_out and usual.rows and usual.paid):
        return True
    # A mapping that always drops some rows will now and then drop one very large claim.
    row_share = usual.rows_left_out / usual.rows
    monthly_rows = usual.rows * min(1, float(month / abs(usual.paid)))
    surplus = judged.rows_left_out - row_share * judged.rows
    return abs(surplus) > _DEVIATIONS * sqrt(abs(row_share) * monthly_rows)
