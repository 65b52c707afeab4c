"""What a metric declares about itself, so that the command and signatures need no list of them."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple

from parbleu.metrics.signature import FieldReader, reads_list


class Flag(NamedTuple):
    """How the command spells a setting. Those that sacreBLEU has keep its spelling."""

    names: str
    setting: str
    help: str
    # What the flag takes: nothing if it is a switch, or else its choices or a parser of its value.
    takes: Literal["on", "off", "either"] | Collection[Any] | Callable[[str], Any] = "on"
    metavar: str | None = None


class Spec(NamedTuple):
    name: str  # a pattern for its names, as they may stand before a signature
    flags: tuple[Flag, ...]
    fields: Mapping[str, FieldReader]
    conventions: tuple[str, ...] = ("default", "sacrebleu")
    # The value of each setting whose field a signature of the default convention leaves out.
    when_unsigned: Mapping[str, Any] = {}


LANG = Flag(
    "-l --language-pair --lang",
    "lang",
    "such as en-zh; the target language picks the tokenizer",
    str,
    "PAIR",
)
ID_FIELDS = {"pad": reads_list("pad_id", int), "eos": reads_list("eos_id", int)}
