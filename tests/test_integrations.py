import json
import pickle
import random
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from support import A, X, Z, random_texts

import parbleu
from parbleu import BLEU, CHRF, TER, InputError, sentence_bleu
from parbleu.cli import main
from parbleu.integrations import ComputeMetrics, Reward
from parbleu.integrations.dask import corpus_score, score_column


def test_a_reward_is_the_samples_own_sentence_score():
    completions = [
        "the red boat left",
        "今天下午我们去学校散步。",
        "私は毎朝駅まで歩きます。",
        "in 2020.",
    ]
    references = [[A, Z], "今天下午我们去公园散步。", "私は毎晩駅まで歩きます。", "in 2020 ."]
    expected = [
        sentence_bleu(*pair).score / 100 for pair in zip(completions, references, strict=True)
    ]
    reward = pickle.loads(pickle.dumps(Reward("answer")))
    assert (
        reward(prompts=["?"] * 4, completions=completions, answer=references, trainer_state=None)
        == expected
    )
    assert reward.__name__ == "bleu_reward"


def test_rewards_for_chat_messages():
    completions = [
        [{"role": "assistant", "content": A}],
        [
            {"role": "assistant", "content": X},
            {"role": "tool", "content": X},
            {"role": "assistant", "content": A},
        ],
        [{"role": "assistant", "content": [{"type": "text", "text": A}]}],
        [{"role": "assistant", "content": None, "tool_calls": []}],
    ]
    references = [A, [{"role": "assistant", "content": A}], A, A]
    assert Reward(metric=CHRF())(completions, reference=references) == [1, 1, 1, 0]


def test_rewards_that_cannot_work():
    with pytest.raises(InputError, match="no column 'reference' among solution"):
        Reward()([A], solution=[A])
    with pytest.raises(InputError, match="no reward"):
        Reward(metric=TER())


def test_rewards_for_answers_that_are_numbers_or_missing():
    answers = [42, 42.0, None, float("nan"), [None], [7, "forty-two"]]
    assert Reward()(["42"] * 5 + ["7"], reference=answers) == [1, 1, None, None, None, 1]


class LetterTokenizer:
    """Like an encoder-decoder model's, unless it leaves the end off."""

    all_special_ids = pad_token_id, eos_token_id, unk_token_id = 0, 8, 9

    def __init__(self, ending=(8,)):
        self.ending = ending

    def __call__(self, text):
        return {"input_ids": [*map("_abcdefg".index, text), *self.ending]}

    def decode(self, row, skip_special_tokens):
        assert skip_special_tokens
        return " ".join("_abcdefg"[i] for i in row if i not in self.all_special_ids)

    def batch_decode(self, rows, **options):
        return [self.decode(row, **options) for row in rows]


def test_a_prompt_is_cut_off_or_refused():
    prompts, labels = np.array([[0, 7, 7], [6, 7, 6]]), np.array([[1, 2, 3, 8], [4, 5, 8, -100]])
    outputs = np.hstack([prompts, labels])
    compute = ComputeMetrics(LetterTokenizer(ending=()))
    whole = SimpleNamespace(predictions=outputs, label_ids=labels, inputs=prompts)
    assert compute(whole) == {"bleu": 100}
    with pytest.raises(InputError, match="include_for_metrics"):
        compute((outputs, labels))
    assert ComputeMetrics(compute.tokenizer, has_prompts=False)((labels, labels)) == {"bleu": 100}
    masked = np.hstack([np.full_like(prompts, -100), labels])
    with pytest.raises(InputError, match="inputs hold the answers"):
        compute(SimpleNamespace(predictions=outputs, label_ids=masked, inputs=outputs))


@pytest.mark.parametrize(
    ("ending", "outputs", "labels"),
    [
        ((), [[7, 1, 2, 8, 5]], [[-100, -100, 1, 2, 8]]),
        ((8,), [[1, 2, 3, 8], [4, 8, 4, 4]], [[1, 2, 3, 8], [4, 8, -100, -100]]),
        ((8,), *([[one] * n + [8] + [-100] * (4 - n) for n in range(1, 5)] for one in (1, 2))),
    ],
)
def test_guesses_under_teacher_forcing_are_refused(ending, outputs, labels):
    with pytest.raises(InputError, match="likeliest token"):
        ComputeMetrics(LetterTokenizer(ending))((np.array(outputs), np.array(labels)))


def test_an_unknown_token_matches_nothing():
    ids = np.array([[9, 1, 2, 3, 4, 8]])
    with pytest.warns(parbleu.InputWarning, match="no token for some"):
        score = ComputeMetrics(LetterTokenizer())((ids, ids))["bleu"]
    assert score == pytest.approx(sacrebleu.sentence_bleu("x a b c d", ["y a b c d"]).score)


def test_compute_metrics_whole_and_in_batches():
    outputs = np.array([[0, 1, 2, 3, 4], [0, 5, 6, -100, -100]])
    labels = np.array([[1, 2, 3, 5], [5, 6, 7, -100]])
    texts = ["a b c d", "e f"], ["a b c e", "e f g"]
    expected = {"bleu": BLEU().corpus(*texts).score, "ter": TER().corpus(*texts).score}
    compute = ComputeMetrics(LetterTokenizer(), [BLEU(), TER()])
    assert compute(SimpleNamespace(predictions=(outputs, None), label_ids=labels)) == expected
    assert compute((outputs[:1], labels[:1]), compute_result=False) == {}
    assert compute((outputs[1:], labels[1:]), compute_result=True) == expected
    with pytest.raises(InputError, match="predict_with_generate"):
        compute((np.zeros((2, 4, 8)), labels))


def test_neither_imports_torch():
    code = "import sys, parbleu.integrations; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


RANK = """
import json, sys, torch.distributed as distributed, parbleu
rank, store, data = int(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
for share in (slice(rank, None, 2), slice(None if rank else 0)):  # the second leaves rank 0 empty
    total = parbleu.RunningTotal(parbleu.BLEU(tokenize=lambda text: text.split()))
    total.update(data[0][share], data[1][share])
    print(total.across_ranks().compute().score)
distributed.destroy_process_group()
"""


def test_a_total_sums_across_two_processes(tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="torch is not installed")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    rng = random.Random(9)
    data = random_texts(rng, 51), random_texts(rng, 51)
    command = [sys.executable, "-c", RANK]
    ranks = [
        subprocess.Popen(
            [*command, rank, (tmp_path / "store").as_uri(), json.dumps(data)],
            stdout=subprocess.PIPE,
        )
        for rank in "01"
    ]
    printed = [float(line) for rank in ranks for line in rank.communicate(timeout=120)[0].split()]
    assert printed == [BLEU().corpus(*data).score] * 4


@pytest.fixture(scope="module")
def table():
    rng = random.Random(10)
    # The first shard alone would choose another tokenizer than the whole does.
    columns = {name: random_texts(rng, 4000) for name in ("hyp", "ref", "other")}
    return pd.DataFrame(
        {
            name: texts[:1500] + [text + "今天下午去学校" for text in texts[1500:]]
            for name, texts in columns.items()
        }
    )


@pytest.fixture(scope="module")
def shards(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    for number, (start, stop) in enumerate([(0, 1500), (1500, 1500), (1500, 3000), (3000, 4000)]):
        table[start:stop].to_parquet(folder / f"{number}.parquet")
    return folder


@pytest.mark.parametrize("metric", [BLEU(), CHRF()])
def test_dask_frames(table, shards, metric):
    import dask.dataframe

    frame = dask.dataframe.read_parquet(shards)
    pair = table["hyp"], table[["ref", "other"]]
    assert corpus_score(frame, "hyp", ["ref", "other"], metric) == metric.corpus(*pair)
    column = score_column(frame, "hyp", ["ref", "other"], metric).compute()
    assert column.tolist() == metric.sentences(*pair).tolist()


def test_the_command_on_a_local_cluster(table, shards, capsys):
    arguments = ["score", f"{shards}/*.parquet:ref", "--cluster", "local", "-f", "json", "-q"]
    assert main([*arguments, "-i", f"{shards}/*.parquet:hyp"]) == 0
    assert (
        json.loads(capsys.readouterr().out)["score"]
        == BLEU().corpus(table["hyp"], table["ref"]).score
    )
    assert main([*arguments, "-i", f"{shards}/[01].parquet:hyp"]) == 1
    assert "matches 2" in capsys.readouterr().err


def test_a_worker_stopped_mid_run_changes_nothing(table, tmp_path):
    import dask.dataframe
    from distributed import Client, LocalCluster

    stopped = str(tmp_path / "stopped")

    def stop_one_worker(part, partition_info=None):
        import os

        time.sleep(0.02)
        if partition_info and partition_info["number"] == 9 and not os.path.exists(stopped):
            os.mkdir(stopped)
            os._exit(1)
        return part

    frame = dask.dataframe.from_pandas(table, npartitions=20).map_partitions(
        stop_one_worker, meta=table[:0]
    )
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, silence_logs=50
    )
    with cluster, Client(cluster):
        assert corpus_score(frame, "hyp", "ref") == BLEU().corpus(table["hyp"], table["ref"])
    assert (tmp_path / "stopped").exists()


@pytest.mark.parametrize(
    "reference",
    [{"de": "x", "en": A}, [{"from": "gpt", "value": A}], [{"role": "user", "content": A}]],
)
def test_a_reference_with_no_reply_is_refused(reference):
    with pytest.raises(InputError, match="neither text nor a chat"):
        Reward()([A], reference=[reference])


def test_a_sample_in_two_scripts_does_not_stop_a_run():
    assert Reward()([A, "Tokyo"], reference=[A, ["Tokyo", "とうきょう"]]) == [1, 1]
    assert parbleu.mbr_select(["ありがとう", A, A + "s"]) in (1, 2)


def test_metrics_go_by_name_too():
    assert Reward(metric="chrf")([A], reference=[Z]) == [
        sacrebleu.sentence_chrf(A, [Z]).score / 100
    ]
    assert parbleu.score_groups("ter", [A], [A], ["x"]).overall.score == 0
    with pytest.raises(InputError, match="not 'NIST'"):
        parbleu.RunningTotal(parbleu.NIST())


def test_lists_that_dask_spelled_out_are_refused():
    import dask.dataframe

    columns = {"hyp": [A, Z], "ref": [[Z, A], [A, Z]]}
    for score in (corpus_score, score_column):
        with pytest.raises(InputError, match="convert-string"):
            score(dask.dataframe.from_dict(columns, npartitions=2), "hyp", "ref")
    with dask.config.set({"dataframe.convert-string": False}):
        assert (
            corpus_score(dask.dataframe.from_dict(columns, npartitions=2), "hyp", "ref").score
            == 100
        )
