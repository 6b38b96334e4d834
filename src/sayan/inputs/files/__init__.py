"""The one reader of users' files: finds them, and turns them into a query."""

from sayan.inputs.files.find import FoundFiles, find_table_files
from sayan.inputs.files.parsed import FILE_COLUMN, FILE_NUMBER
from sayan.inputs.files.relation import FileRelation, read_files

__all__ = [
    "FILE_COLUMN",
    "FILE_NUMBER",
    "FileRelation",
    "FoundFiles",
    "find_table_files",
    "read_files",
]
