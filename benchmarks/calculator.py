"""How soon the calculator answers a keystroke in a paragraph, over HTTP. The target is 50 ms."""

from __future__ import annotations

import http.client
import json
import re
import subprocess
import sys
import time

from harness import lines, references, shown, systems

TARGET_SECONDS = 0.05
SENTENCES = 6
KEYSTROKES = 60
JOBS = {
    "English": ("wmt22/de-en", {}),
    "Chinese, by character": ("wmt22/en-zh", {"locale": "zh"}),
    "Chinese, by jieba": ("wmt22/en-zh", {"locale": "zh", "tokenize": "jieba"}),
}


def seconds_for(connection: http.client.HTTPConnection, choices: dict[str, object]) -> float:
    start = time.perf_counter()
    connection.request("POST", "/sentence", json.dumps(choices).encode())
    answer = json.load(connection.getresponse())
    assert float(answer["score"]) > 0
    return time.perf_counter() - start


def main() -> int:
    words = [sys.executable, "-m", "parbleu", "serve", "--port", "0", "--no-browser"]
    start, is_met = time.perf_counter(), True
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            connection = http.client.HTTPConnection(
                re.search(r"//([^/]+)", server.stdout.readline())[1]
            )
            connection.request("GET", "/")
            connection.getresponse().read()
            print(f"Start-up, with jieba: {shown(time.perf_counter() - start)}")
            print("\n| Paragraph | Characters | First | Median | Slowest |\n|---|--:|--:|--:|--:|")
            for name, (test_set, choices) in JOBS.items():
                paths = systems(test_set)[0], *references(test_set)
                text, *others = (" ".join(lines(path)[:SENTENCES]) for path in paths)
                typed = (text[: len(text) - n] for n in reversed(range(KEYSTROKES)))
                times = [
                    seconds_for(connection, {**choices, "hypothesis": one, "references": others})
                    for one in typed
                ]
                median = sorted(times)[KEYSTROKES // 2]
                figures = " | ".join(map(shown, (times[0], median, max(times))))
                print(f"| {name} | {len(text):,} | {figures} |")
                is_met &= median < TARGET_SECONDS
        finally:
            server.terminate()
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
