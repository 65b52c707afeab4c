"""One of two ranks that score corpus.json between them."""

import json
import sys
from pathlib import Path

import torch
from torch import distributed
from torchmetrics import MetricCollection

from parbleu import BLEU
from parbleu.integrations import TorchMetric

rank = int(sys.argv[1])
meeting = Path("meeting").resolve().as_uri()
distributed.init_process_group("gloo", init_method=meeting, rank=rank, world_size=2)
hypotheses, references, *ids = json.loads(Path("corpus.json").read_text())
of_text = MetricCollection({name: TorchMetric(name) for name in ("bleu", "chrf", "ter")})
of_ids = TorchMetric(BLEU(pad_id=0))
rounds = []
for share in (range(rank, 40, 2), range(40 * rank)):  # the second leaves rank 0 empty
    for row in share:
        of_text([hypotheses[row]], [references[row]])
        of_ids.update(*(torch.tensor([side[row]]) for side in ids))
    scores = {**of_text.compute(), "ids": of_ids.compute()}
    rounds.append({name: score.item() for name, score in scores.items()})
    of_text.reset(), of_ids.reset()
distributed.destroy_process_group()
print(json.dumps(rounds))
