"""References and systems, from any mix of files, as aligned chunks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from math import nan
from operator import is_
from typing import Any

from parbleu.errors import InputError, Notify
from parbleu.readers.align import Stream, UnequalError, side_by_side
from parbleu.readers.cells import Cells, Role, as_list, is_absent, joint_label
from parbleu.readers.formats.text import Text
from parbleu.readers.inputs import Besides, Field, Inputs, short_names
from parbleu.readers.keys import key_columns
from parbleu.readers.mixups import refuse_mixups
from parbleu.readers.specs import (
    STDIN,
    Output,
    ReadOptions,
    expanded,
    file_or_column,
    one_match,
    split_spec,
)
from parbleu.readers.table import SAMPLE_ROWS
from parbleu.segments.chunks import Chunk, GivenScores
from parbleu.segments.columns import as_column

NO_LABEL = "(none)"
_ROWS_FOR_A_LOOK = 40

Aligned = dict[Field, Cells]  # the same rows of every column


class Corpus:
    """Opened inputs, to be read once."""

    def __init__(
        self,
        columns: Sequence[Field],
        options: ReadOptions,
        notify: Notify,
        keep: Sequence[bool] | None = None,
        outputs: Sequence[Output] = (),
        scores: Mapping[str, Mapping[Output, Field | None]] | None = None,
    ) -> None:
        self._tables = list(dict.fromkeys(column.table for column in columns))
        self._columns = [*columns, *key_columns(columns, options, notify)]
        self._options = options
        self._keep = keep
        self._notify = notify
        self._spelled: list[Field] = []
        self.reference_names = short_names(self._having("reference"))
        self.outputs = list(outputs or map(Output, short_names(self._having("system"))))
        self.system_names = [output.name for output in self.outputs]
        self._scores = scores
        self.has_ids = bool(self._having("key"))
        self.can_be_read_twice = all(table.file.can_be_read_twice for table in self._tables)

    def chunks(self) -> Iterator[Chunk]:
        """One pass over the rows, which closes the files."""
        start = 0
        for cells in self.aligned():
            yield self._chunk(start, cells)
            start += len(cells[self._columns[0]])

    def aligned(self) -> Iterator[Aligned]:
        """The same pass, with the cells as they are: missing ones are None."""
        try:
            watches = self._watches()
            witnesses = [column for watch in watches for column in watch.columns]
            line_numbers = self._line_numbers()
            start = 0
            for cells in side_by_side(self._streams(witnesses)):
                for watch in watches:
                    watch.check(start, cells)
                if start == 0:
                    self._examine(cells)
                    for numbers in line_numbers:
                        numbers.check(cells)
                yield self._unpacked(cells)
                start += len(cells[self._columns[0]])
        except UnequalError:
            self._refuse_several_sets({})
            raise
        finally:
            self.close()

    def close(self) -> None:
        for table in self._tables:
            table.close()

    def fraction_read(self) -> float | None:
        """From 0 to 1, or None when every input is a pipe."""
        fractions = (table.file.fraction_read for table in self._tables)
        return min((fraction for fraction in fractions if fraction is not None), default=None)

    def _having(self, role: Role, use: str = "group") -> list[Field]:
        return [column for column in self._columns if (column.role, column.use) == (role, use)]

    def _watches(self) -> list[Any]:
        tables = [table for table in self._tables if not isinstance(table, Text)]
        if len(tables) < 2 or self._options.by_position or self._keep is not None:
            return []
        from parbleu.readers.order import watches

        return watches(self._columns, [key.table for key in self._having("key")], tables)

    def _line_numbers(self) -> list[Any]:
        is_text = [isinstance(table, Text) for table in self._tables]
        is_in_doubt = not (self.has_ids or self._options.by_position) and self._keep is None
        if not (is_in_doubt and any(is_text) and not all(is_text)):
            return []
        from parbleu.readers.line_numbers import possible_line_numbers

        return possible_line_numbers(self._having("reference"), self._having("system"))

    def _streams(self, witnesses: list[Field]) -> list[Stream]:
        columns = list(dict.fromkeys(self._columns + witnesses))
        streams = [Stream([c for c in columns if c.table is table]) for table in self._tables]
        if self.has_ids:
            from parbleu.readers.join import join, join_to_long

            if self._options.system:
                return join_to_long(streams, self._having("label"))
            return join(streams, self._options, self._notify)
        if self._keep is not None:
            return [stream.narrowed(self._keep) for stream in streams]
        return streams

    def _examine(self, cells: Aligned) -> None:
        def samples(cells: Aligned) -> dict[Field, list[Any]]:
            scored = self._having("reference") + self._having("system")
            return {column: as_list(cells[column][:SAMPLE_ROWS]) for column in scored}

        first = samples(cells)
        if any(map(_may_spell_lists, first.values())):
            from parbleu.readers.spelled import spelled_columns

            self._spelled = spelled_columns(first, self._notify)
            first = self._unpacked(first)
        self._refuse_several_sets(first)
        refuse_mixups(first, self._options, self._notify)

    def _unpacked(self, cells: Aligned) -> Aligned:
        if not self._spelled:
            return cells
        from parbleu.readers.spelled import unpacked

        return cells | {column: unpacked(column, cells[column]) for column in self._spelled}

    def _refuse_several_sets(self, samples: dict[Field, list[Any]]) -> None:
        are_several = len(self.reference_names) > 1 and len(self.system_names) > 1
        if are_several and not (self._options.by_position or self._options.is_one_set):
            from parbleu.readers.sets import refuse_several_sets

            refuse_several_sets(self._columns, samples)

    def _chunk(self, start: int, cells: Aligned) -> Chunk:
        def only(role: Role) -> list[str] | None:
            return next((as_list(cells[column]) for column in self._having(role)), None)

        def place(column: Field, index: int) -> str:
            row = f"id {ids[index]!r}" if ids else f"{column.table.unit} {start + index + 1}"
            return f"{column}, {row}"

        ids, sources = only("key"), only("source")
        for column in self._having("system"):
            if self._may_lack(column, cells) and None in cells[column]:
                raise InputError(
                    f"{place(column, cells[column].index(None))}: the output is null or missing. "
                    'Write "" where the system gave no text'
                    f"{', or leave such rows out with --partial' if ids else ''}."
                )
        references = self._having("reference")
        if references and (ids or all(self._may_lack(column, cells) for column in references)):
            index = _first_without_reference([cells[column] for column in references])
            if index is not None:
                raise InputError(
                    f"{place(references[0], index)}: there is no reference. "
                    "Add one, or remove the row from every input."
                )
        if sources and not all(sources):
            sources = [source or "" for source in sources]
        labels = _labels([as_list(cells[column]) for column in self._having("label")])
        systems = [as_column(cells[column], "input") for column in self._having("system")]
        lines = range(start + 1, start + 1 + len(cells[self._columns[0]]))
        columns = [as_column(cells[column], "input") for column in references]
        documents, scores = self._documents(start, cells), self._given(start, cells)
        return Chunk(
            start, systems, columns, labels, sources, ids or lines, None, documents, scores
        )

    def _documents(self, start: int, cells: Aligned) -> list[str] | None:
        for column in self._having("label", "document"):
            found = as_list(cells[column])
            tidied = {one: (one or "").strip() for one in set(found)}
            if not all(tidied.values()) and column.table.own_ids != "segment":
                row = start + 1 + [tidied[one] for one in found].index("")
                raise InputError(
                    f"{column}, {column.table.unit} {row}: the document's id is missing. "
                    "Give a segment that stands alone an id of its own."
                )
            return list(map(tidied.__getitem__, found))
        for key in self._having("key")[:1]:
            if key.table.own_ids == "segment" and key.position == key.table.id_column:
                return [one.rpartition(":")[0] for one in as_list(cells[key])]
        return None

    def _given(self, start: int, cells: Aligned) -> GivenScores | None:
        if not self._scores:
            return None
        from parbleu.readers.scores import as_scores

        none = [nan] * len(cells[self._columns[0]])
        return {
            metric: {
                output.name: as_scores(as_list(cells[column]), column, start) if column else none
                for output, column in columns.items()
            }
            for metric, columns in self._scores.items()
        }

    def _may_lack(self, column: Field, cells: Aligned) -> bool:
        has_nulls = column.table.has_other_cells or column.table.own_ids or column in self._spelled
        return bool(has_nulls) and isinstance(cells[column], list)


def _may_spell_lists(cells: list[Any]) -> bool:
    """A quick look, which spares most runs a slow one."""
    text = "\n" + "\n".join(map(str, cells[:_ROWS_FOR_A_LOOK]))
    return any(f"\n{opening}" in text for opening in ("['", '["', "[[", "('", '("', "[ ", "[\n"))


def _labels(columns: list[list[Any]]) -> list[str] | None:
    """Each row's label. That of several columns is a `JointLabel`."""

    def tidy(label: str | None) -> str:
        return (label or "").strip() or NO_LABEL

    if len(columns) == 1:
        rows, tidied = columns[0], {label: tidy(label) for label in set(columns[0])}
    else:
        rows = list(zip(*columns, strict=True))
        tidied = {row: joint_label(list(map(tidy, row))) for row in set(rows)}
    are_tidy = all(map(is_, tidied, tidied.values()))
    return (rows if are_tidy else list(map(tidied.__getitem__, rows))) or None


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
    labels: Sequence[str] = (),
    documents: str | None = None,
    scores: Sequence[str] = (),
    outputs: Sequence[Output] = (),
    may_be_piped: bool = False,
    notify: Notify,
    **flags: Any,
) -> Corpus:
    """Open inputs given as on the command line. `flags` are the fields of `ReadOptions`.

    With references but no systems, the output is what is piped in, if it `may_be_piped`, and
    otherwise in the references' own table.
    """
    options, besides = ReadOptions(**flags), Besides(labels, documents, scores, outputs)
    references, systems = expanded(references), expanded(systems)
    source = source and one_match(source)
    if not (references or systems or scores):
        raise InputError("There is nothing to read. Name a file.")
    if (options.num_refs or 1) > 1 and (len(references) != 1 or split_spec(references[0])[1]):
        raise InputError("-nr takes the number of tab-separated references in one text file.")
    roles: dict[Role, Sequence[str]] = {
        "reference": references,
        "system": systems,
        "source": [source] if source else [],
    }
    specs = [(spec, role) for role, some in roles.items() for spec in some] + besides.inputs()
    may_be_piped &= all(split_spec(spec)[0] != STDIN for spec, _ in specs)
    with Inputs(specs, options, notify) as inputs:
        columns = [column for spec in references for column in inputs.columns(spec, "reference")]
        by_spec = [inputs.columns(spec, "system") for spec in systems]
        if references and not systems:
            by_spec = [inputs.unnamed_systems(columns, may_be_piped)]
        sources = inputs.columns(source, "source") if source else []
        return assembled(inputs, columns, by_spec, sources, besides, options)


def assembled(
    inputs: Inputs,
    references: list[Field],
    by_spec: list[list[Field]],
    more: list[Field],
    besides: Besides,
    options: ReadOptions,
    keep: Sequence[bool] | None = None,
) -> Corpus:
    """`by_spec` has the systems that each input gave."""
    systems = [column for some in by_spec for column in some]
    columns, outputs, scores = [*references, *systems, *more], besides.named(by_spec), None
    if besides.scores:
        from parbleu.readers.scores import score_columns

        texts = dict(zip_longest(outputs, systems))
        scores = score_columns(inputs, besides.scores, texts)
        outputs = list(next(iter(scores.values())))
        given = [column for some in scores.values() for column in some.values() if column]
        columns = [*references, *systems, *given, *more]
        if not columns:
            raise InputError("The files of scores are all empty.")
    tables = [column.table for column in columns]
    homes = tables[len(references) :] + tables if options.system else tables  # the long one first
    columns += [inputs.labels(file_or_column(spec), homes) for spec in besides.labels]
    for flag, name in (("--system", options.system), ("--run", options.run)):
        if name:
            columns.append(inputs.labels(name, homes, flag))
    if besides.documents:
        columns = [column for column in columns if column.use != "document"]
        columns.append(inputs.documents(file_or_column(besides.documents), tables))
    elif tables[0].own_ids != "segment":  # or else the rows' ids tell their documents
        marked = [table for table in tables if table.own_ids == "segment"][: keep is None]
        columns += [Field(table, table.column("docid"), "label", "document") for table in marked]
    return Corpus(columns, options, inputs.notify, keep, outputs, scores)
