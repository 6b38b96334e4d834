"""Turns drivers' errors into Sayan's, without a password or a patient's value in them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sayan.credentials import without_secrets
from sayan.errors import NO_ROOM, SayanError, TargetError
from sayan.privacy import without_values
from sayan.project.destinations import Address

_ABOUT_NAMES = ("23", "2B", "42", "55")
"""PostgreSQL's classes of error for constraints, dependents, privileges and locks."""


@contextmanager
def reported(address: Address, doing: str, advice: str, *, private: bool = False) -> Iterator[None]:
    """`private` is for work on rows, whose values the driver may quote."""
    try:
        yield
    except SayanError:
        raise
    except Exception as error:  # The drivers share no narrower class.
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            advice = "Free some disk space, and push again."
        original = getattr(error, "dbapi_exception", error)
        message = without_secrets(_message_of(original), address.secrets)
        state = getattr(original, "pgcode", None) or ""
        cause = _without_rows(message, state) if private else " ".join(message.split())
        raise TargetError(
            f"Cannot {doing} {address.label}: {cause.rstrip('.')}. {advice}"
        ) from None


def _message_of(error: Exception) -> str:
    match error.args:
        case (str(_odbc_state), str(message)):
            return message
    return str(error).strip() or type(error).__name__


def _without_rows(message: str, postgresql_state: str) -> str:
    """The cause, and the views that stand in the way. The other lines can hold whole rows."""
    cause = re.sub(r"\A(.*:)\n", r"\1 ", message)
    cause = re.sub(r"(?s)(?<=value is )\(.*", "withheld", cause)
    views = re.findall(r"(?m)^(?:DETAIL: +)?((?:materialized )?view \S+) depends on", message)
    quotes_names_only = postgresql_state.startswith(_ABOUT_NAMES)
    cause = cause.partition("\n")[0] if quotes_names_only else without_values(cause)
    return cause + (f" ({', '.join(views)})" if views else "")
