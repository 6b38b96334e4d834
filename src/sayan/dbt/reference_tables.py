"""The code sets and other look-up tables that a project may `ref()` from Tuva's package."""

from collections.abc import Collection

from sayan.project import Project
from sayan.terminology import find_terminology, reference

REFERENCE_TABLES = {name.replace(".", "__"): name for name in reference.REFERENCE_TABLES}
"""Each model's relation."""


def reference_queries(project: Project, models: Collection[str]) -> dict[str, str]:
    if not models:
        return {}
    folder = project.terminology_folder
    found = find_terminology(
        folder, project.settings.partial_terminology, project.release, with_headings=False
    )
    sets = reference.ReferenceSets(found, folder)
    return {
        model: sets.query(reference.REFERENCE_TABLES[REFERENCE_TABLES[model]], "The project")
        for model in models
    }
