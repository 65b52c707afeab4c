"""A `torchmetrics.Metric`, for Lightning and `MetricCollection`. Importing this imports torch."""

from __future__ import annotations

import io
import math
import pickle
import zlib
from functools import reduce
from operator import add
from typing import Any

from parbleu.counting.stats import Stats
from parbleu.errors import InputError, require
from parbleu.metrics.registry import MetricLike
from parbleu.scoring.running import RunningTotal

torch = require("torch", extra="torchmetrics")
_TorchmetricsBase: Any = require("torchmetrics", extra="torchmetrics").Metric

# torchmetrics copies, shares, saves and gathers tensors of a fixed shape, so the counts travel as
# bytes in one. They take a few hundred, and a few hundred more for each kind of notice.
_STATE_BYTES = 1 << 15
_STATE_MODULES = ("parbleu.counting.", "parbleu.segments.findings")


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
        self._total: RunningTotal[Any] = RunningTotal(metric)
        self.metric = self._total.metric
        self.add_state(
            "stats", self._packed(self._total.stats, self.device), dist_reduce_fx=_summed
        )

    @property
    def higher_is_better(self) -> bool:
        return self.metric.higher_is_better

    def update(self, preds: Any, target: Any) -> None:
        total = self._total_in_state()
        total.update(preds, target)
        self.stats = self._packed(total.stats, self.stats.device)

    def compute(self) -> Any:
        """NaN if there are no segments."""
        total = self._total_in_state()
        score = total.compute().score if total.stats.tally.segments else math.nan
        device = self.stats.device
        dtype = torch.float32 if device.type == "mps" else torch.float64  # Apple's GPUs lack it
        return torch.tensor(score, dtype=dtype, device=device)

    def extra_repr(self) -> str:
        return repr(self.metric)

    def _total_in_state(self) -> RunningTotal[Any]:
        """The state is the truth. The total is kept only to remember which notices it gave."""
        self._total.reset()
        self._total.stats += _unpacked(self.stats)[1]  # which refuses another metric's counts
        return self._total

    def _packed(self, stats: Stats, device: Any) -> Any:
        """A collection merges for good two metrics whose states are equal after the first batch."""
        return _packed(zlib.crc32(ascii(self.metric).encode()), stats, device)


def _summed(states: Any) -> Any:
    labels, parts = zip(*map(_unpacked, states), strict=True)
    return _packed(labels[0], reduce(add, parts), states.device)


def _packed(label: int, stats: Stats, device: Any) -> Any:
    state = bytearray(pickle.dumps((label, stats)).ljust(_STATE_BYTES, b"\0"))
    return torch.frombuffer(state, dtype=torch.uint8).to(device, copy=True)


def _unpacked(state: Any) -> tuple[int, Stats]:
    raw = state.to("cpu", torch.uint8).numpy().tobytes()
    label, stats = _CountsOnly(io.BytesIO(raw)).load()
    return label, stats


class _CountsOnly(pickle.Unpickler):
    """A state can come from a checkpoint, which `torch.load` has promised will run no code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(_STATE_MODULES) and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise InputError("This metric's state holds something other than counts. Call reset().")
