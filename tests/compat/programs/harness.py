"""lm-evaluation-harness's scores and error bars for the examples, from its own functions."""

import json
import sys
from pathlib import Path

from lm_eval.api import metrics

if __name__ == "__main__":
    references, outputs = (Path(name).read_text("utf-8").splitlines() for name in sys.argv[1:])
    items = list(zip(references, outputs, strict=True))
    scores = {
        one.__name__: [one(items), metrics.stderr_for_metric(one, 100)(items)]
        for one in (metrics.bleu, metrics.chrf, metrics.ter)
    }
    print(json.dumps(scores))
