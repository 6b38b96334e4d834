"""The names under which users' models read the entries of `sources`."""

RAW = "raw"
SOURCE_FILE_COLUMN = "_file"


def raw_relation(source: str, *, with_file: bool) -> str:
    return f"work.{'raw_files' if with_file else 'raw'}__{source}"
