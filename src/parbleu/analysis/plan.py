"""What a comparison is asked for, checked and with the rest filled in."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from parbleu.errors import InputError, Notify
from parbleu.metrics import checked

ALPHA = 0.05
SEED = 12345  # sacreBLEU's
TESTS = {"ar": "approximate randomisation", "bootstrap": "paired bootstrap"}
OVER_RUNS = "t"  # takes the place of either where a system has several training runs
UNITS = ("document", "block", "segment")
LEVELS = ("segment", "document")

MAX_PAIRS = 2016  # every pair of 64 systems
MAX_DRAWS = 1_000_000
MAX_SETS = 10_000
MAX_TRIALS_OVER_SETS = 2_000_000_000
_DRAWS_A_PAIR = 100  # so that the smallest p-value is still under 0.01 after Holm's correction
_DRAWS_A_CHECK = 50  # so that it is under 0.05 after correcting for the sets as well

Systems = Mapping[str, Sequence[str]]  # each with the names of its outputs, one for each run


class Testing(NamedTuple):
    """As for `parbleu.compare`."""

    test: str | None = "ar"
    baseline: str | None = None
    seed: int = SEED
    resamples: int | None = None
    trials: int | None = None
    unit: str | None = None
    level: str = "segment"
    runs: Systems | None = None
    is_a_check: bool = False  # --fail-if-worse, which needs enough trials to correct for the sets


class Plan(NamedTuple):
    """How systems are compared."""

    test: str | None
    baseline: str | None
    seed: int
    resamples: int
    trials: int | None  # of approximate randomisation

    @property
    def signature_fields(self) -> dict[str, Any]:
        fields = {
            "bs": self.resamples,
            "ar": self.trials,
            "seed": self.seed,
            "adjust": self.test and ("holm" if self.baseline is None else "holm-baseline"),
        }
        return {key: value for key, value in fields.items() if value is not None}

    def pairs(self, systems: Collection[str]) -> list[tuple[str, str]]:
        """Those to test, each in the order of `systems` unless there is a baseline."""
        if self.baseline is None:
            return list(combinations(systems, 2)) if self.test else []
        others = [name for name in systems if name != self.baseline]
        return [(name, self.baseline) for name in others if len(others) < len(systems)]

    def can_tell(self, pairs: int, units: int) -> bool:
        """Whether any difference, however large, would be significant."""
        trials = {"ar": self.trials, "bootstrap": self.resamples}.get(self.test or "")
        least = max(smallest_p(units), 1 / (1 + trials) if trials else 0)
        return pairs > 0 and pairs * least <= ALPHA


def smallest_p(units: int) -> float:
    """The chance that every unit favours the same one of two equal systems."""
    return 2.0 ** (1 - units)


def check(testing: Testing) -> None:
    """Refuse bad settings before any input is read."""
    if testing.test is not None:
        checked.one_of("test", testing.test, TESTS)
    if testing.unit is not None:
        checked.one_of("unit", testing.unit, UNITS)
    checked.one_of("level", testing.level, LEVELS)
    checked.whole_number("seed", testing.seed, 0, 2**64 - 1)
    for name, draws in (("resamples", testing.resamples), ("trials", testing.trials)):
        if draws is not None:
            checked.whole_number(name, draws, 1, MAX_DRAWS)
    if testing.trials is not None and testing.test != "ar":
        raise InputError("trials belongs to the test 'ar'. For the bootstrap, set resamples.")


def systems_of(outputs: Collection[str], runs: Systems | None) -> Systems:
    """In order of first appearance. An output that is no run is a system by itself."""
    if not outputs:
        raise InputError("There are no systems to compare.")
    owners: dict[str, str] = {}
    for system, names in (runs or {}).items():
        for name in names:
            if name in owners:
                raise InputError(f"{name!r} is listed twice in runs. List each run once.")
            owners[checked.one_of(f"A run of {system!r}", name, outputs)] = system
    systems: dict[str, list[str]] = {}
    for name in outputs:
        if name not in owners and name in (runs or ()):
            raise InputError(f"{name!r} names both a system with runs and an output. Rename one.")
        systems.setdefault(owners.get(name, name), []).append(name)
    return systems


def among(systems: Systems, outputs: Collection[str]) -> Systems:
    """The systems that have any of these outputs, with those alone."""
    present = {name: [one for one in runs if one in outputs] for name, runs in systems.items()}
    return {name: runs for name, runs in present.items() if runs}


def plan_for(testing: Testing, systems: Systems, sizes: Sequence[int], notify: Notify) -> Plan:
    """`sizes` has the number of systems in each set."""
    test, baseline = testing.test, testing.baseline
    if baseline is not None:
        baseline = checked.one_of("baseline", str(baseline), systems)
    by_set = [size - 1 if baseline is not None else size * (size - 1) // 2 for size in sizes]
    pairs = max(by_set)
    if test is None or not pairs:
        test, baseline, pairs = None, None, 0
    elif any(len(runs) > 1 for runs in systems.values()):
        test = OVER_RUNS
    least = _DRAWS_A_CHECK * pairs * len(sizes) * testing.is_a_check
    resamples = _draws("resamples", testing.resamples, 1000, 0, notify)
    if test == "bootstrap":
        resamples = _draws("resamples", testing.resamples, max(1000, least), pairs, notify)
    trials = None
    if test == "ar":
        trials = _draws("trials", testing.trials, max(10_000, least), pairs, notify)
    work = sum(by_set) * (trials or resamples) if test and len(sizes) > 1 else 0
    if pairs > MAX_PAIRS:
        excess = f"{pairs:,} pairs of systems, and the limit is {MAX_PAIRS:,}"
    elif work > MAX_TRIALS_OVER_SETS:
        excess = f"{work:,} trials over all pairs and sets; the limit is {MAX_TRIALS_OVER_SETS:,}"
    else:
        return Plan(test, baseline, int(testing.seed), resamples, trials)
    raise InputError(f"That is {excess}. Compare fewer systems, or test each against a baseline.")


def _draws(name: str, given: int | None, usual: int, pairs: int, notify: Notify) -> int:
    enough = max(usual, -(-_DRAWS_A_PAIR * pairs // 1000) * 1000)
    if given is None:
        return enough
    if pairs / (given + 1) > ALPHA:
        notify(f"With {given:,} {name}, no difference can reach p = {ALPHA}. Use {enough:,}.")
    return int(given)
