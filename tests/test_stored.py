"""Signatures and pickled metrics that a release made still open, and give their number."""

import json
import pickle
from base64 import b64decode

import pytest
from support import ROOT

import parbleu

RELEASES = [json.loads(path.read_bytes()) for path in sorted(ROOT.glob("tests/stored/*.json"))]
EXAMPLES = [
    {**example, "text": release["texts"][example["text"]]}
    for release in RELEASES
    for example in release["examples"]
]
pytestmark = pytest.mark.filterwarnings("ignore::parbleu.InputWarning")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda one: one["signature"])
def test_a_signature_gives_its_number(example):
    metric = getattr(parbleu, example["metric"]).from_signature(example["signature"])
    assert metric.corpus(*example["text"]).score == example["score"]


@pytest.mark.parametrize("example", [one for one in EXAMPLES if "pickle" in one])
def test_a_pickled_metric_gives_its_number(example):
    metric = pickle.loads(b64decode(example["pickle"]))
    assert type(metric) is getattr(parbleu, example["metric"])
    assert metric.corpus(*example["text"]).score == example["score"]
    assert pickle.loads(pickle.dumps(metric)).corpus(*example["text"]).score == example["score"]
