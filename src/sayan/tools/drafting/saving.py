"""Writes a project's files, and replaces none."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sayan.errors import ConfigError


def refuse_existing(folder: Path, names: Sequence[str]) -> None:
    for name in names:
        # Subfolders of models/ mean nothing, so a model of the name anywhere is in the way.
        others = folder.glob(name.replace("models/", "models/**/"))
        if found := next(others, None):
            raise ConfigError(f"{found} exists, and init replaces nothing. Name a new folder.")


def save(folder: Path, texts: Mapping[str, str]) -> None:
    refuse_existing(folder, list(texts))
    try:
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise ConfigError(
            f"{error.filename} cannot be written: {error.strerror}. Name another folder."
        ) from None
