"""Facts about the input that travel in front of every metric's counts."""

from typing import NamedTuple


class Tally(NamedTuple):
    """In the core's order. A row's script is that of its references, if they have letters."""

    segments: int = 0
    references: int = 0
    references_squared: int = 0  # with the two above, tells whether the number of them varies
    spaced_rows: int = 0
    chinese_rows: int = 0
    other_rows: int = 0  # in Japanese, Thai or another script without spaces

    @property
    def nrefs(self) -> str:
        is_constant = self.references**2 == self.segments * self.references_squared
        return str(self.references // max(self.segments, 1)) if is_constant else "var"

    @property
    def unspaced_rows(self) -> int:
        return self.chinese_rows + self.other_rows

    @property
    def by_script(self) -> tuple[int, int, int]:
        """Rows without letters go with the spaced ones."""
        return self.segments - self.unspaced_rows, self.chinese_rows, self.other_rows


TALLY_SIZE = len(Tally._fields)
UNSPACED = slice(Tally._fields.index("chinese_rows"), Tally._fields.index("other_rows") + 1)
Total = tuple[int, ...]  # a tally, and then a formula's counts


def tally_of(total: Total) -> Tally:
    return Tally._make(total[:TALLY_SIZE])
