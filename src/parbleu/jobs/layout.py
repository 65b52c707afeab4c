"""A request whose paths have {set}, {system} or {run}, as a plain request for each set."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from parbleu.analysis.sets import listed
from parbleu.errors import InputError, Notify
from parbleu.jobs.request import Files
from parbleu.readers.inputs import is_an_input
from parbleu.readers.patterns import Hit, hits, in_order, outputs_of, possible_sets
from parbleu.readers.scores import named_scores
from parbleu.readers.specs import (
    STDIN,
    Output,
    as_wildcards,
    filled_in,
    has_placeholders,
    paths_matching,
    split_spec,
)

HitsBySet = dict[str | None, dict[Output, Hit]]


class Layout(NamedTuple):
    """The files to read for each set. Where the paths have no {set}, the one set is None."""

    sets: dict[str | None, list[Files]]  # one request, or with copies, one for each output
    outputs: list[Output]
    has_copies: bool  # whether each output comes with its own references, labels or the like


def layout_of(files: Files, notify: Notify) -> Layout:
    has_copies = any(map(_is_per_output, files.beside_outputs()))
    own_references = any(map(_is_per_output, files.references)) or not files.systems
    shared = [] if own_references else files.references
    found = _without_the_others(_output_hits(files, shared), files, shared)
    names = {hit.names["set"] for hit in found if "set" in hit.names}
    references = [hit for spec in shared for hit in hits(spec, names)]
    by_set = _by_set(found)
    if files.sets and None not in by_set:
        by_set = {name: by_set[name] for name in chosen(files.sets, by_set)}
    _expect_sets(files, by_set)
    theirs = _references(files, references, by_set, notify) if shared else {}
    scores = _scores(files, by_set, has_copies, notify)
    sets = {}
    for name, outputs in by_set.items():
        one = files._replace(references=theirs.get(name, files.references), scores=scores[name])
        shares = [{it: outputs[it]} for it in outputs] if has_copies else [outputs]
        sets[name] = [_of_outputs(one, name, share) for share in shares]
    present = {output for outputs in by_set.values() for output in outputs}
    return Layout(sets, [one for one in _in_order(found) if one in present], has_copies)


def chosen(patterns: Sequence[str], names: Iterable[str | None]) -> list[str]:
    """The sets that --sets asks for, in its order."""
    known = [name for name in names if name is not None]
    picked = []
    for pattern in patterns:
        if not (some := [name for name in known if name == pattern or fnmatchcase(name, pattern)]):
            there = f"The sets are {listed(known)}" if known else "Put {set} in the paths"
            raise InputError(f"--sets {pattern}: no output is of such a set. {there}.")
        picked += some
    return list(dict.fromkeys(picked))


def systems_read_from(spec: str, files: Files) -> set[str]:
    """The systems whose outputs are in this file, or in the files of this pattern."""
    paths = set(map(_real_path, [spec, *paths_matching(as_wildcards(spec))]))
    return {
        output.system
        for requests in layout_of(files, lambda _: None).sets.values()
        for one in requests
        for output, place in zip(one.outputs, one.systems or one.references, strict=False)
        if _real_path(place) in paths
    }


def _real_path(spec: str) -> str:
    return os.path.realpath(split_spec(spec)[0])


def _place(spec: str) -> str:
    """The same for every way to write one path. A link is not followed, since it names a system."""
    folder, name = os.path.split(os.path.normpath(spec))
    return os.path.join(os.path.realpath(folder), name)


def _is_per_output(spec: str) -> bool:
    return "{system}" in spec or "{run}" in spec


def _output_hits(files: Files, references: Sequence[str]) -> list[Hit]:
    """The files that say which outputs there are: the systems', the tables, or else the scores."""
    scores = list(named_scores(files.scores).values())
    specs = files.systems or files.references[:1] or scores[:1]
    if not specs:
        raise InputError("Name the systems' outputs with -i.")
    sets = {name for spec in references for name in possible_sets(spec)}
    by_spec = [hits(spec, sets) for spec in specs]
    for spec, [first, *_] in zip(specs, by_spec, strict=True):
        if has_placeholders(first.spec) and has_placeholders(first.column or ""):
            raise InputError(
                f"{spec}: a placeholder must be in the path, where it finds files. For a table "
                "with a column for each system, name each: -i FILE:A FILE:B"
            )
        if "set" not in first.names and any("set" in some[0].names for some in by_spec):
            raise InputError(f"{spec} has no {{set}}, unlike the other outputs. Put it in each.")
    return [hit for some in by_spec for hit in some]


def _in_order(found: Sequence[Hit]) -> list[Output]:
    """In the order of their patterns, and within one pattern by name."""
    outputs, templates = outputs_of(found), [(hit.template, hit.column) for hit in found]
    first = {one: number for number, one in reversed(list(enumerate(templates)))}
    keys = [
        (first[template], in_order(output.system), in_order(output.run or ""))
        for output, template in zip(outputs, templates, strict=True)
    ]
    return list(dict.fromkeys(output for _, output in sorted(zip(keys, outputs, strict=True))))


def _without_the_others(found: list[Hit], files: Files, references: Sequence[str]) -> list[Hit]:
    """{system} may also match the references or the source, where all share a folder."""
    others = {_place(hit.spec) for spec in references for hit in hits(spec)}
    besides = [*files.labels, *filter(None, (files.source, files.documents))]

    def is_an_output(hit: Hit) -> bool:
        own = {_place(filled_in(one, set=hit.names.get("set"))) for one in besides}
        spec = _place(hit.spec)
        return "system" not in hit.names or not (spec in others or spec in own)

    if not (outputs := list(filter(is_an_output, found))):
        raise InputError(
            f"The systems' pattern matches only other inputs, such as {found[0].spec}."
        )
    return outputs


def _by_set(found: Sequence[Hit]) -> HitsBySet:
    sets: HitsBySet = {}
    for hit, output in zip(found, outputs_of(found), strict=True):
        name, spec = hit.names.get("set"), os.path.normpath(hit.spec)
        earlier = sets.setdefault(name, {}).setdefault(output, hit)
        if os.path.normpath(earlier.spec) != spec:
            raise InputError(
                f"{earlier.spec} and {hit.spec} would both be the output of {output.name}. Put "
                "{system}, {set} or {run} in the pattern where they differ."
            )
    places = {output: place for place, output in enumerate(_in_order(found))}
    return {
        name: dict(sorted(sets[name].items(), key=lambda item: places[item[0]]))
        for name in sorted(sets, key=lambda name: in_order(name or ""))
    }


def _expect_sets(files: Files, by_set: HitsBySet) -> None:
    shared = [*files.beside_outputs(), *named_scores(files.scores).values()]
    names = {key for outputs in by_set.values() for hit in outputs.values() for key in hit.names}
    for spec in [*shared, files.test_set or "", files.language_pair or ""]:
        for key in {"set", "run"} - names:
            if f"{{{key}}}" in spec:
                example = next(iter(next(iter(by_set.values())).values())).spec
                raise InputError(
                    f"{spec} has {{{key}}}, but {example} was named without. Put it there too."
                )
    for path, _ in map(split_spec, shared if len(by_set) > 1 else ()):
        is_a_pipe = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
        if path == STDIN or is_a_pipe:
            raise InputError(f"{path} is a pipe, which cannot be read for each set. Save it first.")


def _references(
    files: Files, found: Sequence[Hit], by_set: HitsBySet, notify: Notify
) -> dict[str | None, list[str]]:
    """A set has the references with its name, and any that have none."""
    theirs: dict[str | None, list[str]] = {name: [] for name in by_set}
    unused: dict[str, str] = {}
    for hit in found:
        if "set" in hit.names and hit.names["set"] not in by_set:
            unused.setdefault(hit.names["set"], hit.spec)
        else:
            for name in [hit.names["set"]] if "set" in hit.names else by_set:
                theirs[name].append(hit.spec)
    for name, specs in theirs.items():
        if not specs:
            raise InputError(
                f"{next(iter(by_set[name].values())).spec} has no reference: no file matches "
                f"{filled_in(files.references[0], set=name)}. Add it, or name the sets to score "
                "with --sets."
            )
    if unused and not files.sets:
        notify(
            f"Left out {listed(list(unused))}: no system has an output for "
            f"{next(iter(unused.values()))}{' or the others' * (len(unused) > 1)}."
        )
    return {name: list(dict.fromkeys(specs)) for name, specs in theirs.items()}


def _scores(
    files: Files, by_set: HitsBySet, has_copies: bool, notify: Notify
) -> dict[str | None, list[str]]:
    """Each set's values of --scores. A metric is left out of a set that has no files for it."""
    specs: dict[str | None, list[str]] = {name: [] for name in by_set}
    outputs = [output for some in by_set.values() for output in some]
    # Where outputs are read together, `readers.scores` checks that no two share their scores.
    counts = {
        "{set}": len(by_set),
        "{system}": len({output.system for output in outputs}) * has_copies,
        "{run}": len({output.run for output in outputs}) * has_copies,
    }
    for metric, place in named_scores(files.scores).items():
        is_a_path = "/" in place or is_an_input(place) or _has_files(place)
        for placeholder, count in counts.items():
            if is_a_path and count > 1 and placeholder not in place:
                raise InputError(
                    f"--scores {metric}={place} needs {placeholder}, as the outputs have."
                )
        having = list(by_set)
        if is_a_path and "{set}" in place:
            found = {hit.names.get("set") for hit in hits(place, list(filter(None, by_set)))}
            having = [name for name in by_set if name in found or None in found] or having
        if lacking_sets := [name for name in by_set if name not in having]:
            example = filled_in(place, set=lacking_sets[0])
            notify(f"{metric} has no scores for {listed(lacking_sets)}: no file matches {example}.")
        for name in having:
            specs[name].append(f"{metric}={filled_in(place, set=name)}")
    return specs


def _has_files(spec: str) -> bool:
    try:
        return has_placeholders(spec) and bool(hits(spec))
    except InputError:
        return False


def _of_outputs(files: Files, name: str | None, outputs: dict[Output, Hit]) -> Files:
    first = next(iter(outputs.values()))
    names = first.names if len(outputs) == 1 else {"set": name}

    def fill(spec: str) -> str:
        return filled_in(os.path.expanduser(spec), **names)

    references = list(map(fill, files.references))
    if references and not files.systems:
        references[0] = first.spec
        if len(outputs) > 1:
            raise InputError(
                f"{files.references[0]} matches several tables, such as {first.spec}. "
                "Put {system} where they differ, or name the outputs with -i."
            )
    return files._replace(
        references=references,
        systems=[hit.spec for hit in outputs.values()] if files.systems else [],
        outputs=list(outputs),
        source=files.source and fill(files.source),
        labels=list(map(fill, files.labels)),
        documents=files.documents and fill(files.documents),
        test_set=files.test_set and fill(files.test_set),
        language_pair=files.language_pair and fill(files.language_pair),
        sets=(),
        is_one_set=name is not None,
        may_be_piped=False,
    )
