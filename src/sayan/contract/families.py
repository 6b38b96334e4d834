"""Engines' type names, sorted into the families that the contract cares about."""

import re
from enum import StrEnum
from functools import cache

from sayan.contract.table import Type


class Family(StrEnum):
    STRING = "string"
    INTEGER = "integer"
    NUMERIC = "numeric"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"
    NONE = "none"


_NAMES = {
    Family.STRING: r"n?varchar|string|text|char|character|character varying|enum",
    Family.INTEGER: r"u?(tiny|small|big|huge)?int|u?integer|int64",
    Family.NUMERIC: r"number|(big)?numeric|decimal|float(4|8|64)?|double|double precision|real",
    Family.BOOLEAN: r"boolean|bool|bit",
    Family.DATE: r"date",
    Family.TIMESTAMP: r"timestamp[a-z_ ]*|datetime2?|smalldatetime",
}
_ACCEPTED = {
    Type.STRING: {Family.STRING},
    Type.INTEGER: {Family.INTEGER},
    Type.DECIMAL: {Family.INTEGER, Family.NUMERIC},
    Type.FLOAT: {Family.INTEGER, Family.NUMERIC},
    Type.DATE: {Family.DATE},
    Type.TIMESTAMP: {Family.TIMESTAMP},
}


@cache
def family_of(type_name: str) -> Family:
    bare = re.sub(r"\(.*\)", "", type_name.lower(), flags=re.DOTALL).strip()
    family = next((f for f, names in _NAMES.items() if re.fullmatch(names, bare)), Family.NONE)
    if family is Family.NUMERIC and re.search(r"\(\d+, ?0\)", type_name):
        return Family.INTEGER
    return family


def satisfies(type_name: str, wanted: Type) -> bool:
    return family_of(type_name) in _ACCEPTED[wanted]
