"""Other tools' numbers at our speed: drop-ins to import, and `accelerate` for the real ones."""

from parbleu.compat.acceleration import accelerate, accelerated

__all__ = ["accelerate", "accelerated"]
