"""Keeps passwords, keys and tokens out of what a library's error says."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote, unquote_plus

_SECRET_WORD = r"pass|pwd|secret|token|key|credential|sig|connect(?:ion_string|\b)"
_SECRET_SETTING = re.compile(rf"(?i)(?:{_SECRET_WORD})\w*=([^&;]+)")
_SECRET_VARIABLE = re.compile(
    rf"(?i)^(AWS|AZURE|GOOGLE|FSSPEC|PG|DATABRICKS).*({_SECRET_WORD})"
    r"|PASSWORD|PASSPHRASE|SECRET|TOKEN|PRIVATE_KEY"
)
_PASSWORD = re.compile(r"://[^:/]*:(.*)@", re.DOTALL)
_SHORTEST_IN_VARIABLE = 4
"""A variable with less, such as a flag, would blot out parts of ordinary words."""


def secrets_in(url: str) -> set[str]:
    found = {secret for text in (url, unquote(url)) for secret in _SECRET_SETTING.findall(text)}
    if password := _PASSWORD.search(url):
        # A driver that meets an unescaped mark may take the rest for a host, and name that.
        found.update([password[1], *re.split("[@/?#]", password[1])])
    return found


def without_secrets(message: str, known: Iterable[str] = ()) -> str:
    """Blots out those that are `known` and those in the environment, however they are escaped."""
    secrets = {*known, *_secrets_in_environment()}
    secrets |= {decode(each) for each in secrets for decode in (unquote, unquote_plus)}
    secrets |= {encode(each, safe="") for each in secrets for encode in (quote, quote_plus)}
    for secret in sorted(secrets - {""}, key=len, reverse=True):
        message = message.replace(secret, "***")
    # A signed URL carries a secret that was made on the way.
    return re.sub(r"(://\S*?)\?[^\s'\"]+", r"\1", message)


def _secrets_in_environment() -> set[str]:
    values = {value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    # A connection string holds a key, which a message may quote alone.
    values |= {secret for value in values for secret in _SECRET_SETTING.findall(value)}
    return {value for value in values if len(value) >= _SHORTEST_IN_VARIABLE}
