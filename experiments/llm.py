"""Measure the programs that a server's language model writes, on CLEVR's questions and true scene graphs.

    python experiments/llm.py URL QUESTIONS.json SCENES.json [-n 20] [--seed 0]

The questions are drawn at random. One for which no valid program comes counts as wrong.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

import zeroc
from zeroc.domains.clevr import files

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("questions", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("-n", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--llm-model", default="default")
    options = parser.parse_args()

    records = files.read_records(options.questions, "questions")
    chosen = np.random.default_rng(options.seed).choice(len(records), options.n, replace=False)
    asked = [records[number] for number in chosen]
    valid = right = 0
    with tempfile.TemporaryDirectory() as cache:
        model = zeroc.LanguageModel(options.url, options.llm_model, 600, cache=Path(cache), seed=options.seed)
        answers = files.answer_all(files.scene_graph_asker(translator=model), asked, files.scene_graphs(options.scenes))
        for record, found in zip(asked, answers, strict=True):
            truth = files.spelled(record["answer"])
            if isinstance(found, zeroc.Answer):
                valid += 1
                right += found.answer == truth
                print(f"{record['question']}\n  {found.program}\n  {found.answer}, for {truth}", flush=True)
            else:
                print(f"{record['question']}\n  {found.error}", flush=True)
    for name, count in (("valid", valid), ("right", right)):
        low, high = binomtest(count, options.n).proportion_ci(method="wilson")
        print(f"{name}: {count} of {options.n} (95% interval {100 * low:.1f} to {100 * high:.1f}%)")
