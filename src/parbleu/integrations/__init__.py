"""parbleu in the shapes that other frameworks call: TRL, the Trainer, torchmetrics and Dask."""

from typing import TYPE_CHECKING, Any

from parbleu.integrations.reward import Reward
from parbleu.integrations.trainer import ComputeMetrics

__all__ = ["ComputeMetrics", "Reward"]

if TYPE_CHECKING:
    from parbleu.integrations.torchmetrics import TorchMetric as TorchMetric
else:

    def __getattr__(name: str) -> Any:
        """`TorchMetric` imports torch, so it waits until it is asked for."""
        if name != "TorchMetric":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from parbleu.integrations.torchmetrics import TorchMetric

        return TorchMetric
