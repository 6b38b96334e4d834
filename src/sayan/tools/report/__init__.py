"""`sayan report`: one HTML file on the latest input's quality, and on the population."""

from pathlib import Path

from sayan.engines import Engine
from sayan.errors import ConfigError
from sayan.tools.report.contents import gather
from sayan.tools.report.rendering import render
from sayan.tools.report.withholding import without_project_names


def write_report(engine: Engine, path: Path, source: str | None = None) -> None:
    # Insisting on the suffix keeps a slip from overwriting a database or an input file.
    if path.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"--output {path} is not an HTML file. Give a name that ends in .html.")
    report = gather(engine, source)
    page = render(report if source is None else without_project_names(report))
    unfinished = path.with_name(f".{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_text(page, encoding="utf-8", newline="")
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(
            f"Cannot write {path}: {error.strerror}. Choose another --output."
        ) from None
