"""From what the user typed to columns of opened tables."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.formats import open_table
from parbleu.readers.formats.detection import is_workbook
from parbleu.readers.formats.text import Text
from parbleu.readers.names import DOCUMENT_IDS, key_names
from parbleu.readers.specs import STDIN, Encodings, Output, ReadOptions, file_or_column, split_spec
from parbleu.readers.table import Table, Wanted

_SECONDS_OF_PATIENCE = 2


class Field(NamedTuple):
    table: Table
    position: int
    role: Role
    use: Literal["group", "document", "scores"] = "group"  # of a label

    def __str__(self) -> str:
        return self.table.describe(self.position)


class Besides(NamedTuple):
    """What goes with the references and the systems, as it was typed."""

    labels: Sequence[str] = ()
    documents: str | None = None
    scores: Sequence[str] = ()
    outputs: Sequence[Output] = ()  # what to call each system, if not by its file

    def inputs(self) -> list[tuple[str, Role]]:
        specs = filter(None, (*self.labels, self.documents))
        return [(spec, "label") for spec in map(file_or_column, specs) if is_an_input(spec)]

    def named(self, by_spec: list[list[Field]]) -> list[Output]:
        """An XML file has names of its own for its systems."""
        if not (self.outputs and by_spec):
            systems = [column for some in by_spec for column in some]
            return list(self.outputs or map(Output, short_names(systems)))
        outputs = []
        for columns, (system, run) in zip(by_spec, self.outputs, strict=True):
            own = [column.table.names[column.position] for column in columns]
            names = [system] if system and len(own) == 1 else [f"{system}:{it}" for it in own]
            outputs += [Output(name, run) for name in (names if system else own)]
        return outputs


class _Place:
    """The parts of FILE:SHEET!COLUMN."""

    def __init__(self, spec: str) -> None:
        self.path, self.column = split_spec(spec)
        self.sheet = ""
        sheet, mark, rest = (self.column or "").replace("！", "!").partition("!")
        if mark and is_workbook(self.path):
            self.sheet, self.column = sheet, rest or None
        self.table = os.path.realpath(self.path), self.sheet.casefold()


def is_an_input(spec: str) -> bool:
    """Rather than the name of a column."""
    path, column = split_spec(spec)
    return path == STDIN or (os.path.exists(path) and (bool(column) or not os.path.isdir(path)))


class Inputs:
    """Opens each file once, however many of its columns are named. Closes them on an error."""

    def __init__(
        self, specs: Iterable[tuple[str, Role]], options: ReadOptions, notify: Notify
    ) -> None:
        self._asked = [(_Place(spec), role) for spec, role in specs]
        if [place.path for place, _ in self._asked].count(STDIN) > 1:
            raise InputError("Standard input can be only one of the inputs. Name files with -i.")
        self._options = options
        self._encodings = Encodings(options.encodings)
        self.notify = notify
        self._files: dict[tuple[str, str], File] = {}
        self._tables: dict[tuple[str, str], Table] = {}

    def __enter__(self) -> "Inputs":
        try:
            # All before any is read, since one program may be writing to several of them.
            for place, _ in self._asked:
                if not os.path.isdir(place.path):
                    self._file(place)
        except BaseException as error:
            self.__exit__(error)
            raise
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            for file in self._files.values():
                file.close()

    def table(self, spec: str) -> Table:
        place = _Place(spec)
        if place.table not in self._tables:
            self._tables[place.table] = self._open(place)
        return self._tables[place.table]

    def table_of_scores(self, spec: str) -> Table:
        """Which files these are is known only once the systems have their names."""
        from parbleu.readers.formats.comet import open_comet

        place = _Place(spec)
        if place.column:
            self._asked.append((place, "label"))
        is_new = place.table not in self._tables and not os.path.isdir(place.path)
        if is_new and (table := open_comet(self._file(place))):
            self._tables[place.table] = table
        return self.table(spec)

    def has_column(self, spec: str) -> bool:
        return self.table_of_scores(spec).find(_Place(spec).column or "") is not None

    def names_a_column(self, spec: str) -> bool:
        return _Place(spec).column is not None

    def columns(self, spec: str, role: Role) -> list[Field]:
        """The column that a spec names, or else those that are usual for the role."""
        table, name = self.table(spec), _Place(spec).column
        if name is None:
            return self.usual(table, role)
        return [Field(table, table.column(name), role)]

    def usual(self, table: Table, role: Role) -> list[Field]:
        positions = table.usual(role)
        if not positions or (len(positions) > 1 and role in ("source", "label")):
            sheet = table.sheet and f"{table.sheet}!"
            raise InputError(
                f"{table.file.name}: which column is the {role}? "
                f"Name it as {table.file.path}:{sheet}COLUMN. {table.offer()}"
            )
        name = table.names[positions[0]]
        if name and not isinstance(table, Text) and (table.own_ids, name) != ("unit", "target"):
            chosen = ", ".join(repr(table.names[position]) for position in positions)
            self.notify(f"{table.file.name}: taking {chosen} as the {role}.")
        return [Field(table, position, role) for position in positions]

    def labels(self, spec: str, tables: Sequence[Table], flag: str = "--by") -> Field:
        """A file of labels, FILE:COLUMN, or a column of one of the tables."""
        if is_an_input(spec):
            return self.columns(spec, "label")[0]
        for table in tables:
            if (position := table.find(spec)) is not None:
                return Field(table, position, "label")
        offers = [f" {t.file.name}: {t.offer()}" for t in tables if not isinstance(t, Text)]
        raise InputError(
            f"{flag} {spec}: this is neither a file nor a column of the inputs."
            + "".join(offers[:1])
        )

    def documents(self, spec: str, tables: Sequence[Table]) -> Field:
        """As for labels, but with other usual names."""
        is_bare = is_an_input(spec) and not self.names_a_column(spec)
        if not is_bare or isinstance(table := self.table(spec), Text):
            return self.labels(spec, tables, "--documents")._replace(use="document")
        for position in map(table.find, DOCUMENT_IDS):
            if position is not None:
                return Field(table, position, "label", "document")
        raise InputError(
            f"{table.file.name}: which column has the documents' ids? "
            f"Name it as {table.file.path}:COLUMN. {table.offer()}"
        )

    def unnamed_systems(self, references: list[Field], may_be_piped: bool) -> list[Field]:
        """What is piped in, or else the outputs in the references' own table."""
        tables = list(dict.fromkeys(column.table for column in references))
        holding = [table for table in tables if _holds_outputs(table, references)]
        if may_be_piped and self._is_anything_piped(holding[0] if holding else None):
            return self.columns(STDIN, "system")
        if len(holding) == 1:
            return self.usual(holding[0], "system")
        if holding:
            paths = " ".join(table.file.path for table in holding[:3])
            raise InputError(
                f"Several of these tables hold outputs. If they share their references, run it "
                f"with {holding[0].file.path} -i {paths}. Otherwise, score them one at a time."
            )
        empty, first = "Standard input is empty. " if may_be_piped else "", tables[0]
        offer = "" if isinstance(first, Text) else f" {first.file.name}: {first.offer()}"
        raise InputError(f"{empty}Name the system's output with -i, or pipe it in.{offer}")

    def _is_anything_piped(self, otherwise: Table | None) -> bool:
        """Waits until the other end of the pipe has written something, or has closed it."""
        try:
            file = self._file(_Place(STDIN))
            if otherwise and file.is_silent_for(_SECONDS_OF_PATIENCE):
                self.notify(
                    "Waiting for a system's output on standard input. To score the outputs in "
                    f"the table instead, add -i {otherwise.file.path}"
                )
            return bool(file.first_block())
        except InputError:  # nohup leaves a standard input that cannot be read
            return False

    def _file(self, place: _Place) -> File:
        if place.table not in self._files:
            encoding = self._encodings.named_for(place.path)
            self._files[place.table] = File(place.path, encoding, self._encodings.common)
        return self._files[place.table]

    def _open(self, place: _Place) -> Table:
        asked = [(other.column, role) for other, role in self._asked if other.table == place.table]
        wanted = Wanted(place.sheet, key_names(self._options.key))
        wanted.names = [name for name, _ in asked if name]
        wanted.roles = [role for name, role in asked if not name]
        fields, line_ids = self._options.num_refs or 1, self._options.line_ids
        if os.path.isdir(place.path):
            from parbleu.readers.formats.folder import Folder

            encoding = self._encodings.named_for(place.path) or self._encodings.common
            return Folder(
                place.path,
                lambda part: open_table(File(part, encoding), wanted, self.notify),
                self.notify,
            )
        if fields > 1 and "reference" in wanted.roles:
            return Text(self._file(place), fields, line_ids=line_ids)
        return open_table(self._file(place), wanted, self.notify, line_ids=line_ids)


def _holds_outputs(table: Table, references: list[Field]) -> bool:
    if table.own_ids in ("unit", "cue", "image"):  # such a file has one translation
        return False
    taken = {column.position for column in references if column.table is table}
    outputs = table.usual("system")
    return bool(outputs) and taken.isdisjoint(outputs)


def short_names(columns: Sequence[Field]) -> list[str]:
    """For each column, the shortest name that tells it from the others."""
    tables = [column.table for column in columns]
    choices = []
    for table, position, *_ in columns:
        path = "stdin" if table.file.path == STDIN else table.file.path
        name = table.qualified(position)
        several = len({c for c in columns if c.table.file.path == table.file.path}) > 1
        suffix = f":{name}" if several else ""
        own = [name] if table.own_ids == "segment" and tables.count(table) == len(tables) else []
        parts = path.split(os.sep)
        tails = [os.sep.join(parts[-n:]) + suffix for n in range(1, len(parts) + 1)]
        choices.append(own + tails)
    names: list[str] = []
    for column, options in zip(columns, choices, strict=True):
        taken = {o for c, other in zip(columns, choices, strict=True) if c != column for o in other}
        name = stem = next((option for option in options if option not in taken), options[-1])
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names.append(name)
    return names
