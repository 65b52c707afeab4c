"""Two epochs of a Lightning module whose "outputs" are in corpus.json, on so many processes."""

import json
import sys
from pathlib import Path

import lightning
import torch
from torch.utils.data import DataLoader
from torchmetrics import MetricCollection

from parbleu import BLEU
from parbleu.integrations import TorchMetric


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.of_text = MetricCollection({"chrf": TorchMetric("chrf"), "ter": TorchMetric("ter")})
        self.of_ids = TorchMetric(BLEU(pad_id=0))

    def training_step(self, batch):
        return self.weight.square().sum()

    def validation_step(self, batch):
        self.of_text.update(*batch[:2])
        self.of_ids(*batch[2:])
        self.log_dict(self.of_text)
        self.log("ids", self.of_ids)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


hypotheses, references, *ids = json.loads(Path("corpus.json").read_text())
rows = list(zip(hypotheses, references, *map(torch.tensor, ids), strict=True))
best = lightning.pytorch.callbacks.ModelCheckpoint(monitor="ids", mode="max")
trainer = lightning.Trainer(
    accelerator="cpu", devices=int(sys.argv[1]), max_epochs=2, callbacks=[best], logger=False
)
trainer.fit(Model(), DataLoader(rows, 7), DataLoader(rows, 7))
logged = {name: value.item() for name, value in trainer.callback_metrics.items()}
if trainer.is_global_zero:
    Path("logged.json").write_text(json.dumps(logged))
