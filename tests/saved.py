"""Two model-written rows, and ways to save them. Expected scores are sacreBLEU's."""

import csv
import io
import json

import sacrebleu

H = ["the red boat left the dock", "we ate warm soup at noon"]
R = ["the red boat left the port", "we ate warm bread at noon"]
S = ["das rote Boot verließ den Hafen", "wir aßen mittags warmes Brot"]
CLEAN = "55.84"


def peer(hypotheses, *references):
    return f"{sacrebleu.corpus_bleu(hypotheses, references).score:.2f}"


def as_text(lines):
    return "".join(f"{line}\n" for line in lines)


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def as_jsonl(records):
    return as_text(map(json.dumps, records))


def records(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def table(**columns):
    return as_jsonl(records(**columns))
