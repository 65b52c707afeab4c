"""TorchMetric gives the corpus score, however torchmetrics and Lightning drive it."""

import io
import json
import math
import pickle
import random
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import sacrebleu
from support import ROOT, A, X, Z, random_texts

from parbleu import BLEU, CHRF, InputError, InputWarning
from parbleu.core.formulas import ORDER_LIMIT

torch = pytest.importorskip("torch", reason="torch is not installed")
torchmetrics = pytest.importorskip("torchmetrics", reason="torchmetrics is not installed")

from parbleu.integrations import TorchMetric  # noqa: E402

PROGRAMS = Path(__file__).parent / "programs"
PEERS = {"bleu": sacrebleu.BLEU(), "chrf": sacrebleu.CHRF(), "ter": sacrebleu.TER()}
rng = random.Random(3)
HYPOTHESES, REFERENCES = ([f"we {text}" for text in random_texts(rng, 40)] for _ in range(2))
BATCHES = [(HYPOTHESES[at : at + 7], REFERENCES[at : at + 7]) for at in range(0, 40, 7)]


def expected(name, hypotheses=HYPOTHESES, references=REFERENCES):
    return pytest.approx(PEERS[name].corpus_score(hypotheses, [references]).score, rel=1e-12)


def padded(texts, width=16):
    """Ids for the words, which the caller splits."""
    words = sorted({word for text in HYPOTHESES + REFERENCES for word in text.split()})
    rows = [[words.index(word) + 1 for word in text.split()] for text in texts]
    return torch.tensor([row + [0] * (width - len(row)) for row in rows])


def of_words():
    peer = sacrebleu.corpus_bleu(HYPOTHESES, [REFERENCES], tokenize="none")
    return pytest.approx(peer.score, rel=1e-12)


@pytest.mark.parametrize("name", PEERS)
def test_forward_gives_the_batch_and_compute_the_corpus(name):
    metric = TorchMetric(name)
    assert isinstance(metric, torchmetrics.Metric)
    assert metric.higher_is_better == (name != "ter")
    for _ in range(2):
        for batch in BATCHES[:3]:
            assert metric(*batch).item() == expected(name, *batch)
        for batch in BATCHES[3:]:
            metric.update(*batch)
        assert metric.compute().item() == expected(name)
        metric.reset()
    assert math.isnan(metric([], []))


def test_a_named_variant_and_a_mean_of_sentences():
    metrics = {"first": "bleu-1", "words": "chrf++", "mean": BLEU(aggregate="mean")}
    collection = torchmetrics.MetricCollection({k: TorchMetric(v) for k, v in metrics.items()})
    for batch in BATCHES:
        collection(*batch)
    pairs = zip(HYPOTHESES, REFERENCES, strict=True)
    assert {name: score.item() for name, score in collection.compute().items()} == pytest.approx(
        {
            "first": sacrebleu.BLEU(max_ngram_order=1).corpus_score(HYPOTHESES, [REFERENCES]).score,
            "words": sacrebleu.corpus_chrf(HYPOTHESES, [REFERENCES], word_order=2).score,
            "mean": sum(sacrebleu.sentence_bleu(h, [r]).score for h, r in pairs) / len(HYPOTHESES),
        }
    )


def test_the_tokenizer_is_the_whole_corpuss():
    rows = [("COVID-19 (2020)", "COVID-19 (2021)")] + [("今天下午去学校", "今天上午去学校")] * 12
    metric = TorchMetric()
    for hypothesis, reference in rows:
        metric([hypothesis], [reference])
    hypotheses, references = zip(*rows, strict=True)
    peer = sacrebleu.corpus_bleu(hypotheses, [references], tokenize="zh")
    assert metric.compute().item() == pytest.approx(peer.score)


def test_a_collection_shares_state_only_between_equal_metrics():
    halves, words = BLEU(tokenize=lambda text: text.split()[:6]), BLEU(tokenize=lambda t: t.split())
    metrics = {"again": "bleu", "lower": BLEU(lowercase=True), "halves": halves, "words": words}
    metrics |= {name: name for name in PEERS}
    collection = torchmetrics.MetricCollection({k: TorchMetric(v) for k, v in metrics.items()})
    collection = collection.clone(prefix="val_")
    for batch in [([A], [A]), *BATCHES]:  # every BLEU has the same counts for the first
        collection.update(preds=batch[0], target=batch[1])
    assert [sorted(g) for g in collection.compute_groups.values() if g[1:]] == [["again", "bleu"]]
    pair, scores = ([A, *HYPOTHESES], [A, *REFERENCES]), collection.compute()
    assert {name: scores[f"val_{name}"].item() for name in PEERS} == {
        name: expected(name, *pair) for name in PEERS
    }
    assert scores["val_again"] == scores["val_bleu"]
    assert scores["val_halves"] != scores["val_words"]
    collection.reset()
    assert collection(*BATCHES[0])["val_again"].item() == expected("bleu", *BATCHES[0])


def through_a_checkpoint(metric):
    metric.persistent(True)
    torch.save(metric.state_dict(), file := io.BytesIO())
    loaded = TorchMetric()
    loaded.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    return loaded


@pytest.mark.parametrize(
    "copied",
    [
        TorchMetric.clone,
        lambda metric: pickle.loads(pickle.dumps(metric)),
        lambda metric: metric.clone().to(torch.bfloat16),
        lambda metric: metric.clone().set_dtype(torch.float16),
        through_a_checkpoint,
    ],
)
def test_a_copy_goes_on_by_itself(copied):
    metric = TorchMetric()
    metric.update(*BATCHES[0])
    assert metric.state_dict() == {}
    twin = copied(metric)
    for batch in BATCHES[1:]:
        twin.update(*batch)
    assert twin.compute().item() == expected("bleu")
    assert metric.compute().item() == expected("bleu", *BATCHES[0])


def test_a_state_must_be_this_metrics_counts():
    metric, other = TorchMetric(), TorchMetric("ter")
    other.update([A], [Z])
    metric.load_state_dict({"stats": other.stats})
    with pytest.raises(InputError, match="different settings"):
        metric.update([A], [Z])
    metric.load_state_dict({"stats": torch.tensor(list(pickle.dumps(print)), dtype=torch.uint8)})
    with pytest.raises(InputError, match="other than counts"):
        metric.update([A], [Z])


def test_a_notice_comes_once_and_bad_input_changes_nothing():
    metric = TorchMetric()
    with pytest.warns(InputWarning, match="no output") as caught:
        for _ in range(3):
            metric([A, ""], [A, X])
        metric.compute()
    assert len(caught) == 1
    with pytest.raises(InputError):
        metric.update([A], [A, X])
    assert metric.compute().item() == expected("bleu", [A, ""] * 3, [A, X] * 3)


@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
def test_nothing_that_a_model_writes_stops_it_or_enters_its_state():
    outputs = [f"the sec@@ ret bo@@ at {n} isn’t “here” {A * 20}" for n in range(300)]
    references = [f'the secret boat {n} isn\'t "here" {A * 20}' for n in range(300)]
    with pytest.raises(InputError):
        BLEU().corpus(outputs, references)
    metric = TorchMetric()
    for _ in range(2):
        assert metric(outputs, references).item() == expected("bleu", outputs, references)
    assert b"sec" not in metric.stats.numpy().tobytes()


def test_the_widest_counts_fit_the_state():
    metric = TorchMetric(CHRF(char_order=ORDER_LIMIT, word_order=ORDER_LIMIT))
    for _ in range(2):
        assert metric([f"{A} " * 20_000], [f"{A} " * 20_000]).item() == 100


class Elsewhere(torch.Tensor):
    """As a tensor on a GPU is: NumPy cannot read it until it is brought over."""

    def numpy(self, **_):
        raise TypeError("can't convert this device's tensor to numpy")

    __array__ = numpy

    def cpu(self):
        return self.as_subclass(torch.Tensor)


@pytest.mark.parametrize("device", ["cpu", "elsewhere", "cuda"])
def test_token_ids_on_any_device(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    pair = padded(HYPOTHESES), padded(REFERENCES)[:, None]
    metric = TorchMetric(BLEU(pad_id=0))
    if device == "elsewhere":
        pair = [ids.as_subclass(Elsewhere) for ids in pair]
    else:
        pair, metric = [ids.to(device) for ids in pair], metric.to(device)
    metric.update(pair[0][:9], pair[1][:9])
    metric.update(list(pair[0][9:]), list(pair[1][9:]))
    assert metric.compute().item() == of_words()


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """A file for the programs. Their processes meet on the loopback interface."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    columns = HYPOTHESES, REFERENCES, padded(HYPOTHESES).tolist(), padded(REFERENCES).tolist()
    Path("corpus.json").write_text(json.dumps(columns))


def test_two_ranks_sum_their_counts(corpus):
    command = [sys.executable, PROGRAMS / "rank.py"]
    ranks = [subprocess.Popen([*command, rank], stdout=subprocess.PIPE) for rank in "01"]
    printed = [json.loads(rank.communicate(timeout=200)[0]) for rank in ranks]
    whole = {name: expected(name) for name in PEERS} | {"ids": of_words()}
    assert printed == [[whole, whole]] * 2


@pytest.mark.skipif(not find_spec("lightning"), reason="lightning is not installed")
@pytest.mark.parametrize("devices", ["1", "2"])
def test_lightning_logs_the_corpus_score(corpus, devices):
    command = [sys.executable, PROGRAMS / "fit.py", devices]
    subprocess.run(command, check=True, capture_output=True)
    logged = json.loads(Path("logged.json").read_text())
    assert logged == {"chrf": expected("chrf"), "ter": expected("ter"), "ids": of_words()}


@pytest.mark.filterwarnings("ignore")
def test_the_manuals_recipe(corpus):
    lightning = pytest.importorskip("lightning", reason="lightning is not installed")
    manual = (ROOT / "docs" / "frameworks.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(import lightning.*?)```", manual, re.S)[1], names := {})
    model = names["Translator"]()
    model.translate = list
    rows = [{"source": h, "target": r} for h, r in zip(HYPOTHESES, REFERENCES, strict=True)]
    trainer = lightning.Trainer(accelerator="cpu", logger=False)
    logged = trainer.validate(model, torch.utils.data.DataLoader(rows, 7), verbose=False)
    assert logged == [{"bleu": expected("bleu"), "chrf": expected("chrf")}]


def test_the_other_integrations_do_not_import_torch():
    program = "import sys, parbleu.integrations; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
