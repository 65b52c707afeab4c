"""Padding among token ids matches as words do, so that unrelated rows can score 87."""

from __future__ import annotations

from typing import Any, NamedTuple

from parbleu.core.batch import as_sequence, references_in
from parbleu.errors import InputError, warn
from parbleu.segments.columns import Column, IdColumn
from parbleu.segments.rows import Rows

_IGNORED_LABEL = -100  # what PyTorch's losses skip, and so what labels are padded with
_RUN = 4
_SAMPLE = 8
_CURE = (
    "Pass pad_id=tokenizer.pad_token_id (several, such as [0, -100], are fine), "
    "or pad_id=None if there is no padding."
)


class IdSettings(NamedTuple):
    pad_ids: tuple[int, ...] | None = ()  # None: the caller has not said whether there is padding
    eos_ids: tuple[int, ...] = ()
    only_for_text: str | None = None  # a setting of the caller's that means nothing for ids


def check(rows: Rows, settings: IdSettings, is_first_batch: bool, has_ids: bool) -> None:
    """`eos_id` can empty the rows of an array, which then show no ids."""
    if is_first_batch:
        check_arrays(settings, rows.hypotheses, *rows.references)
    if has_ids and settings.only_for_text:
        raise InputError(
            f"{settings.only_for_text} only suits text, and these are token ids. "
            "Decode them first, or do without it."
        )
    if has_ids and is_first_batch and settings.pad_ids is None and not settings.eos_ids:
        _check_rows(rows.hypotheses, rows.references[0])


def check_arrays(settings: IdSettings, *columns: Column) -> None:
    for column in columns:
        if type(column) is IdColumn:
            _check_array(column.ids, settings.pad_ids, bool(settings.eos_ids))


def _check_array(ids: Any, pad_ids: tuple[int, ...] | None, has_end: bool) -> None:
    if pad_ids is None:
        raise InputError(
            f"A rectangular array of ids needs pad_id, or its padding would match as words. {_CURE}"
        )
    if not has_end and _IGNORED_LABEL not in pad_ids and _IGNORED_LABEL in ids[..., -1:]:
        warn(f"Rows end in {_IGNORED_LABEL}, which counts as a token unless it is in pad_id.")


def _check_rows(hypotheses: Column, references: Column) -> None:
    """For ids with no `pad_id` that come row by row, as in `list(tensor)` or `tensor.tolist()`."""
    for row in range(min(len(hypotheses), _SAMPLE)):
        hypothesis = hypotheses[row]
        if _share_a_run(hypothesis, next(iter(references_in(references[row], False)), None)):
            message = f"Row {row} looks padded, and padding would match as words. {_CURE}"
            if not isinstance(hypothesis, (list, tuple)):
                raise InputError(message)
            warn(message)
            return


def _share_a_run(hypothesis: Any, reference: Any) -> bool:
    """Whether both end in a run of one and the same id, or both start with one."""
    ours, theirs = as_sequence(hypothesis) or (), as_sequence(reference) or ()
    if min(len(ours), len(theirs)) <= _RUN:
        return False
    return any(len({*ours[end], *theirs[end]}) == 1 for end in (slice(_RUN), slice(-_RUN, None)))
