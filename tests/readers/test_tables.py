import bz2
import csv
import gzip
import io
import json
import lzma
from itertools import zip_longest

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from saved import as_csv, as_jsonl

from parbleu.core.packed import Packed
from parbleu.errors import InputError

REFS = ["NA", "007", 'he said "no', "a, b; c"]
HYPS = ["null", "", '"yes" and "no"', "café"]
ROWS = [["id", "ref", "hyp"], *map(list, zip("1234", REFS, HYPS, strict=True))]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def as_xlsx(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def as_parquet(table):
    out = io.BytesIO()
    pq.write_table(table, out)
    return out.getvalue()


UNTIDY = [["Output"], ["Made on", "Monday"], [], [" ID", "Ref ", "HYP"], *ROWS[1:3], [], ["", ""]]
UNTIDY += [*ROWS[3:], ["", "", ""]]
SAVED = {
    "plain.csv": as_csv(ROWS),
    "semicolons.csv": "\ufeffsep=;\n" + as_csv(ROWS, delimiter=";"),
    "tabs.CSV": as_csv(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "untidy.csv": as_csv(UNTIDY),
    "joined.csv": as_csv(ROWS[:3] + ROWS[:1] + ROWS[3:]),
    "raw.tsv": "\n".join(map("\t".join, ROWS)),
    "quoted.tsv": as_csv(UNTIDY, delimiter="\t", quoting=csv.QUOTE_ALL),
    "plain.jsonl": as_jsonl(RECORDS),
    "spaced.jsonl": "\ufeff" + as_jsonl(RECORDS).replace("\n", "\r\n\r\n"),
    "zipped.jsonl.gz": gzip.compress(as_jsonl(RECORDS).encode()),
    "list.json": json.dumps(RECORDS, indent=2),
    "lines.json": as_jsonl(RECORDS),
    "wrapped.json": json.dumps({"output": "runs/1", "tags": ["a"], "data": RECORDS}),
    "columns.json": json.dumps({"ref": REFS, "hyp": HYPS}),
    "pandas.json": json.dumps({"ref": dict(enumerate(REFS)), "hyp": dict(enumerate(HYPS))}),
    "plain.parquet": as_parquet(pa.Table.from_pylist(RECORDS)),
    "zipped.parquet.gz": gzip.compress(as_parquet(pa.Table.from_pylist(RECORDS))),
    "untidy.xlsx": as_xlsx([["Read me"]], UNTIDY),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cells(read, write, name):
    write(name, SAVED[name])
    named, usual = read([f"{name}:ref"], [f"{name}:hyp"]), read([name], [name])
    assert named.references + named.systems == usual.references + usual.systems == [REFS, HYPS]
    assert "as the reference" in usual.notices
    assert "as the reference" not in named.notices


@given(
    rows=st.lists(st.tuples(*[st.text('a,;"\t\n|é').map("x{}x".format)] * 2), min_size=1),
    delimiter=st.sampled_from(",;\t"),
)
def test_csv_round_trip(read, write, rows, delimiter):
    write("a.csv", as_csv([("ref", "hyp"), *rows], delimiter=delimiter))
    result = read(["a.csv"], ["a.csv"])
    assert list(zip(*result.references, *result.systems, strict=True)) == rows


@pytest.mark.parametrize("delimiter", ",;")
def test_a_single_column_keeps_its_empty_rows_and_punctuation(read, write, delimiter):
    texts = ["a, b", "", "c; d", "output"]
    write("a.csv", as_csv([["hyp"], *zip(texts)], delimiter=delimiter) + "\n")
    assert read([], ["a.csv"]).systems == [texts]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "x,y\n1,2\n", "which column is the system.*'x', 'y'"),
        ("a.csv", "output,prediction\n1,2\n", "which column is the system"),
        ("a.csv", "hyp,id\na, b,1\n", "row 2: expected 2 cells but found 3"),
        ("a.csv", 'id,hyp\n1,a\n2,"b\n3,c\n', "row 3: a quote"),
        ("a.csv", "id,hyp\n", "empty"),
        ("a.csv", "\n", "empty"),
        ("a.csv", 'id,hyp\r1,"a\nb"\r', "has CR"),
        ("a.tmx", "", "is empty"),
        ("a.tsv", "id\thyp\n1\ta\nb\n", "row 3: .* line breaks"),
        ("a.tsv", "id;hyp\n1;a\n", "has no tabs"),
        ("a.jsonl", '{"hyp": "a"}\n{"hyp": "b\n', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"hyp": "a"}\n{"hyp": null}\n', "a.jsonl:hyp, row 2: the output is null"),
        ("a.jsonl", '{"hyp": "a"}\n{"id": 2}\n', "row 2: the output is null"),
        ("a.jsonl", '{"hyp": ["a", "b"]}\n', "row 1: .* a list of 2"),
        ("a.jsonl", '{"hyp": "a"}\n{"hyp": {"text": "b"}}\n', "row 2: .* fields text"),
        ("a.json", '[\n{"hyp": "a"},\n]', "line [23]: this is not valid JSON"),
        ("a.json", '{"a": "b"}', "not a table"),
        ("a.json", "[]", "empty"),
        ("a.json", "", "empty"),
        ("a.parquet", "hyp\n", "cannot be read as Parquet"),
        ("a.xlsx", "hyp\n", "cannot be read as a workbook"),
    ],
)
def test_bad_tables_name_the_cause(read, write, name, content, message):
    with pytest.raises(InputError, match=message):
        read([], [write(name, content)])


def test_unknown_and_repeated_column_names(read, write):
    write("a.csv", "hyp,hyp,note\na,b,c\n")
    with pytest.raises(InputError, match="2 columns called 'hyp'"):
        read([], ["a.csv:hyp"])
    with pytest.raises(InputError, match=r"no column 'text'.*'note'"):
        read([], ["a.csv:text"])
    assert read([], ["a.csv:2"]).systems == [["b"]]


def test_numbered_references_and_several_systems_of_one_table(read, write):
    write("a.csv", "ref_1,Ref 2,big,small\na,b,c,d\n")
    result = read(["a.csv"], ["a.csv:big", "a.csv:small"])
    assert result.references + result.systems == [["a"], ["b"], ["c"], ["d"]]
    assert result.corpus.system_names == ["a.csv:big", "a.csv:small"]


NESTED = [
    {"refs": ["a", "b"], "out": {"text": "x"}, "choices": [{"text": "p"}, {"text": "q"}]},
    {"refs": [None, "c"], "out": {"text": "y"}, "choices": [{"text": "r"}]},
]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_nested_fields_and_lists(read, write, name):
    write(name, as_jsonl(NESTED) if name == "a.jsonl" else as_parquet(pa.Table.from_pylist(NESTED)))
    result = read([name, f"{name}:choices.text"], [f"{name}:out.text"])
    assert result.references == [[["a", "b"], [None, "c"]], [["p", "q"], ["r"]]]
    assert result.systems == [["x", "y"]]


def test_json_list_items_and_numbers(read, write):
    write("a.jsonl", as_jsonl(NESTED))
    result = read([write("b.json", "[1.50, 7]")], ["a.jsonl:choices.-1.text"])
    assert result.references + result.systems == [["1.50", "7"], ["q", "r"]]


@pytest.mark.parametrize("absent", ["null", "NaN", "[]", "[null]"])
def test_a_row_needs_some_reference(read, write, absent):
    write("a.jsonl", f'{{"ref": "", "hyp": "a"}}\n{{"ref": {absent}, "hyp": "b"}}\n')
    with pytest.raises(InputError, match=r"a.jsonl:ref, row 2: there is no reference"):
        read(["a.jsonl"], ["a.jsonl"])
    assert read(["a.jsonl", write("b.txt", "c\nd\n")], ["a.jsonl"]).references[1] == ["c", "d"]


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int32(), pa.string())]
)
def test_parquet_text_stays_in_arrow_and_lines_up_with_text(read, write, kind):
    texts = [f"segment {n} " * (n % 30) + "." for n in range(5000)]
    write("a.parquet", as_parquet(pa.table({"hyp": pa.array(texts, kind)})))
    result = read([write("ref", "\n".join(texts))], ["a.parquet"])
    assert result.references == result.systems == [texts]
    assert all(isinstance(chunk.systems[0], Packed) for chunk in result.chunks)


def test_workbook_numbers_line_breaks_and_formula_errors(read, write):
    write("a.xlsx", as_xlsx([["ref", "hyp", "lost"], [7, "a\nb", "#NAME?"]]))
    result = read(["a.xlsx"], ["a.xlsx"])
    assert result.references + result.systems == [["7"], ["a\nb"]]
    with pytest.raises(InputError, match=r"a.xlsx:lost: row 2 .* #NAME"):
        read([], ["a.xlsx:lost"])


def test_a_merged_cell_belongs_to_each_of_its_rows(read, write):
    book = openpyxl.load_workbook(write("a.xlsx", as_xlsx([["ref", "hyp"], ["a", "b"], ["", "c"]])))
    book.worksheets[1].merge_cells("A2:A3")
    book.save("a.xlsx")
    assert read(["a.xlsx"], ["a.xlsx"]).references == [["a", "a"]]


def test_labels_and_sources(read, write):
    write("a.csv", "src,ref,hyp,Domain\ns,a,b,news\nt,c,d,\n")
    result = read(["a.csv"], ["a.csv"], source="a.csv", labels=["domain"])
    assert (result.sources, result.labels) == (["s", "t"], ["news", "(none)"])
    assert read([], ["a.csv"], labels=[write("labels", "x\ny \n")]).labels == ["x", "y"]
    write("documents.tsv", "canary\tcanary\nnews\tdoc.1\n")
    assert read([], ["a.csv"], labels=["documents.tsv:1"]).labels == ["canary", "news"]
    with pytest.raises(InputError, match="neither a file nor a column"):
        read([], ["a.csv"], labels=["genre"])


KEYED = "id,ref,topic\n2,b,x\n1,a,y\n2,c,x\n"


def test_key_joins_in_any_order_and_gathers_references(read, write):
    write("hyp.jsonl", '{"ID": 1, "hyp": "p"}\n{"ID": 2, "hyp": "q"}\n')
    systems = ["hyp.jsonl", write("hyp.txt", "r\ns\n")]
    result = read([write("ref.csv", KEYED)], systems, key="id", labels=["topic"])
    assert result.references == [[["b", "c"], ["a"]]]
    assert result.systems == [["q", "p"], ["r", "s"]]
    assert (result.ids, result.labels) == (["2", "1"], ["x", "y"])
    assert "hyp.txt has no ids" in result.notices


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,p\n", "id '2' is missing"),
        ("1,p\n2,q\n1,r\n", "id '1' is repeated"),
        ("1,p\n2,q\n3,r\n", "id '3' has no reference"),
        ("1,p\n,q\n", "row 2: the id is missing"),
    ],
)
def test_key_errors_name_the_id(read, write, rows, message):
    with pytest.raises(InputError, match=f"hyp.csv.*{message}"):
        read([write("ref.csv", KEYED)], [write("hyp.csv", "id,hyp\n" + rows)], key="id")


@pytest.mark.parametrize("name", ["id", "idx", "question_id", "sampleId"])
@pytest.mark.parametrize("prefix", ["", "q"])
@pytest.mark.parametrize(
    "order",
    [
        [*range(3000, 6000), *range(3000)],
        range(5999, -1, -1),
        [*range(4000), *range(5999, 3999, -1)],
    ],
    ids=["halves swapped", "reversed", "end reversed"],
)
def test_another_order_is_caught_across_batches(read, write, name, prefix, order):
    write("ref.csv", f"{name},ref\n" + "".join(f"{prefix}{n},a\n" for n in range(6000)))
    write("hyp.csv", f"{name},hyp\n" + "".join(f"{prefix}{n},a\n" for n in order))
    with pytest.raises(InputError, match=f"--key {name}"):
        read(["ref.csv"], ["hyp.csv"])


def test_ids_that_do_not_tell_rows_apart_may_differ(read, write):
    write("ref.csv", "writer_id,ref\n1,a\n2,b\n1,c\n")
    result = read(["ref.csv:ref"], [write("hyp.csv", "writer_id,hyp\n2,a\n1,b\n1,c\n") + ":hyp"])
    assert (result.systems, result.notices) == ([["a", "b", "c"]], "")


def test_numbers_in_a_header_are_names(read, write):
    write("epochs.csv", "ref,1,2\na,b,c\n")
    assert read(["epochs.csv:ref"], ["epochs.csv:1", "epochs.csv:2"]).systems == [["b"], ["c"]]
    result = read([write("frame.csv", ",0,1\n0,a,b\n") + ":0"], ["frame.csv:1"])
    assert result.references + result.systems == [["a"], ["b"]]
    with pytest.raises(InputError, match="no column '2'"):
        read(["frame.csv:1"], ["frame.csv:2"])


@pytest.mark.parametrize(("extension", "module"), [("bz2", bz2), ("xz", lzma)])
def test_other_compressions(read, write, extension, module):
    name = write(f"a.csv.{extension}", module.compress(b"ref,hyp\na,b\n"))
    assert read([name], [name]).systems == [["b"]]


def test_coco_joins_by_image(read, write):
    captions = [(1, "a"), (2, "b"), (1, "c"), (3, "d")]
    annotations = [{"image_id": i, "id": n, "caption": c} for n, (i, c) in enumerate(captions)]
    write("captions.json", json.dumps({"images": [{"id": 1}], "annotations": annotations}))
    write("results.json", '[{"image_id": 2, "caption": "q"}, {"image_id": 1, "caption": "p"}]')
    result = read(["captions.json"], ["results.json"])
    assert result.references + result.systems == [[["a", "c"], ["b"]], ["p", "q"]]
    assert "2 of 3 images" in result.notices
    with pytest.raises(InputError, match="no image ids"):
        read(["captions.json"], [write("hyp.txt", "p\nq\nr\n")])


def test_real_coco_results_for_other_images_are_refused(read, data):
    annotations = str(data / "coco/captions_val2017.mini.json")
    with pytest.raises(InputError, match=r"'404464' has no reference .* \(and 996 more\)"):
        read([annotations], [str(data / "coco/captions_val2014_fakecap_results.json")])


def test_published_e2e_scores(read, data):
    published = {"tgen": 65.93, "slug": 66.19, "chen": 58.59, "tuda": 56.57}
    published |= {"sheff2": 54.36, "forge3": 45.99}
    systems = [f"{data}/e2e/systems/{name}.tsv:output" for name in published]
    result = read([f"{data}/e2e/testset_w_refs.csv:ref"], systems, key="mr")
    streams = list(zip_longest(*result.references[0]))
    bleu = sacrebleu.BLEU(lowercase=True, references=streams)
    scores = [round(bleu.corpus_score(system, None).score, 2) for system in result.systems]
    assert scores == list(published.values())
