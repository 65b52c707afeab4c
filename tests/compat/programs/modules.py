"""The real evaluate, on scripts in folders: what it gives for `bleu`, and how it combines."""

import json
import sys
from pathlib import Path

import evaluate

from parbleu.compat import evaluate as drop_in

SCRIPT = """
import datasets
import evaluate
import sacrebleu

class {kind}(evaluate.Metric):
    def _info(self):
        text = datasets.Value("string")
        features = datasets.Features(predictions=text, references=datasets.Sequence(text))
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, predictions, references):
        result = sacrebleu.corpus_{name}(predictions, list(zip(*references)))
        return {{key: getattr(result, key) for key in {keys!r}.split()}}
"""
for name, kind, keys in (
    ("chrf", "ChrF", "score char_order word_order beta"),
    ("ter", "Ter", "score num_edits ref_length"),
):
    Path("scripts", name).mkdir(parents=True, exist_ok=True)
    Path("scripts", name, f"{name}.py").write_text(SCRIPT.format(name=name, kind=kind, keys=keys))

references, outputs = (Path(name).read_text("utf-8").splitlines() for name in sys.argv[1:3])
pair = {"predictions": outputs, "references": [[one] for one in references]}
results = []
for module, names in (
    (evaluate, ["scripts/chrf", "scripts/ter", "scripts/ter"]),
    (drop_in, ["chrf", "scripts/ter", "ter"]),
    (evaluate, [drop_in.load("chrf"), "scripts/ter", drop_in.load("ter")]),
):
    combined = module.combine(names)
    combined.add(predictions="we ate bread", references=["we ate warm bread"])
    combined.add_batch(**pair)
    results.append(combined.compute())
for folder in sys.argv[3:]:
    bleu = evaluate.load(folder)
    results.append(bleu.compute(**pair))
    results.append(bleu.compute(**pair, max_order=6, smooth=True, tokenizer=list))
print(json.dumps(results))
