"""Months as consecutive numbers, counted as `month_of` counts them."""


def month_number(year_month: str) -> int:
    year, month = divmod(int(year_month), 100)
    return year * 12 + month - 1


def month_label(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02}"
