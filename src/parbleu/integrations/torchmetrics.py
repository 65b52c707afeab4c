"""A `torchmetrics.Metric`, for Lightning and `MetricCollection`. Importing this imports torch."""

from __future__ import annotations

import io
import math
import pickle
import zlib
from copy import copy
from functools import reduce
from operator import add
from typing import Any

from parbleu.counting.stats import Stats
from parbleu.errors import InputError, require
from parbleu.metrics.metric import result_of
from parbleu.metrics.registry import MetricLike
from parbleu.scoring.running import RunningTotal, notice_in_training

torch = require("torch", extra="torchmetrics")
_TorchmetricsBase: Any = require("torchmetrics", extra="torchmetrics").Metric

# torchmetrics copies, shares, saves and gathers tensors of a fixed shape, so the counts travel as
# bytes in one. BLEU's take about 400.
_STATE_BYTES = 8192


class TorchMetric(_TorchmetricsBase):  # type: ignore[misc]
    """The corpus score of all batches on all ranks, from 0 to 100. The metric is BLEU unless given.

    `preds` and `target` are what `metric.corpus` takes: text, or token ids on any device.
    Other options are those of `torchmetrics.Metric`.
    """

    is_differentiable = False
    full_state_update = False
    plot_lower_bound = 0.0
    stats: Any

    def __init__(self, metric: MetricLike = None, **options: Any) -> None:
        super().__init__(**options)
        self._here: RunningTotal[Any] = RunningTotal(metric)  # this rank's rows, for the notices
        self._noticed: set[str] = set()
        self.metric = self._here.metric
        self.add_state("stats", self._packed(self._here.stats, self.device), dist_reduce_fx=_summed)

    @property
    def higher_is_better(self) -> bool:
        return self.metric.higher_is_better

    def update(self, preds: Any, target: Any) -> None:
        batch = RunningTotal(self.metric)
        batch.update(preds, target)
        self.stats = self._packed(_unpacked(self.stats)[1] + batch.stats, self.stats.device)
        self._here.merge(batch)

    def compute(self) -> Any:
        """NaN if there are no segments. Nothing that a model writes makes it raise."""
        here, (_, stats) = self._here.stats, _unpacked(self.stats)
        stats.expect(here.settings)
        if here.tally.segments:
            notice_in_training(self.metric, here, "preds", self._noticed)
        score = result_of(self.metric, stats).score if stats.tally.segments else math.nan
        device = self.stats.device
        dtype = torch.float32 if device.type == "mps" else torch.float64  # Apple's GPUs lack it
        return torch.tensor(score, dtype=dtype, device=device)

    def reset(self) -> None:
        super().reset()
        self._here.reset()

    def extra_repr(self) -> str:
        return repr(self.metric)

    def _packed(self, stats: Stats, device: Any) -> Any:
        """A collection merges for good two metrics whose states are equal after the first batch."""
        return _packed(zlib.crc32(ascii(self.metric).encode()), stats, device)


def _summed(states: Any) -> Any:
    labels, parts = zip(*map(_unpacked, states), strict=True)
    return _packed(labels[0], reduce(add, parts), states.device)


def _packed(label: int, stats: Stats, device: Any) -> Any:
    counts = copy(stats)
    # Findings quote the text, so they might not fit the fixed size.
    counts.findings = {}
    state = bytearray(pickle.dumps((label, counts)).ljust(_STATE_BYTES, b"\0"))
    return torch.frombuffer(state, dtype=torch.uint8).to(device, copy=True)


def _unpacked(state: Any) -> tuple[int, Stats]:
    raw = state.to("cpu", torch.uint8).numpy().tobytes()
    label, stats = _CountsOnly(io.BytesIO(raw)).load()
    return label, stats


class _CountsOnly(pickle.Unpickler):
    """A state can come from a checkpoint, which `torch.load` has promised will run no code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("parbleu.counting.") and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise InputError("This metric's state holds something other than counts. Call reset().")
