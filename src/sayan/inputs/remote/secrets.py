"""Takes secrets from the environment, and keeps them out of what a library's error says."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from sayan.errors import ConfigError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_WORD = r"pass|pwd|secret|token|key|credential|sig|connect(?:ion_string|\b)"
_SECRET_SETTING = re.compile(rf"(?i)(?:{_SECRET_WORD})\w*=([^&;]+)")
_PASSWORD = re.compile(r"://[^:/]*:(.*)@", re.DOTALL)
_WRITTEN_SECRET = re.compile(
    r"(?i)://[^:/]*:(?!\$\{\w+\}@)[^/?]+@|(password|pwd|passphrase|token|secret)=(?!\$\{)"
)
_SECRET_VARIABLE = re.compile(rf"(?i)^(AWS|AZURE|GOOGLE|FSSPEC|PG|DATABRICKS).*({_SECRET_WORD})")


def with_variables(url: str, where: str) -> str:
    """With each `${NAME}` looked up. A value is escaped, unless it starts the URL."""

    def value(found: re.Match[str]) -> str:
        if not (text := os.environ.get(found[1])):
            raise ConfigError(f"{where} needs the environment variable {found[1]}. Set it.")
        return text.strip() if found.start() == 0 else quote(text, safe=_kept_at(found))

    if _WRITTEN_SECRET.search(url.replace("%3D", "=")):
        raise ConfigError(
            f"{where}: database has a password or a token in it. Put that in an environment"
            " variable, and write ${NAME} in its place."
        )
    return _VARIABLE.sub(value, url.strip())


def _kept_at(variable: re.Match[str]) -> str:
    """After the user and password, a variable may hold a port or a path too."""
    before, after = variable.string[: variable.start()], variable.string[variable.end() :]
    return "" if "@" in after or "?" in before else ":/"


def secrets_in(url: str = "") -> set[str]:
    """Those of a URL and of the clients' own variables, in each way that they may be spelt."""
    found = {value for name, value in os.environ.items() if _SECRET_VARIABLE.match(name)}
    for text in (url, unquote(url), *found):
        found.update(_SECRET_SETTING.findall(text))
    if password := _PASSWORD.search(url):
        # A driver that meets an unescaped mark may take the rest for a host, and name that.
        found.update([password[1], *re.split("[@/?#]", password[1])])
    plain = {spelt for each in found for spelt in (each, unquote(each), unquote_plus(each))}
    escaped = {spelt for each in plain for spelt in (quote(each, safe=""), quote_plus(each))}
    return (plain | escaped) - {""}


def without_secrets(message: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        message = message.replace(secret, "***")
    # A signed URL carries a secret that was made on the way.
    return re.sub(r"(://\S*?)\?[^\s'\"]+", r"\1", message)
