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
from parbleu.metrics.registry import METRICS, name_signed
from parbleu.metrics.signature import Signature
from parbleu.metrics.spec import LANG


def request_of(arguments: Namespace, notify: Notify) -> Request:
    flags, metrics = vars(arguments), metrics_of(arguments, notify)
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
    )
    inputs = [*files.references, *(files.systems or ["-"]), *files.labels, files.source]
    for path in (arguments.output, flags.get("html")):
        refuse_overwriting(path, inputs)
    ignored = ["tokenized"] if arguments.force else []
    return Request(files, metrics, ignored, signed_fields(arguments).get("nrefs"))


def signed_fields(arguments: Namespace) -> dict[str, str]:
    """The fields of the signatures to rerun, which say more than a metric's settings."""
    signatures = map(Signature.parse, arguments.signature or ())
    return {key: value for signature in signatures for key, value in signature.items()}


def metrics_of(arguments: Namespace, notify: Notify) -> list[Any]:
    """The metrics that --signature and -m ask for."""
    signed = [(name_signed(Signature.parse(text)), text) for text in arguments.signature or ()]
    for name, _ in signed:
        if name not in arguments.metric_names:
            taken = " or ".join(arguments.metric_names)
            raise InputError(f"This command takes a signature of {taken}, not of {name}.")
    named = [name for name in dict.fromkeys(arguments.metrics or ()) if name not in dict(signed)]
    named = named or ([] if signed else ["bleu"])
    _notice_idle_flags(arguments, [*dict(signed), *named], notify)
    return [
        *(
            METRICS[name].from_signature(text, **_settings(arguments, name))
            for name, text in signed
        ),
        *(METRICS[name](**_settings(arguments, name)) for name in named),
    ]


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
                notify(f"--{flag.replace('_', '-')} has no effect here: it is for -m {name}.")
