"""Runs the examples of each page in order, in an empty folder, as a reader would.

In `sh` blocks, lines that start with `sayan` or `cd` are run, and must exit 0 unless a comment says
`exits N`. A block with a `title` is written to that file. Other `sql` blocks are run as queries,
and `python` blocks as scripts. A `text` block titled `output` must be part of the last output.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE)


def has_examples(page):
    return re.search(r"^sayan |^import sayan", page.read_text(), re.MULTILINE)


def words(text):
    return " ".join(text.split())


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, cli_process, tmp_path):
    folder, output = tmp_path, ""
    for language, title, text in BLOCK.findall(page.read_text()):
        if title == "output":
            assert words(text) in words(output)
        elif title:
            (folder / title).parent.mkdir(parents=True, exist_ok=True)
            (folder / title).write_text(text)
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], cwd=folder, check=True)
        elif language in ("sh", "sql"):
            for line in (
                text.splitlines() if language == "sh" else [f"sayan query {shlex.quote(text)}"]
            ):
                program, *arguments = shlex.split(line, comments=True) or [""]
                if program == "cd":
                    folder = (folder / arguments[0]).resolve()
                elif program == "sayan":
                    done = cli_process(*arguments, cwd=folder)
                    status = re.search(r"# .*exits (\d)", line)
                    assert done.returncode == int(status[1] if status else 0), (line, done.stderr)
                    output = done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
