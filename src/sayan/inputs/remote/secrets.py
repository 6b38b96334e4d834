"""A database's URL takes its secrets from the environment, never from `sayan.yml`."""

import os
import re
from urllib.parse import quote

from sayan.errors import ConfigError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_WRITTEN_SECRET = re.compile(
    r"(?i)://[^:/]*:(?!\$\{\w+\}@)[^/?]+@"
    r"|(password|pwd|passphrase|token|secret|private_key|credentials_base64)=(?!\$\{)"
)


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
