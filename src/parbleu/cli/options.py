"""The flags that commands share. Those that sacreBLEU has keep its spelling and meaning."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from parbleu.metrics.conventions import CONVENTIONS
from parbleu.metrics.metric import spec_of
from parbleu.metrics.registry import METRICS, look_up
from parbleu.metrics.spec import Flag

FORMATS = ("text", "json", "csv", "markdown", "latex")
# fmt: off


def count(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
            raise ArgumentTypeError(f"must be a whole number from {least} to {most:,}")
        return int(text)

    return parse


def _metric(names: Sequence[str], text: str) -> str:
    name = text.lower()
    if name not in names and (look_up(name) or [None])[0] not in names:
        raise ArgumentTypeError(f"choose from {', '.join(names)}, or such as bleu-2, not {text!r}")
    return name


def destination(flag: Flag) -> str:
    """Where argparse leaves a metric's flag: `--no-lowercase` shares that of `--lowercase`."""
    name = next(name for name in flag.names.split() if name.startswith("--"))
    return name.removeprefix("--no-" if flag.takes == "off" else "--").replace("-", "_")


def _keywords(flag: Flag) -> dict[str, Any]:
    takes = flag.takes
    if takes == "either":
        return {"action": BooleanOptionalAction}
    if takes in ("on", "off"):
        return {"action": "store_const", "const": takes == "on"}
    if isinstance(takes, range):
        return {"type": count(takes[0], takes[-1]), "metavar": flag.metavar}
    return {"choices" if isinstance(takes, Collection) else "type": takes, "metavar": flag.metavar}


def lead_with(parser: ArgumentParser, usage: str, flags: str) -> None:
    """--help opens with these flags, in place of a screen that lists them all. Call it first."""
    parser.usage = f"%(prog)s {usage} [options]"
    parser.set_defaults(leading=flags.split())


def adders(parser: ArgumentParser, title: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Functions that add an option to a group, and a flag that is None unless given."""
    group, leading = parser.add_argument_group(title), parser.get_default("leading") or ()

    def add(*names: str, **keywords: Any) -> None:
        (parser if names[0] in leading else group).add_argument(*names, **keywords)

    return add, partial(add, action="store_const", const=True)


def add_encoding(add: Callable[..., Any]) -> None:
    add("-e", "--encoding", action="append", default=[], metavar="[FILE=]ENCODING",
        help="for all files, or for one (default: UTF-8)")


def add_inputs(parser: ArgumentParser, *, groups: bool = True) -> None:
    add, flag = adders(parser, "reading: an input is a text file, or FILE:COLUMN of a table or XML")
    add("references", nargs="*", metavar="REF", help="references; several for several a segment")
    add("-i", "--input", nargs="+", action="extend", metavar="HYP",
        help="system outputs (default: what is piped in, or else those in REF's table)")
    add("-nr", "--num-refs", type=count(1, 1000), metavar="N",
        help="REF has this many references on a line, with tabs between")
    add_encoding(add)
    add("--key", metavar="COLUMN", help="join the files by this id, or by A,B together")
    flag("--line-ids", help="each line of a text file has an id: join by that")
    flag("--partial", help="score only the segments that every system has")
    flag("--by-position", help="pair the rows as they stand, whatever their ids and names say")
    flag("--force", help="no notice about text that looks tokenized")
    if groups:
        _add_sets(parser)
    add, _ = adders(parser, "standard test sets")
    add("-t", "--test-set", metavar="NAME", help="references from a standard test set, with -l")
    add("-ol", "--origlang", metavar="LANG", help="its segments first written in LANG, or non-LANG")
    add("--subset", metavar="REGEX", help="its documents of this domain or genre")


def _add_sets(parser: ArgumentParser) -> None:
    add, flag = adders(parser, "a whole study: any path may have {set}, {system} and {run} in it")
    add("--by", metavar="LABELS", action="append",
        help="also score each group: a column, a file or an XML attribute; repeatable")
    add("--sets", nargs="+", action="extend", metavar="NAME", help="only these sets; * matches any")
    add("--system", metavar="COLUMN", help="in a long table, the column that names the system")
    add("--run", dest="run_column", metavar="COLUMN", help="the one that names the training run")
    add("--documents", metavar="LABELS", help="each segment's document: a column or a file")
    flag("--document-level", help="join each document's segments, and score those")
    add("--scores", action="append", metavar="NAME=SCORES",
        help="another metric's, for each segment: 'comet=comet/{system}.txt'; repeatable")


def add_metrics(
    parser: ArgumentParser, names: Sequence[str], *, several: bool = True, convention: bool = True
) -> None:
    """The flags that these metrics declare, each once."""
    add, _ = adders(parser, "metrics")
    parser.set_defaults(metric_names=names, metrics=None, convention=None, signature=None)
    if len(names) > 1:
        add("-m", "--metrics", nargs="+" if several else 1, type=partial(_metric, names),
            action="extend" if several else "store", metavar="NAME",
            help=f"{', '.join(names)}, or such as bleu-2 and chrf++ (default: bleu)")
    if convention:
        add("--convention", choices=CONVENTIONS, metavar="NAME",
            help=f"whose number to give: {', '.join(CONVENTIONS)}")
        add("--signature", action="append", metavar="TEXT",
            help="take the settings from one of our signatures, or sacreBLEU's")
    added = set()
    for name in names:
        add, _ = adders(parser, METRICS[name].__name__)
        for flag in spec_of(METRICS[name]).flags:
            if flag.names not in added:
                added.add(flag.names)
                add(*flag.names.split(), dest=destination(flag), help=flag.help, **_keywords(flag))


def add_resampling(add: Callable[..., Any]) -> None:
    add("--baseline", metavar="NAME", help="test each system against this one alone")
    add("--unit", choices=("document", "block", "segment"),
        help="what to resample (default: documents if they are known, or else blocks)")


def add_output(
    parser: ArgumentParser, formats: tuple[str, ...] = FORMATS, *, decimals: bool = True
) -> Callable[..., Any]:
    """Returns the function that adds a flag to this group."""
    add, flag = adders(parser, "output")
    parser.set_defaults(formats=formats)
    add("-f", "--format", choices=formats, metavar="NAME",
        help=f"{', '.join(formats)} (default: by -o's ending, or text)")
    if decimals:
        add("-w", "--width", type=count(0, 17), default=2, metavar="N", help="decimals (2)")
    add("-o", "--output", metavar="FILE", help="write here, whole or not at all")
    add("-j", "--threads", "--paired-jobs", type=count(0, 1024), metavar="N",
        help="default: every usable core")
    flag("-q", "--quiet", help="no notices and no progress bar")
    flag("-nc", "--no-color", help="no colour")
    return flag
