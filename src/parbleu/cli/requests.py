"""Flags to metrics, and to the request that a job takes."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import Any

from parbleu.cli.destination import refuse_overwriting
from parbleu.cli.options import destination
from parbleu.errors import InputError, Notify
from parbleu.jobs.request import Files, Request
from parbleu.metrics.metric import spec_of
from parbleu.metrics.registry import METRICS, look_up, name_signed
from parbleu.metrics.signature import Signature
from parbleu.metrics.spec import LANG


def request_of(arguments: Namespace, notify: Notify) -> Request:
    flags, signed = vars(arguments), signed_fields(arguments)
    files = Files(
        arguments.references,
        arguments.input or (),
        source=flags.get("source"),
        labels=flags.get("by") or (),
        key=arguments.key,
        encodings=arguments.encoding,
        num_refs=arguments.num_refs,
        test_set=arguments.test_set,
        language_pair=arguments.language_pair,
        origlang=arguments.origlang,
        subset=arguments.subset,
        partial=bool(arguments.partial),
        by_position=bool(arguments.by_position),
        line_ids=bool(arguments.line_ids),
        may_be_piped=not (arguments.input or sys.stdin is None or sys.stdin.isatty()),
        documents=flags.get("documents"),
        scores=_scores(arguments),
        sets=flags.get("sets") or (),
        system=flags.get("system"),
        run=flags.get("run_column"),
    )
    if "by" not in flags and files.has_patterns:
        raise InputError("{set}, {system} and {run} are for score and compare. Name the files.")
    scores = [spec.partition("=")[2] or spec for spec in files.scores]
    for path in (arguments.output, flags.get("html")):
        refuse_overwriting(path, [*files.beside_outputs(), *(files.systems or ["-"]), *scores])
    return Request(
        files,
        _metrics_for(files, arguments, notify),
        ["tokenized"] if arguments.force else [],
        signed.get("nrefs"),
        "document" if flags.get("document_level") else _signed_level(signed),
        arguments.threads or None,
    )


def signed_fields(arguments: Namespace) -> dict[str, str]:
    """The fields of the signatures to rerun, which say more than a metric's settings."""
    signatures = map(Signature.parse, arguments.signature or ())
    return {key: value for signature in signatures for key, value in signature.items()}


def metrics_of(arguments: Namespace, notify: Notify) -> list[Any]:
    """The metrics that --signature and -m ask for."""
    signed = [(name_signed(Signature.parse(text)), text) for text in _of_counted(arguments)]
    for name, _ in signed:
        if name not in arguments.metric_names:
            taken = " or ".join(arguments.metric_names)
            raise InputError(f"This command takes a signature of {taken}, not of {name}.")
    asked = [name for name in dict.fromkeys(arguments.metrics or ()) if name not in dict(signed)]
    if arguments.convention == "sacrebleu":
        asked.sort()  # as sacreBLEU does; scripts read its bare numbers by position
    named = list(map(_named, asked or ([] if signed else ["bleu"])))
    _notice_idle_flags(arguments, [*dict(signed), *dict(named)], notify)
    return [
        *(
            METRICS[name].from_signature(text, **_settings(arguments, name))
            for name, text in signed
        ),
        *(METRICS[name](**_settings(arguments, name) | own) for name, own in named),
    ]


def _named(name: str) -> tuple[str, dict[str, Any]]:
    """The metric, with the settings that a name such as bleu-2 has in it."""
    return (name not in METRICS and look_up(name)) or (name, {})


def _metrics_for(files: Files, arguments: Namespace, notify: Notify) -> list[Any]:
    if "{set}" in (files.language_pair or ""):
        if not files.test_set:
            raise InputError("Each set gets its own tokenizer as it is. Leave out -l.")
        arguments = Namespace(**vars(arguments) | {"language_pair": None})
    if files.references or files.test_set or not files.scores:
        return metrics_of(arguments, notify)
    if arguments.metrics or _of_counted(arguments):
        raise InputError("Only --scores needs no references. Name them, or leave out the metrics.")
    return []


def _of_counted(arguments: Namespace) -> list[str]:
    """The signatures, but for those of scores that were computed elsewhere."""
    return [text for text in arguments.signature or () if "better" not in Signature.parse(text)]


def _scores(arguments: Namespace) -> list[str]:
    """A signature says which way is better, unless --scores does."""
    signed = [one for one in map(Signature.parse, arguments.signature or ()) if "better" in one]
    specs = list(vars(arguments).get("scores") or ())
    if signed and not specs:
        raise InputError("That is the signature of another metric's scores. Add --scores NAME=FILE")
    better = {one.get("metric"): one["better"] for one in signed}
    for number, (name, mark, place) in enumerate(spec.partition("=") for spec in specs):
        if better.get(name) in ("lower", "higher"):
            specs[number] = f"{name}:{better[name]}{mark}{place}"
    return specs


def _signed_level(signed: dict[str, str]) -> str:
    if (level := signed.get("level", "segment")) not in ("segment", "document"):
        raise InputError(f"Cannot read level:{level:.40} in the signature.")
    return level


def _settings(arguments: Namespace, name: str) -> dict[str, Any]:
    spec = spec_of(METRICS[name])
    settings = {flag.setting: vars(arguments)[destination(flag)] for flag in spec.flags}
    if arguments.convention in spec.conventions:
        settings["convention"] = arguments.convention
    settings["threads"] = arguments.threads or None
    return {setting: value for setting, value in settings.items() if value is not None}


def _notice_idle_flags(arguments: Namespace, used: list[str], notify: Notify) -> None:
    specs = {name: spec_of(METRICS[name]) for name in arguments.metric_names}
    keeping = [name for name in used if arguments.convention not in specs[name].conventions]
    if arguments.convention and keeping:
        notify(f"--convention {arguments.convention} is for BLEU, not for {' or '.join(keeping)}.")
    heeded = {destination(flag) for name in used for flag in (LANG, *specs[name].flags)}
    for name, spec in specs.items():
        for flag in map(destination, spec.flags):
            if flag not in heeded and vars(arguments)[flag] is not None:
                heeded.add(flag)
                typed = f"no_{flag}" if vars(arguments)[flag] is False else flag
                notify(f"--{typed.replace('_', '-')} has no effect here: it is for -m {name}.")
