"""References and systems, from any mix of files, as aligned chunks."""

from collections.abc import Iterator, Sequence

from parbleu.errors import InputError, Notify
from parbleu.readers.align import Stream, side_by_side
from parbleu.readers.cells import Cells, Role, as_list, is_absent
from parbleu.readers.files import split_spec
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Field, Inputs, short_names
from parbleu.readers.notices import notice_odd_cells
from parbleu.readers.order import OrderCheck
from parbleu.segments.chunks import Chunk
from parbleu.segments.columns import as_column

NO_LABEL = "(none)"


class Corpus:
    """Opened inputs, to be read once."""

    def __init__(
        self,
        columns: Sequence[Field],
        *,
        key: str | None = None,
        keep: Sequence[bool] | None = None,
        notify: Notify,
    ) -> None:
        self._columns = list(columns)
        self._tables = list(dict.fromkeys(column.table for column in columns))
        self._keys = self._key_columns(key)
        self._order = OrderCheck([] if self._keys else self._tables, notify)
        self._keep = keep
        self._notify = notify
        self.reference_names = short_names(self._having("reference"))
        self.system_names = short_names(self._having("system"))
        self.has_ids = bool(self._keys)
        self.can_be_read_twice = all(table.file.can_be_read_twice for table in self._tables)

    def chunks(self) -> Iterator[Chunk]:
        """One pass over the rows, which closes the files."""
        try:
            start = 0
            for cells in side_by_side(self._streams()):
                if start == 0:
                    notice_odd_cells(cells, self._notify)
                self._order.check(start, cells)
                yield self._chunk(start, cells)
                start += len(cells[self._columns[0]])
        finally:
            self.close()

    def close(self) -> None:
        for table in self._tables:
            table.file.close()

    def fraction_read(self) -> float | None:
        """From 0 to 1, or None when every input is a pipe."""
        fractions = (table.file.fraction_read for table in self._tables)
        return min((fraction for fraction in fractions if fraction is not None), default=None)

    def _having(self, role: Role) -> list[Field]:
        return [column for column in self._columns + self._keys if column.role == role]

    def _key_columns(self, key: str | None) -> list[Field]:
        if key is not None:
            # The first table sets the order, so it needs ids. Plain text can follow that order.
            tables = [t for t in self._tables if t is self._tables[0] or not isinstance(t, Text)]
            return [Field(table, table.column(key), "key") for table in tables]
        kind = self._tables[0].own_ids
        tables = [table for table in self._tables if kind and table.own_ids == kind]
        return [Field(table, table.id_column, "key") for table in tables]

    def _streams(self) -> list[Stream]:
        columns = list(dict.fromkeys(self._columns + self._keys + self._order.columns))
        streams = [Stream([c for c in columns if c.table is table]) for table in self._tables]
        if self._keys:
            from parbleu.readers.join import join

            return join(streams, self._notify)
        if self._keep is not None:
            return [stream.narrowed(self._keep) for stream in streams]
        return streams

    def _chunk(self, start: int, cells: dict[Field, Cells]) -> Chunk:
        def only(role: Role) -> list[str] | None:
            return next((as_list(cells[column]) for column in self._having(role)), None)

        def place(column: Field, index: int) -> str:
            row = f"id {ids[index]!r}" if ids else f"{column.table.unit} {start + index + 1}"
            return f"{column}, {row}"

        ids, sources, labels = only("key"), only("source"), only("label")
        for column in self._having("system"):
            if _may_lack(column, cells[column]) and None in cells[column]:
                raise InputError(
                    f"{place(column, cells[column].index(None))}: the output is null or missing. "
                    'Write "" where the system gave no text.'
                )
        references = self._having("reference")
        if references and (ids or all(_may_lack(column, cells[column]) for column in references)):
            index = _first_without_reference([cells[column] for column in references])
            if index is not None:
                raise InputError(
                    f"{place(references[0], index)}: there is no reference. "
                    "Add one, or remove the row from every input."
                )
        if sources and not all(sources):
            sources = [source or "" for source in sources]
        if labels:
            tidy = {label: (label or "").strip() or NO_LABEL for label in set(labels)}
            labels = list(map(tidy.__getitem__, labels))
        systems = [as_column(cells[column], "input") for column in self._having("system")]
        lines = range(start + 1, start + 1 + len(cells[self._columns[0]]))
        columns = [as_column(cells[column], "input") for column in references]
        return Chunk(start, systems, columns, labels, sources, ids or lines)


def _may_lack(column: Field, cells: Cells) -> bool:
    return isinstance(cells, list) and (column.table.typed or column.table.own_ids is not None)


def _first_without_reference(columns: list[Cells]) -> int | None:
    if any(not isinstance(cells, list) or set(map(type, cells)) == {str} for cells in columns):
        return None
    absent = list(map(all, zip(*(map(is_absent, cells) for cells in columns), strict=True)))
    return absent.index(True) if True in absent else None


def open_corpus(
    references: Sequence[str],
    systems: Sequence[str],
    *,
    source: str | None = None,
    labels: str | None = None,
    key: str | None = None,
    encodings: Sequence[str] = (),
    num_refs: int = 1,
    notify: Notify,
) -> Corpus:
    """Open inputs given as on the command line: FILE, FILE:COLUMN, or - for standard input."""
    if num_refs != 1 and (num_refs < 1 or len(references) != 1 or split_spec(references[0])[1]):
        raise InputError("-nr takes the number of tab-separated references in one text file.")
    specs = [*references, *systems, *filter(None, [source, labels])]
    with Inputs(specs, key, encodings, notify) as inputs:
        columns = [c for spec in references for c in inputs.columns(spec, "reference", num_refs)]
        columns += [c for spec in systems for c in inputs.columns(spec, "system")]
        if not columns:
            raise InputError("There is nothing to read. Name a file.")
        if source:
            columns += inputs.columns(source, "source")
        if labels:
            columns.append(inputs.labels(labels, [column.table for column in columns]))
        return Corpus(columns, key=key, notify=notify)
