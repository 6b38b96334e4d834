"""What to build and how: a folder of files, `sayan.yml`, variables and options."""

from sayan.project.options import Options
from sayan.project.project import Project

__all__ = ["Options", "Project"]
