"""What models write around an answer, and scripts that the standard tokenizers miss.

The inputs are model-written. Each right value is sacreBLEU's on the clean text.
"""

import json
import random
import warnings

import jieba
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from support import A, Z, write

import parbleu
from parbleu import BLEU, CHRF, NIST, TER, InputError, InputWarning, RunningTotal
from parbleu.core.ends import WAS_TRIMMED, trimmed
from parbleu.integrations import Reward
from parbleu.segments import control
from parbleu.segments.cleaning import cleaned
from parbleu.segments.rows import corpus_rows
from parbleu.segments.signs import SCREEN, TAGS

H, R = ["the red boat left the dock", "we ate warm soup at noon"], [A, Z]
CLEAN = pytest.approx(sacrebleu.corpus_bleu(H, [R]).score)
quietly = pytest.mark.filterwarnings("ignore::parbleu.InputWarning")

CONTROL = [
    "{}</s>",
    "<pad> {} </s><pad><pad><pad>",
    "<sos> {} <eos>",
    "<start> {} <end>",
    "<SOS> {} <EOS> <PAD>",
    "[CLS] {} [SEP] [PAD]",
    "__en__ {}",
    "</s>eng_Latn {}</s>",
    "en_XX {} </s> en_XX",
    "__cmn_Hant__ {}",
    ">>deu<< {}",
    "<2de> {}",
    "\ufeff{}",
    "{}<｜end▁of▁sentence｜>",
    "<|startoftranscript|><|en|><|notimestamps|> {}<|endoftext|>",
    "<|im_start|>assistant\n{}<|im_end|>\n",
    "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
    "<start_of_turn>model\n{}<end_of_turn>\n<eos>",
    "<|turn>model\n{}<turn|>",
    "{}[|endofturn|]",
    "<extra_id_0> {}",
    "<answer>{}</answer>",
    "startseq {} endseq",
    "[start] {} [end]",
    "<begin_of_text>{}<end_of_sentence>",
    "{}<_end>",
    "{}<reserved_107>",
    "{} [en_XX]",
    "__en_XX__ {}",
    ">>pt_BR<< {}",
    "<2zh_Hant> {}",
    "assistant\n\n{}",
    "<|im_assistant|>assistant<|im_middle|>{}<|im_end|>",
    "<|channel|>final <|constrain|>json<|message|>{}",
    "<s>[INST] Translate this [/INST] {}</s>",
    "<|im_start|>user\nTranslate this<|im_end|>\n<|im_start|>assistant\n{}<|im_end|>",
    "<｜begin▁of▁sentence｜>Be brief.<｜User｜>Translate this<｜Assistant｜>{}",
    "system\nBe brief.\nuser\nTranslate this\nassistant\n{}",
    "user\nTranslate this\nmodel\n{}",
]
REASONING = [
    "<think>Is it a boat? Yes.</think>{}",
    "<think>\nI must close with `</think>`.\n</think>\n\n{}<|im_end|>",
    "<think></think><think>again</think> {}",
    "<think>a boat</think> <answer> {} </answer>",
    "<think>a boat</think>\n<response>\n{}\n</response>",
    "[THINK]a boat[/THINK]{}</s>",
    "◁think▷a boat◁/think▷{}",
    "<seed:think>a boat</seed:think>{}<seed:eos>",
    "<thinking>a boat</thinking>{}",
    "<|begin_of_thought|>a boat<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "<|START_THINKING|>a boat<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "<|channel>thought\na boat<channel|>{}",
    "<|channel|>analysis<|message|>a boat<|end|>"
    "<|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "analysisWe need a boat.assistantfinal{}",
    "Here is my thought process: a boat. Here is my response: {}",
    "Thinking...\nIt is a boat.\n...done thinking.\n\n{}",
    "So it must be a boat.\n</think>\n\n{}",
    "I think it is a boat </think> {}",
    'It must say "boat"</think>{}',
    "So it is a boat.\n</thought>\n\n{}",
    r"<think>\na boat\n</think>\n\n{}",
    "<Thought>a boat</Thought>\n<Output>{}</Output>",
    "<think>a boat</think><translation>{}</translation>",
    "<think>a boat</think><answer><|begin_of_box|>{}<|end_of_box|></answer>",
    "<|thought_start|>a boat<|thought_end|>{}",
    "<|think|>a boat<|end|><|begin|>assistant<|content|>{}<|end|>",
    "<unused94>thought\na boat<unused95>{}",
    "a boat [unused17] {} [unused10]",
    "<start_working_out>a boat<end_working_out><SOLUTION>{}</SOLUTION>",
    "a boat\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]<|end|>",
    "<|channel|>analysis<|message|>a boat<|end|>"
    "<|start|>assistant<|channel|>final <|constrain|>json<|message|>{}",
]  # fmt: skip


@pytest.mark.parametrize("form", CONTROL + REASONING)
def test_what_is_not_the_answer_goes_with_one_notice(form):
    wrapped = list(map(form.format, H))
    with pytest.warns(InputWarning, match="removed; strip=False") as caught:
        result = parbleu.corpus_bleu(wrapped, R)
    assert (result.score, "|strip:auto|" in result.signature) == (CLEAN, True)
    assert len(caught) == 1
    assert parbleu.corpus_bleu(wrapped, R, strip=True).score == CLEAN
    as_given = pytest.approx(sacrebleu.corpus_bleu(wrapped, [R]).score)
    assert parbleu.corpus_bleu(wrapped, R, strip=False, word_breaks=False).score == as_given
    with pytest.warns(InputWarning, match="This convention counts them as words"):
        assert parbleu.corpus_bleu(wrapped, R, convention="sacrebleu").score == as_given


@quietly
@pytest.mark.parametrize("form", ["<s> {} </s>", "<think>a boat?</think>{}<|im_end|>"])
def test_every_interface_and_metric_removes_it(form, run):
    hypotheses, references = (list(map(form.format, side)) for side in (H, R))
    for metric in (BLEU(), BLEU(tokenize=str.split), CHRF(word_order=2), TER()):
        assert metric.corpus(hypotheses, references) == metric.corpus(H, R)
        assert metric.sentence(hypotheses[0], [None, references[0]]) == metric.sentence(H[0], A)
        assert list(metric.sentences([H[0], hypotheses[1]], R)) == list(metric.sentences(H, R))
        assert (metric.pairwise(hypotheses, references) == metric.pairwise(H, R)).all()
    assert NIST(convention="default").corpus(hypotheses, R) == NIST(convention="default").corpus(
        H, R
    )
    assert parbleu.explain(hypotheses[0], A).hypothesis == H[0].split()
    assert list(parbleu.self_bleu(hypotheses)) == list(parbleu.self_bleu(H))
    assert Reward()(references, reference=R) == [1, 1]
    printed = run("score", write("ref", references), "-i", write("hyp", hypotheses), "-f", "json")
    assert (json.loads(printed.out)["score"], printed.err.count("removed")) == (CLEAN, 1)


def test_control_tokens_at_the_ends_of_lists_of_words():
    sides = [[["<start>", *text.split(), "<end>", "<pad>"] for text in side] for side in (H, R)]
    with pytest.warns(InputWarning, match="control tokens"):
        assert parbleu.corpus_bleu(*sides).score == CLEAN


@pytest.mark.parametrize(
    "token",
    ["</s>", "<eos>", "<|endoftext|>", "<|eot_id|>", "<end_of_turn>", "<｜end▁of▁sentence｜>"],
)
def test_text_after_an_end_token_stays_with_a_notice(token):
    outputs = [f"{text}{token} Human: again" for text in H]
    with pytest.warns(InputWarning, match="text after an end token in 2 of 2"):
        score = parbleu.corpus_bleu(outputs, R).score
    assert score == pytest.approx(sacrebleu.corpus_bleu(outputs, [R]).score)
    assert parbleu.corpus_bleu([text.partition(token)[0] for text in outputs], R).score == CLEAN


def test_strip_removes_a_byte_order_mark_inside_a_segment():
    outputs = [text.replace(" ", " \ufeff", 1) for text in H]
    assert parbleu.corpus_bleu(outputs, R, strip=True).score == CLEAN


def test_reasoning_that_never_ends_is_an_empty_answer():
    with pytest.warns(InputWarning, match="never ends"):
        result = parbleu.sentence_bleu(f"<think>It could be: {A}", A)
    assert (result.score, result.sys_len) == (0, 0)


@pytest.mark.parametrize(
    ("hypothesis", "reference"),
    [
        ("<unk> left the port <URL>", A),
        ("<body> the red boat </body>", A),
        ("__init__ sets up the boat", A),
        ("__all__ lists the boats", A),
        ("de_DE", "de_DE"),
        ("the locale is de_DE", A),
        ("<pad>", "<pad>"),
        ("a model writes </s> at the end", A),
        ("the boat </s> left the port", "the boat </s> it left"),
        ("Thinking... the boat left the port", A),
        ("the old price <s>was ten</s>", "the price <s>was ten</s> then"),
        ("Models put reasoning between <think> and </think> and then answer", A),
        ("The </think> tag ends the boat", A),
        ("Close it with `</think>` and go on", A),
        ("<think> tags hold the reasoning", A),
        ("first this </think> then that", "first that </think> then this"),
        ("analysis of the red boat", A),
        ("<response>the red boat</response>", A),
        ("<output>the red boat</output>", A),
        ('<step><thought id="1">the red</thought> boat</step>', A),
        ('it splits at "</think>" first', A),
        ("queue = [start]", "path += [end]"),
        ("[start](the/red/boat)", "boats[end]"),
        ("user\nthe red boat", "assistant\n"),
        ("user\nwho?\nassistant\nthe boat", "the log has user\nwho?\nthe assistant\nthe port"),
        ('{"boat": ["red", "left"]}', '["the", "port"]'),
        ("@@ -1,3 +1,4 @@ def boat():", "SELECT @@ROWCOUNT"),
        ("## Boats\nx = f(a) ##comment", "Dear @@name@@ , the boat"),
        ("sales ▁▂▃▅ rose", "F'Ġunju Ġanni mar Ġgantija ma' ħutu u sħabu kollha mill-iskola"),
        ("<p title='it&apos;s'>can &apos;t</p>", "<p title='it&apos;s'>can &apos;t</p>"),
        ("he said &quot; no &quot; &amp; left", "he said &quot; yes &quot;"),
    ],
)
def test_text_that_only_looks_so_stays(hypothesis, reference):
    expected = sacrebleu.sentence_bleu(hypothesis, [reference])
    result = parbleu.sentence_bleu(hypothesis, reference)
    assert (result.counts, result.totals) == (expected.counts, expected.totals)
    assert result.ref_len == expected.ref_len


@pytest.mark.parametrize(
    ("start", "clean", "cause"),
    [
        ("the inter@@ nation@@ al sum@@ mit", "the international summit", "subword marks"),
        ("the inter ##nation ##al sum ##mit", "the international summit", "subword marks"),
        ("the inter ￭nation ￭al sum￭ mit", "the international summit", "subword marks"),
        ("we can &apos;t go &#91; to it &#93;", "we can 't go [ to it ]", "Moses' escapes"),
        ("▁the ▁inter nation al ▁sum mit", "the international summit", "subword marks"),
        ("the</w> inter nation al</w>", "the international", "subword marks"),
        ("the Ġinter nation al Ġcaf Ã©", "the international café", "subword marks"),
    ],
)
def test_pieces_are_refused_from_a_tenth_of_the_rows(start, clean, cause, run):
    mark = next((one for one in "▁Ġ" if one in start), "")
    end = "</w>" * ("</w>" in start)
    ours, theirs = (
        f"{start} {mark}{a}{end} {mark}{b}{end}"
        for a, b in (("ended", "early"), ("closed", "today"))
    )
    with pytest.raises(InputError, match=rf"{cause} in 1 of 10 .*strip=True.*strip=False"):
        parbleu.corpus_bleu([ours] + [A] * 9, [theirs] + [A] * 9)
    with pytest.warns(InputWarning, match=f"{cause} in 1 of 11"):
        parbleu.corpus_bleu([ours] + [A] * 10, [theirs] + [A] * 10)
    words = "score", write("ref", [theirs]), "-i", write("hyp", [ours]), "-b"
    assert cause in run(*words, code=1).err
    right = sacrebleu.sentence_bleu(f"{clean} ended early", [f"{clean} closed today"]).score
    assert run(*words, "--strip") == (f"{right:.2f}\n", "")
    assert run(*words, "--no-strip") == (
        f"{sacrebleu.sentence_bleu(ours, [theirs]).score:.2f}\n",
        "",
    )


def test_in_training_nothing_that_a_model_writes_raises_and_a_notice_comes_once():
    completions = ["the bo@@ at", f"{A}</s>", "<think>" + "so " * 30_000, "", "\ud800\0"]
    reward, total = Reward(), RunningTotal(TER())
    with warnings.catch_warnings(record=True, action="always") as caught:
        for _ in range(3):
            assert reward(completions, reference=[A] * 5)[1:3] == [1, 0]
            total.update(completions, [A] * 5)
    messages = [str(one.message) for one in caught]
    assert len(messages) == len(set(messages)) == 4
    with pytest.raises(InputError, match="subword marks"):
        total.compute()


def test_a_running_total_judges_the_layout_by_all_its_batches():
    references = [[A, H[0]], [Z, H[1]]]
    total, expected = RunningTotal(), sacrebleu.corpus_bleu([*H, *H, Z, A], [R * 3, H * 3]).score
    for outputs in (H, H, [Z, A]):  # the last fits its references better when they are transposed
        total.update(outputs, references)
    assert total.compute().score == pytest.approx(expected)
    total.reset()
    total.update(H, [R, H])
    with pytest.raises(InputError, match="seem to be transposed"):
        total.compute()


def test_a_group_that_is_full_of_marks_is_refused(run):
    labels = ["big"] * 200 + ["small"] * 10
    outputs = [H[0]] * 200 + ["the red bo@@ at left the dock"] * 10
    words = (
        "score",
        write("ref", [A] * 210),
        "-i",
        write("hyp", outputs),
        "--by",
        write("by", labels),
    )
    assert "hyp (small): subword marks in 10 of 10" in run(*words, code=1).err
    right = sacrebleu.corpus_bleu([H[0]], [[A]]).score
    assert set(run(*words, "--strip", "-b").out.split()) == {f"{right:.2f}"}
    write("hyp", [H[0]] * 208 + outputs[-2:])  # strays
    assert "subword marks in 2 of 210" in run(*words).err


NUMBERED = ["{}. ", "[{}] ", "utt{} ", "a{}.wav ", "{}|", "{},"]


@pytest.mark.parametrize(
    "form", ["utt_00{} ", "{}\t", "1089-134686-000{} ", "spk10{} ", "LJ001-000{}|", *NUMBERED]
)
def test_lines_that_open_with_their_id_are_refused(form):
    size = 6 if form in NUMBERED else 2
    sides = [[form.format(n) + (side * 3)[n] for n in range(size)] for side in (H, R)]
    with pytest.raises(InputError, match=r"an id before or after the text.*--line-ids"):
        parbleu.corpus_bleu(*sides)
    expected = sacrebleu.corpus_bleu(sides[0], sides[1:]).score
    assert parbleu.corpus_bleu(*sides, strip=False).score == pytest.approx(expected)


@pytest.mark.parametrize("form", ["utt_{0} {1}", "{0}. {1}", "{1} (spk_{0})", "{1} (7-13-{0})"])
@pytest.mark.parametrize("size", [1, 2, 17, 18])
def test_ids_are_refused_in_batches_of_any_size_and_despite_an_empty_output(form, size):
    ours, theirs = ([form.format(*row) for row in enumerate(side * 9)] for side in (H, R))
    ours[3] = ""
    total = RunningTotal()
    for start in range(0, 18, size):
        total.update(ours[start : start + size], theirs[start : start + size])
    for score in (total.compute, lambda: parbleu.corpus_bleu(ours, theirs)):
        with pytest.raises(
            InputError, match="an id before or after the text, on both sides, in 18"
        ):
            score()


@pytest.mark.parametrize("without", [0, 7])
def test_ids_are_refused_though_one_output_lacks_its_own(without):
    ours, theirs = ([f"utt_{n} {text}" for n, text in enumerate(side * 9)] for side in (H, R))
    ours[without] = H[without % 2]
    with pytest.raises(InputError, match="on both sides, in 17 of 18"):
        parbleu.corpus_bleu(ours, theirs)


@pytest.mark.parametrize(
    "texts",
    [
        ["A1 is a road", "B7 is a vitamin", "F16 is a jet", "U2 is a band", "K2 is a peak"],
        ["GPT-4 is a model", "COVID-19 is a disease"],
        ["2020 was a long year", "2021 was shorter"],
        ["1. Boil the water", "2. Add the tea"],
        ["x_1 = a + b", "x_2 = a - b"],
        ["2024-01-05 was a Friday", "2024-01-06 was not"],
        ["utf_8 is an encoding", "utf_8 is common"],
        ["item_1", "item_2"],
        ["A100 is a fast card", "H100 is faster", "ISO-9001 is a standard"],
        ["water is wet (H2O)", "the flu came back (H1N1)"],
        [f"a long war ({n}-{n + 4})" for n in range(1910, 1920)],
        [f"x = y + z (2.{n})" for n in range(10)],
        [f"(B{n})" for n in range(3)] + ["the answer (B9)"],
    ],
)
def test_lines_that_open_with_a_number_are_not(texts):
    total = RunningTotal()
    for text in texts:
        total.update([text], [text])
    assert parbleu.corpus_bleu(texts, texts).score == total.compute().score == 100


PIECES = """<s> </s> <think> </think> <|im_end|> <｜x｜> [SEP] [THINK] [/THINK] ◁think▷ ◁/think▷
__en__ eng_Latn en_XX >>deu<< <answer> </answer> analysis assistantfinal <channel|>
<|channel>thought a@@ ▁b ##c Ġd Ġe ￭ e</w> &apos;t &#39; <unk> \ufeff [e~[ boat red . `
startseq endseq [start] [end] [en_XX] [unused17] <unused95> <end_working_out> </Thought> [INST]
[/INST] <|think_end|> assistant user [gMASK] Thinking... ...done thinking."""
dirty_text = st.lists(st.sampled_from([*PIECES.split(), *[" "] * 12, "\n"]), max_size=7).map(
    "".join
)


@quietly
@settings(max_examples=1500)
@given(dirty_text, dirty_text, st.sampled_from([None, True]))
def test_the_screen_sets_aside_every_row_that_cleaning_would_change(hypothesis, reference, strip):
    rows, _ = cleaned(corpus_rows([hypothesis], [reference]), [0], "yes" if strip else "auto")
    expected = CHRF(strip=False).stats(rows.hypotheses, parbleu.References(rows.references[0]))
    assert CHRF(strip=strip).stats([hypothesis], [reference]).counts == expected.counts


@quietly
@pytest.mark.parametrize(
    "piece", [*PIECES.split(), "<", "<|", "a_", " ", "<pad> ", "<think></think>"]
)
def test_a_long_run_of_anything_is_cleaned(piece):
    """A quadratic step would run into the time limit that every test has."""
    rows = corpus_rows([f"<s>{piece * 50_000} <|eot_id|>"], [piece * 50_000])
    for strip in ("auto", "yes"):
        assert "<|eot_id|>" not in cleaned(rows, [0], strip)[0].hypotheses[0]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "spaced", "name"),
    [
        ("ልጁ፡ዛሬ፡ጠዋት፡ወደ፡ገበያ፡ሄደ።", "ልጁ፡ዛሬ፡ማታ፡ወደ፡ገበያ፡ሄደ።", lambda text: text.replace("፡", " "), "13a"),
        ("他写下𠀀𠀁𠀂𠀃四个字", "他写下𠀀𠀁𠀂𠀄四个字", " ".join, "13a"),
        ("วันนี้\u200bอากาศ\u200bดีมาก", "วันนี้อากาศดีมาก", lambda s: s.replace("\u200b", ""), "char"),
        ("ມື້ນີ້ອາກາດດີ", "\u200bມື້ນີ້\u200bອາກາດ\u200bດີ", lambda s: s.replace("\u200b", ""), "char"),
        ("the red\u200b boat left the port", A, str, "13a"),
        ("ꦱꦸꦒꦼꦁꦲꦺꦚ꧀ꦗꦶꦁ", "ꦱꦸꦒꦼꦁꦱꦶꦪꦁ", str, "char"),
    ],
)  # fmt: skip
def test_word_breaks_that_the_standard_tokenizers_miss(hypothesis, reference, spaced, name):
    clean = spaced(hypothesis), [spaced(reference)]
    result = parbleu.sentence_bleu(hypothesis, reference)
    assert result.score == pytest.approx(sacrebleu.sentence_bleu(*clean, tokenize=name).score)
    assert "|breaks:yes|" in result.signature
    chrf = sacrebleu.sentence_chrf(*clean).score
    assert CHRF().sentence(hypothesis, reference).score == pytest.approx(chrf)


def test_ter_cuts_kana():
    assert TER().sentence(
        "きょうはとてもさむいですね", "きょうはとてもさむいですよ"
    ).score == 100 * (1 / 13)


def test_the_text_decides_between_a_region_and_a_pair():
    malay, burmese = ("saya makan nasi di rumah", "saya makan roti di rumah"), ("မင်္ဂလာပါ", "မင်္ဂလာ")
    for lang, pair, name in (("ms-my", malay, "13a"), ("en-my", burmese, "char")):
        expected = sacrebleu.sentence_bleu(pair[0], pair[1:], tokenize=name).score
        assert parbleu.sentence_bleu(*pair, lang=lang).score == pytest.approx(expected)


@pytest.mark.parametrize(
    "metric", [BLEU(lang="ja-zh"), BLEU(lang="ja-en"), TER(lang="ja-en")], ids=repr
)
def test_a_language_that_would_leave_text_uncut_is_refused(metric):
    with pytest.raises(InputError, match=r"does not cut .* lang \(-l\)"):
        metric.corpus(["私は毎朝駅まで歩きます。"], ["私は毎晩駅まで歩きます。"])


def test_spaces_that_a_function_returns_are_not_words():
    pair = "the cat sat on the mat", "the cat is on the mat"
    expected = sacrebleu.sentence_bleu(pair[0], pair[1:]).score
    assert parbleu.sentence_bleu(*pair, tokenize=jieba.lcut).score == pytest.approx(expected)


def test_only_a_named_dictionary_changes_jiebas_words(tmp_path, monkeypatch):
    text = "他来到了网易杭研大厦"

    def words(tokenize):
        return parbleu.explain(text, text, tokenize=tokenize).hypothesis

    usual = jieba.lcut(text)
    monkeypatch.setattr(jieba.finalseg, "Force_Split_Words", {"杭研"})  # what del_word does
    assert words("jieba") == usual != jieba.lcut(text)
    (tmp_path / "words.txt").write_text("杭研大厦 9999\n", encoding="utf-8-sig")
    named = f"jieba:{tmp_path / 'words.txt'}"
    assert (words(named)[-1], words("jieba")) == ("杭研大厦", usual)
    signature = parbleu.sentence_bleu(text, text, tokenize=named).signature
    assert f"tok:jieba-{jieba.__version__}+" in signature
    with pytest.raises(InputError, match="Pass it with tokenize="):
        BLEU.from_signature(signature)
    with pytest.raises(InputError, match="Cannot read the jieba dictionary"):
        BLEU(tokenize=f"{named}.missing")


def test_the_short_cut_for_end_tokens_changes_nothing(monkeypatch):
    rng = random.Random(5)
    heads = "", "", "<s>", "<pad>", "<start_of_turn>", "<|user|>", "<answer>", "<think>", "<2de>"
    words = "we", "ate", " ", " ", "\n", "model", "assistant", "user", "en_XX", "[SEP]", "endseq"
    tails = "</s>", "<pad>", " ", "<|im_end|>", "<|/think|>", "</answer>", "<b>", " en_XX", "."

    def text():
        inner = rng.choices(words, k=rng.randint(0, 4))
        return "".join([rng.choice(heads), *inner, *rng.choices(tails, k=rng.randint(0, 2))])

    def column(share):
        return [text() if rng.random() < share else A for _ in range(20_000)]

    references = parbleu.References.from_streams([column(0.3), column(0.3)])
    rows = corpus_rows(column(0.8), references)
    _, states = trimmed(tuple(rows.hypotheses), SCREEN, TAGS, control.always_go)
    assert states.count(WAS_TRIMMED) > 1000
    quick, found = cleaned(rows, range(rows.size), "auto")
    monkeypatch.setattr(control, "always_go", lambda head, tail: False)
    slow, expected = cleaned(rows, range(rows.size), "auto")
    assert quick.hypotheses == slow.hypotheses
    assert all(quick.references_of(row) == slow.references_of(row) for row in range(rows.size))
    assert found == expected


def test_a_sentence_that_was_cut_off_in_mid_word_is_scored():
    output = "the red boat left the po@@"
    expected = sacrebleu.sentence_bleu(output, [A]).score
    assert parbleu.sentence_bleu(output, A).score == pytest.approx(expected)
