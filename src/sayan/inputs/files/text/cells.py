"""A text file as rows of text cells in the engine, and the way back from a cell to its row."""

import re
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.errors import InputError
from sayan.inputs.files.limits import MAX_ROW_BYTES
from sayan.inputs.files.parsed import Scan
from sayan.inputs.files.text.layout import ROW_TOO_LONG, UNCLOSED_QUOTE, Layout, parse_rows
from sayan.sql.quoting import literal, literals

NULL_WORDS = ("", "NULL", "\\N")


@dataclass(frozen=True)
class Cells:
    file: Path
    data: Path
    layout: Layout
    connection: DuckDBPyConnection

    @property
    def fields(self) -> list[str]:
        """The engine's names for the columns, which no name in a header can be confused with."""
        return [f"_sayan_{position}" for position in range(len(self.layout.header))]

    @property
    def scan(self) -> Scan:
        return self._scan(f"[{', '.join(map(literal, NULL_WORDS))}]")

    @property
    def verbatim(self) -> str:
        """The cells without nulls. With them, the engine overlooks a surplus empty field."""
        return self._scan("chr(1)").over([self.data])

    @property
    def is_blank(self) -> str:
        """True for a row of nothing but delimiters and spaces."""
        return (
            f"case when {self.fields[0]} >= '!' then false "
            f"else trim(concat({', '.join(self.fields)})) = '' end"
        )

    def _scan(self, null_words: str) -> Scan:
        columns = ", ".join(f"{field}: 'varchar'" for field in self.fields)
        options = (
            "auto_detect = false, strict_mode = true, compression = 'none', header = false",
            """quote = '"', escape = '"', comment = ''""",
            f"delim = {literal(self.layout.delimiter)}, skip = {self.layout.header_row}",
            f"max_line_size = {MAX_ROW_BYTES}, nullstr = {null_words}, columns = {{{columns}}}",
        )
        return Scan("read_csv", options)

    def first(self, condition: str, value: str = "null") -> tuple[int, str]:
        """The number of the first row that meets `condition`, and `value` in that row."""
        ordinal, found = self.connection.execute(
            f"select ordinality, {value} from {self.verbatim} with ordinality "
            f"where {condition} order by ordinality limit 1"
        ).fetchall()[0]
        # The engine does not count empty lines, but the user's editor does.
        with self.data.open(encoding="utf-8-sig", newline="") as lines:
            rows = enumerate(parse_rows(lines, self.layout.delimiter), 1)
            not_empty = filter(itemgetter(1), islice(rows, self.layout.header_row, None))
            return next(islice(not_empty, ordinal - 1, None), (ordinal,))[0], found

    def parse_error(self, message: str) -> InputError:
        """The engine's complaint in our words: its own quote the row."""
        line = re.search(r"CSV Error on Line: (\d+)", message)
        problem = UNCLOSED_QUOTE
        if "Maximum line size" in message:
            problem = ROW_TOO_LONG
        elif widths := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
            amount = "more" if int(widths[2]) > int(widths[1]) else "fewer"
            problem = (
                f"has {amount} fields than the {widths[1]} expected. Put quotes around "
                "values that hold the delimiter or a line break, and remove totals and footers."
            )
        return InputError(problem, self.file, row=int(line[1]) if line else None)


def is_null_word(field: str) -> str:
    return f"{field} in {literals(NULL_WORDS)}"
