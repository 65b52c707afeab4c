"""Tables as the popular tools write them."""

import io
import json
import os
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import CLEAN, H, R, S, as_csv, as_jsonl, as_text, peer, records, table

from parbleu.readers import files

OTHER = ["a red ship left the dock", "we had warm soup at noon"]
LOG = "2024-05-01 10:00:00 | INFO | fairseq_cli.generate | loading model(s)\n"


def generated(letters, order=(1, 0)):
    lines = {
        "S": lambda n: [S[n]],
        "T": lambda n: [R[n]],
        "H": lambda n: [f"-0.5\t{H[n].replace(' ', '@@ ', 'D' in letters)}", "-0.9\tno"],
        "D": lambda n: [f"-0.5\t{H[n]}", "-0.9\tno"],
        "P": lambda n: ["-0.1 -0.2"],
    }
    return as_text(f"{one}-{n}\t{rest}" for n in order for one in letters for rest in lines[one](n))


@pytest.mark.parametrize("letters", ["STHDP", "STHP"])
def test_fairseq(run, score, refusal, write, letters):
    write("gen.out", LOG * 40 + generated(letters) + "Generate test with beam=5: BLEU4 = 9\n")
    assert score("gen.out -i gen.out") == score("gen.out") == CLEAN
    assert score(f"{write('ref', as_text(R))} -i gen.out") == CLEAN
    assert score(f"{write('t', generated('T'))} -i {write('h', generated('H', (0, 1)))}") == CLEAN
    assert len(run("rerank", "gen.out").out.splitlines()) == 2
    refusal(write("twice", generated(letters) * 2), "several runs")


LLAMAFACTORY = table(prompt="xx", predict=H, label=[f"{one}\n" for one in R])
BOTH_SIDES = {
    "llamafactory.jsonl": LLAMAFACTORY,
    "swift.jsonl": table(response=H, labels=R, logprobs=[None, None]),
    "opencompass.json": json.dumps(
        dict(enumerate(records(origin_prompt="xx", prediction=H, gold=R)))
    ),
    "lm-eval.jsonl": table(
        doc=[{"target": one, "output": one} for one in S],
        target=R,
        filtered_resps=[[one] for one in H],
    ),
    "deepeval.json": json.dumps(records(input=S, actual_output=H, expected_output=R)),
    "answers.jsonl": table(question=S, answer=R, model_answer=H),
    "chinese.csv": as_csv(
        [["序号", "原文", "参考译文", "机器译文"], *zip("12", S, R, H, strict=True)]
    ),
    "traditional.csv": as_csv([["參考譯文", "譯文"], *zip(R, H, strict=True)]),
    "japanese.csv": as_csv([["参照訳", "機械翻訳"], *zip(R, H, strict=True)]),
    "words.csv": as_csv(
        [["Reference Translation", "Machine translation"], *zip(R, H, strict=True)]
    ),
}


@pytest.mark.parametrize("name", BOTH_SIDES)
def test_one_table_with_both_sides(run, score, write, name):
    write(name, BOTH_SIDES[name])
    assert score(name) == score(f"{name} -i {name}") == CLEAN
    assert CLEAN in run("compare", name).out
    assert CLEAN in run("conventions", name).out


def test_a_references_line_break_reaches_the_scorer(read, write):
    assert read([write("a.jsonl", LLAMAFACTORY)], []).references == [[f"{one}\n" for one in R]]


def test_a_table_is_not_scored_against_itself(refusal, write):
    refusal(write("a.jsonl", table(id=[1, 2], text=R)), "empty")
    refusal(write("a.jsonl", table(hyp=H, label=["news", "chat"])), "which column is the reference")
    refusal(
        f"{write('a.jsonl', LLAMAFACTORY)} {write('b.jsonl', LLAMAFACTORY)}", "-i a.jsonl b.jsonl"
    )


def test_what_is_piped_in_comes_first(write):
    words = [sys.executable, "-m", "parbleu", "score", write("a.jsonl", LLAMAFACTORY), "-b"]

    def printed(**stdin):
        return subprocess.run(words, capture_output=True, text=True, **stdin).stdout.strip()

    assert printed(input=as_text(R)) == "100.00"
    assert printed(input="") == printed(stdin=subprocess.DEVNULL) == CLEAN


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot wait on a pipe")
def test_a_silent_pipe_is_not_a_silent_hang(write):
    words = [sys.executable, "-m", "parbleu", "score", write("a.jsonl", LLAMAFACTORY), "-b"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(words, text=True, **pipes) as process:
        assert any("add -i a.jsonl" in line for line in process.stderr)
        assert process.communicate(as_text(R))[0] == "100.00\n"


def test_objects_keyed_by_id(score, refusal, write):
    write("ref.json", json.dumps({"7": [R[0], OTHER[0]], "9": [R[1], OTHER[1]]}))
    write("hyp.json", json.dumps({"9": [{"caption": H[1]}], "7": [{"caption": H[0]}]}))
    refusal("ref.json -i hyp.json", "--key index")
    assert score("ref.json -i hyp.json --key index") == "81.33"


@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize("columns", ["a.jsonl", "a.jsonl:ref a.jsonl:ref2"])
def test_a_field_that_comes_late(score, write, monkeypatch, is_late, columns):
    monkeypatch.setattr(files, "BLOCK_BYTES", 256)
    rows = records(ref=R * 10, hyp=H * 10), records(ref=R * 10, ref2=OTHER * 10, hyp=H * 10)
    write("a.jsonl", as_jsonl(rows[not is_late] + rows[is_late]))
    assert score(f"{columns} -i a.jsonl") == peer(H * 20, R * 20, [None] * 20 + OTHER * 10)


def test_a_tsv_is_quoted_or_not_as_a_whole(score, write):
    raw = 'ref\thyp\n"We sail at dawn today," he said.\t"we sail at dawn today"\n'
    assert score(write("raw.tsv", raw + "the boat is red\tthe boat is red\n")) == "42.41"
    rows = [[f'the red "boat" left the {end}' for end in ("port", "dock")]]
    rows = [["ref", "hyp"], *rows, ["we\nate warm bread\nat noon", H[1]]]
    assert score(write("quoted.tsv", as_csv(rows, delimiter="\t"))) == "66.27"


@pytest.mark.parametrize(
    "rows",
    [
        [['"We sail."', "We sail."], ["so", "be it"]],
        [['"We sail.', "a"], ["At dawn.", "b"], ['Today."', "c"]],
        [['"We sail', 'a "b" c'], ["so", '"d"']],
    ],
)
def test_speech_in_a_tsv_keeps_its_marks(read, write, rows):
    write("a.tsv", as_text(map("\t".join, [["ref", "hyp"], *rows])))
    result = read(["a.tsv"], [])
    assert list(map(list, zip(*result.references, *result.systems, strict=True))) == rows


@given(
    rows=st.lists(st.tuples(*[st.text('a "\t\n').map("x{}x".format)] * 2), min_size=1),
    block=st.integers(8, 200),
)
def test_quoted_tsv_round_trip(read, write, monkeypatch, rows, block):
    monkeypatch.setattr(files, "BLOCK_BYTES", block)
    write("a.tsv", as_csv([("ref", "hyp"), ('"', "y"), *rows], delimiter="\t"))
    result = read(["a.tsv"], [])
    assert list(zip(*result.references, *result.systems, strict=True))[1:] == rows


def test_a_tsv_that_changes_its_quoting(refusal, write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 64)
    write("a.tsv", 'ref\thyp\n"a ""b"""\tc\n' + "d\te\n" * 99 + 'f "g"\th\n')
    refusal("a.tsv", "a.tsv, row 102", "bare quotation mark")


def test_sheets(score, refusal, write):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"source": ["made up"]}).to_excel(book, sheet_name="about")
        pd.DataFrame({"ref": R, "hyp": R}).to_excel(book, sheet_name="dev")
        pd.DataFrame({"ref": R, "hyp": H}).to_excel(book, sheet_name="test set")
    refusal("book.xlsx", "'dev' or 'test set'", "'book.xlsx:dev!COLUMN'")
    refusal("book.xlsx:ref -i book.xlsx:hyp", "which sheet")
    refusal("book.xlsx:train!ref", "no sheet 'train'", "'test set'")
    assert score("'book.xlsx:test set!'") == CLEAN
    assert (
        score("book.xlsx:dev!ref -i 'book.xlsx:test set!hyp' book.xlsx：dev！hyp") == "55.84 100.00"
    )


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize("step", [1, -1])
def test_text_that_pandas_wrote_as_a_formula(score, refusal, write, engine, step):
    frame = pd.DataFrame(
        {"ref": ["= Early life of the king =", R[0]], "hyp": ["= Late life of the king =", H[0]]}
    )
    frame[::step].to_excel("a.xlsx", engine=engine, index=False)
    assert score("a.xlsx") == "69.58"
    pd.DataFrame({"ref": R, "hyp": [H[0], "=TRIM(A3)"]}).to_excel("a.xlsx", engine=engine)
    refusal("a.xlsx", "a.xlsx:hyp: row 3", "not been calculated")


def test_a_workbook_with_a_bad_checksum(refusal, write):
    pd.DataFrame({"ref": R, "hyp": H}).to_excel(saved := io.BytesIO())
    checksum = zipfile.ZipFile(saved).getinfo("xl/workbook.xml").CRC.to_bytes(4, "little")
    write("a.xlsx", saved.getvalue().replace(checksum, bytes(4)))
    refusal("a.xlsx", "a.xlsx cannot be read as a workbook")


def test_a_hidden_sheet_gives_way(score, write):
    book = openpyxl.Workbook()
    for sheet, outputs in ((book.active, R), (book.create_sheet(), H)):
        for row in [("ref", "hyp"), *zip(R, outputs, strict=True)]:
            sheet.append(row)
    book.active = 1
    book.worksheets[0].sheet_state = "hidden"
    book.save("a.xlsx")
    assert score("a.xlsx") == CLEAN


def test_opendocument(score, write):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [("ref", "hyp"), *zip(R, H, strict=True)]
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows
    )
    spaces = " ".join(f'xmlns:{one}="{space}:{one}:1.0"' for one in ("office", "table", "text"))
    with zipfile.ZipFile("a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert score("a.ods") == CLEAN


@pytest.mark.parametrize("kind", [pa.binary_view(), pa.string_view(), pa.binary()])
def test_parquets_kinds_of_text(score, write, kind):
    pq.write_table(pa.table({"ref": pa.array(R, kind), "hyp": pa.array(H, kind)}), "a.parquet")
    assert score("a.parquet") == CLEAN


def test_an_item_of_a_list_in_parquet(score, refusal, write):
    chats = [
        [{"role": "user", "content": one}, {"role": "assistant", "content": two}]
        for one, two in zip(S, H, strict=True)
    ]
    pq.write_table(pa.table({"ref": R, "messages": chats}), "a.parquet")
    assert score("a.parquet -i a.parquet:messages.-1.content") == CLEAN
    refusal("a.parquet -i a.parquet:messages.-1.text", "no column")


@pytest.mark.parametrize("ending", ["-1f0c-c000.snappy.parquet", ".parquet", "-c000.json"])
def test_a_folder_of_parts(score, write, ending):
    write("out/_SUCCESS", "")
    write(f"out/.part-2{ending}.crc", "crc")
    for number, rows in ((0, slice(0)), (2, slice(1)), (10, slice(1, 2))):
        frame = pd.DataFrame({"ref": R, "hyp": H})[rows]
        if ending.endswith("json"):
            write(f"out/part-{number}{ending}", as_jsonl(frame.to_dict("records")))
        else:
            frame.to_parquet(f"out/part-{number}{ending}")
    assert score("out") == score(f"{write('ref', as_text(R))} -i out/:hyp") == CLEAN


def test_a_partitioned_folder(score, refusal, write):
    frame = pd.DataFrame({"id": [1, 2], "lang": ["z", "a b"], "ref": R, "hyp": H})
    frame.to_parquet("out", partition_cols=["lang"])
    assert score("out --by lang").split() == [peer(H[1:], R[1:]), peer(H[:1], R[:1]), CLEAN]
    refusal(f"{write('ref.jsonl', table(id=[1, 2], ref=R))} -i out", "--key COLUMN")
    assert score("ref.jsonl -i out --key id") == CLEAN


def test_a_folder_of_several_tables(refusal, write):
    os.mkdir("data")
    for split in ("train", "test"):
        pd.DataFrame({"ref": R, "hyp": H}).to_parquet(f"data/{split}-00000-of-00001.parquet")
    refusal("data", "data is a directory", ".parquet")


def test_parquet_in_a_pipe(score, write, monkeypatch):
    content = pd.DataFrame({"hyp": H}).to_parquet()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert score(write("ref", as_text(R))) == CLEAN


def test_wmt_collections_and_segments_out_of_order(run, score, write):
    def doc(parts, order):
        segs = lambda texts: "".join(f'<seg id="{n + 9}">{texts[n]}</seg>' for n in order)  # noqa: E731
        inner = "".join(f"<{tag}><p>{segs(texts)}</p></{tag}>" for tag, texts in parts.items())
        return f'<doc id="1">{inner}</doc>'

    sides = {"src": S, "ref": R, "hyp": H}
    write("a.xml", f'<dataset><collection id="general">{doc(sides, [1, 0])}</collection></dataset>')
    assert score(f"a.xml -i {write('hyp', as_text(H))}") == score("a.xml") == CLEAN
    collections = [
        f'<collection id="{name}">{doc(sides, [n])}</collection>' for n, name in enumerate("ab")
    ]
    write("a.xml", f"<dataset>{''.join(collections).replace('10', '9')}</dataset>")
    assert score("a.xml --by collection").split() == [peer(H[:1], R[:1]), peer(H[1:], R[1:]), CLEAN]
