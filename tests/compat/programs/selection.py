"""What mbrs picks among the lines of a file, with the pick's expected score."""

import json
import sys
from pathlib import Path

from mbrs.decoders import DecoderAggregateMBR, DecoderMBR
from mbrs.metrics import MetricBLEU, MetricChrF, MetricTER

if __name__ == "__main__":
    candidates, picks = Path(sys.argv[1]).read_text("utf-8").splitlines(), {}
    for name, decoder, metric in (
        ("bleu", DecoderMBR, MetricBLEU),
        ("chrf", DecoderMBR, MetricChrF),
        ("ter", DecoderMBR, MetricTER),
        ("aggregate bleu", DecoderAggregateMBR, MetricBLEU),
        ("aggregate chrf", DecoderAggregateMBR, MetricChrF),
    ):
        decode = decoder(decoder.Config(), metric(metric.Config(num_workers=2))).decode
        output = decode(candidates, candidates)
        picks[name] = [output.idx[0], output.score[0]]
    print(json.dumps(picks))
