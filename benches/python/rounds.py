"""Plays a job through the Python package, as src/rounds/job.rs does through Rust."""

import itertools
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import hedgerow as hr


def structure(kind: str, d: int, pairs: list[tuple[int, int]]) -> hr.Structure:
    match kind:
        case "Experts":
            return hr.Simplex(d)
        case "Sets":
            return hr.MSet(d, d // 10)
        case "Routes":
            return hr.Paths(pairs, 0, max(map(max, pairs)))
        case "Assignment":
            return hr.Assignments(math.isqrt(d), math.isqrt(d))
        case "Tree":
            return hr.SpanningTrees(pairs)
    rows = np.zeros((pairs[-1][0] + 1, d))
    rows[tuple(np.transpose(pairs))] = 1
    return hr.Explicit(rows)


def player(job: dict[str, Any]) -> Callable[[Any], object]:
    if job["kind"] == "Pca":
        pca = hr.OnlinePca(job["d"], 2)
        return lambda x: (pca.sample(pca.rounds), pca.update(x))
    pairs = [(a, b) for a, b in json.loads(Path(job["folder"], "pairs.json").read_text())]
    learner = hr.Learner(
        structure(job["kind"], job["d"], pairs),
        job["learner"],
        feedback=job["feedback"],
        loss_range=(0, 1),
        horizon=10_000 if job["learner"] == "exp3-ix" else None,
    )

    def full(losses: ArrayLike) -> None:
        learner.decide()
        learner.update(losses)

    if job["feedback"] == "full":
        return full
    if job["feedback"] == "semi":
        return lambda losses: learner.observe(d := learner.decide(), losses[d.components])
    return lambda losses: learner.observe(d := learner.decide(), losses[d.components].sum())


def main() -> None:
    job, rounds = json.loads(sys.argv[1]), int(sys.argv[2])
    play, rows = player(job), np.fromfile(Path(job["folder"], "losses")).reshape(-1, job["d"])
    start = time.process_time()
    for losses in itertools.islice(itertools.cycle(rows), rounds):
        play(losses)
    print(rounds, (time.process_time() - start) / rounds)


if __name__ == "__main__":
    main()
