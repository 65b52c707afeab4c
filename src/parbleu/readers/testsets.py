"""Named test sets, through sacreBLEU's catalogue, downloader and cache."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, compress
from typing import Any
from urllib.error import URLError

from parbleu.errors import InputError, Notify, require
from parbleu.readers.cells import Role
from parbleu.readers.corpus import Corpus, assembled
from parbleu.readers.files import File
from parbleu.readers.inputs import Besides, Field, Inputs
from parbleu.readers.specs import Output, ReadOptions, expanded
from parbleu.readers.table import Block, Table, in_blocks

_DOCUMENT = "set and docid"


class _TestSet(Table):
    """The fields that the named sets share, one set after another."""

    unit = "segment"

    def __init__(self, name: str, pair: str | None) -> None:
        self._sets = _datasets(name, pair)
        self._pair = pair
        self._paths: list[dict[str, str]] = []
        references = []
        for dataset in self._sets:
            with _plain_errors(dataset.name):
                files = dataset.get_files(pair)
                self._paths.append(dict(zip(dataset.fieldnames(pair), files, strict=True)))
                references.append(dataset.get_reference_files(pair))
        # Sets may call their official references differently, so those go by rank.
        self.fields = [f for f in self._paths[0] if all(f in paths for paths in self._paths)]
        self.references = list(range(max(map(len, references))))
        ranked = [f"reference {rank + 1}" for rank in self.references]
        for paths, files in zip(self._paths, references, strict=True):
            paths.update(zip(ranked, sorted(files), strict=False))
            if first := min((f for f in paths if f.startswith("ref:")), default=None):
                paths.setdefault("ref", paths[first])
        file = File(self._paths[0]["src"])
        file.close()
        file.name = file.path = f"{name} {pair}"
        super().__init__(file, ranked + list(dict.fromkeys([*self.fields, "ref", _DOCUMENT])))

    def offer(self) -> str:
        return f"Its fields are {', '.join(self.fields)}."

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        return in_blocks([self.field(self.names[column]) for column in columns], [self.file])

    def field(self, name: str) -> list[Any]:
        if name == _DOCUMENT:  # two sets may use the same id
            sets = zip(self._sets, self._paths, strict=True)
            prefixes = [(f"{one.name}/" * (len(self._sets) > 1), paths) for one, paths in sets]
            return [prefix + one for prefix, paths in prefixes for one in _lines(paths, "docid")]
        return list(chain.from_iterable(_lines(paths, name) for paths in self._paths))

    def documents(self) -> list[Field]:
        is_known = "docid" in self.fields and all(map(str.strip, self.field("docid")))
        return [Field(self, self.names.index(_DOCUMENT), "label", "document")] * is_known

    def selection(self, origlang: str | None, subset: str | None) -> list[bool] | None:
        """For each segment, whether --origlang and --subset keep it."""
        if origlang is None and subset is None:
            return None
        try:
            re.compile(subset or "")
        except re.error as error:
            raise InputError(f"--subset {subset}: not a regular expression ({error}).") from None
        keep = []
        for dataset, paths in zip(self._sets, self._paths, strict=True):
            keep += self._select(dataset, paths, origlang, subset)
        if not any(keep):
            known = [
                f" Its values of {name} are {', '.join(sorted(set(self.field(name))))}."
                for name in ("origlang", "domain")
                if name in self.fields
            ]
            raise InputError(
                f"No segment of {self.file.name} matches --origlang and --subset.{''.join(known)}"
            )
        return keep

    def _select(
        self, dataset: Any, paths: dict[str, str], origlang: str | None, subset: str | None
    ) -> list[bool]:
        sacrebleu = _sacrebleu()
        if not isinstance(dataset, sacrebleu.dataset.WMTXMLDataset):
            rows = range(len(_lines(paths, "src")))
            with _plain_errors(dataset.name):
                (kept,) = sacrebleu.utils.filter_subset(
                    [rows], dataset.name, self._pair, origlang, subset
                )
            return list(map(set(kept).__contains__, rows))
        # sacreBLEU's filter raises KeyError on XML pairs that choose their own references.
        negated = origlang is not None and origlang.startswith("non-")
        return [
            (origlang is None or (language == origlang.removeprefix("non-")) != negated)
            and (subset is None or bool(domain and re.search(subset, domain)))
            for language, domain in zip(
                _lines(paths, "origlang"), _lines(paths, "domain"), strict=True
            )
        ]


def _lines(paths: dict[str, str], field: str) -> list[Any]:
    """A cached field's lines; None for each segment if this set lacks the field."""
    if field not in paths:
        return [None] * len(_lines(paths, "src"))
    file = File(paths[field])
    try:
        return list(chain.from_iterable(file.lines()))
    finally:
        file.close()


def _sacrebleu() -> Any:
    return require("sacrebleu", extra="testsets")


def _datasets(names: str, pair: str | None, *, need_pair: bool = True) -> list[Any]:
    catalogue = _sacrebleu().DATASETS
    datasets = []
    for name in map(str.strip, names.split(",")):
        if name not in catalogue:
            raise InputError(f"There is no test set {name!r}. --list shows them all.")
        pairs = catalogue[name].langpairs
        if pair not in pairs and (pair or need_pair):
            problem = f"has no language pair {pair!r}" if pair else "needs a language pair"
            raise InputError(f"{name} {problem}. Give -l with one of {', '.join(pairs)}.")
        datasets.append(catalogue[name])
    return datasets


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    """sacreBLEU logs a problem and exits, or raises whatever its libraries raise."""
    logged = []

    def capture(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            logged.append(record.getMessage())
        return False

    logger = logging.getLogger("sacrebleu")
    logger.addFilter(capture)
    cache = _sacrebleu().SACREBLEU_DIR
    try:
        yield
    except (URLError, ConnectionError, TimeoutError) as error:
        raise InputError(
            f"{name} is not in the cache and could not be downloaded "
            f"({getattr(error, 'reason', error)}). Check the network, or copy the folder "
            f"{cache} from a machine that has the test set."
        ) from None
    except SystemExit:
        raise InputError(f"{name}: {' '.join(logged)}") from None
    except Exception as error:
        raise InputError(f"sacreBLEU could not prepare {name} in {cache}: {error}") from None
    finally:
        logger.removeFilter(capture)


def open_test_set(
    name: str,
    pair: str | None,
    systems: Sequence[str],
    *,
    origlang: str | None = None,
    subset: str | None = None,
    labels: Sequence[str] = (),
    documents: str | None = None,
    scores: Sequence[str] = (),
    outputs: Sequence[Output] = (),
    notify: Notify,
    **flags: Any,
) -> Corpus:
    """Pair systems with a test set. They may cover all of it, or only the selected segments."""
    options, systems = ReadOptions(**flags), expanded(systems)
    besides = Besides(labels, documents, scores, outputs)
    specs: list[tuple[str, Role]] = [(spec, "system") for spec in systems]
    with Inputs(specs + besides.inputs(), options, notify) as inputs:
        by_spec = [inputs.columns(spec, "system") for spec in systems]
        table = _TestSet(name, pair)
        if not table.references:
            raise InputError(f"{table.file.name} has no references, so it cannot be scored.")
        references = [Field(table, position, "reference") for position in table.references]
        more = [Field(table, table.column("src"), "source"), *table.documents()]
        keep = table.selection(origlang, subset)
        return assembled(inputs, references, by_spec, more, besides, options, keep)


def list_test_sets(name: str | None, pair: str | None) -> list[str]:
    """Lines that list the test sets (of a pair), a set's pairs, or the fields of a set's pair."""
    if name and pair:
        return [f"{pair}: {', '.join(_TestSet(name, pair).fields)}"]
    if name:
        datasets = _datasets(name, None, need_pair=False)
        return [f"{dataset.name}: {', '.join(dataset.langpairs)}" for dataset in datasets]
    lines = [
        f"{title:<30}: {' '.join((dataset.description or '').split())}"
        for title, dataset in sorted(_sacrebleu().DATASETS.items())
        if not pair or pair in dataset.langpairs
    ]
    if not lines:
        raise InputError(f"No test set has the language pair {pair!r}. Write it like de-en.")
    return lines


def echo_test_set(
    name: str,
    pair: str | None,
    fields: Sequence[str],
    *,
    origlang: str | None = None,
    subset: str | None = None,
) -> Iterator[str]:
    """A line for each segment, with the fields (or "all") separated by tabs."""
    table = _TestSet(name, pair)
    names = table.fields if list(fields) == ["all"] else fields
    columns = [table.field(table.names[table.column(field)]) for field in names]
    lines = ("\t".join(cell or "" for cell in row) for row in zip(*columns, strict=True))
    keep = table.selection(origlang, subset)
    return lines if keep is None else compress(lines, keep)
