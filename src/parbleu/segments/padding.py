"""Padding among token ids matches as words do, so that unrelated rows can score 87."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from parbleu.core.containers import as_sequence, references_in
from parbleu.errors import InputError, warn
from parbleu.segments.columns import Column, IdColumn
from parbleu.segments.rows import Rows

_RUN = 3
_SAMPLE = 16
_CURE = "Pass pad_id=tokenizer.pad_token_id, or eos_token_id for a tokenizer that has none"


class IdSettings(NamedTuple):
    pad_ids: tuple[int, ...] | None = ()  # None: the caller has not said whether there is padding
    eos_ids: tuple[int, ...] = ()
    only_for_text: str | None = None  # a setting of the caller's that means nothing for ids
    repairs: bool = False  # negative ids are padding, and other padding is refused
    is_vouched_for: bool = True  # the caller insists that there is no padding


def check(rows: Rows, settings: IdSettings, is_first_batch: bool, has_ids: bool) -> None:
    """`eos_id` can empty the rows of an array, which then show no ids."""
    if is_first_batch:
        check_arrays(settings, rows.hypotheses, *rows.references)
    if has_ids and settings.only_for_text:
        raise InputError(
            f"{settings.only_for_text} only suits text, and these are token ids. "
            "Decode them first, or do without it."
        )
    if has_ids and is_first_batch and not (settings.eos_ids or settings.is_vouched_for):
        _check_references(rows.references[0], settings)


def check_arrays(settings: IdSettings, *columns: Column) -> None:
    if settings.pad_ids is None and IdColumn in map(type, columns):
        raise InputError(
            "A rectangular array of ids needs pad_id, or its padding would match as words. "
            f"{_CURE}; or pad_id=None if there is no padding."
        )


def _check_references(references: Column, settings: IdSettings) -> None:
    """Hypotheses are not checked, since a run of one id there may be a model that loops."""
    sample = range(0, len(references), len(references) // _SAMPLE + 1)
    rows = (as_sequence(references_in(references[row], False)[0]) or () for row in sample)
    runs = Counter(token for ids in rows for token in _padding_of(ids))
    for token, count in runs.items():
        # A negative id is dropped in any case, but it shows that the hypotheses are padded too.
        is_dropped = settings.pad_ids and (
            token in settings.pad_ids or (settings.repairs and token < 0)
        )
        if not is_dropped and 4 * count >= len(sample):
            message = (
                f"The references look padded with {token}, and padding would count as words. "
                f"{_CURE}; or pad_id=[] if these ids are meant."
            )
            if settings.repairs:
                raise InputError(message)
            warn(message)


def _padding_of(ids: tuple[Any, ...]) -> Iterator[int]:
    """An id that fills one end of the row, and is nowhere else in it."""
    for row in (ids, ids[::-1]) if ids and isinstance(ids[0], int) else ():
        token = row[-1]
        run = len(row) - row.index(token)
        if token < 0 or (_RUN <= run < len(row) and row.count(token) == run):
            yield token
