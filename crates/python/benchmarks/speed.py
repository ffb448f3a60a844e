"""What Python adds to a call, combining, and Exp3 against river's. It needs cargo and river."""

import resource
import subprocess
import time
import timeit
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from river import bandit

import hedgerow as hr

ROOT = Path(__file__).parents[3]
REPEATS = 9
CALLS = 100_000
# The same as in examples/calls.rs.
LOSSES = [0.3, 0.9, 0.1, 0.5, 0.7, 0.2, 0.8, 0.4, 0.6, 0.0]
STATEMENTS = {
    "argmin": "sets.argmin(losses)",
    "project": "sets.project(losses)",
    "sample": "sets.sample(w, 0)",
    "decide": "hedge.decide()",
    "update": "hedge.update(losses)",
    "marginals": "hedge.marginals()",
    "bound": "hedge.bound()",
    "exp3": "d = exp3.decide(); exp3.observe(d, LOSSES[d.components[0]])",
}
RIVER = "arm = river.pull(arms); river.update(arm, 1 - LOSSES[arm])"
# river's weights only grow, so its runs must be short enough not to overflow.
RIVER_CALLS = 10_000


def fresh_objects() -> dict[str, Any]:
    sets = hr.MSet(10, 3)
    return {
        "LOSSES": LOSSES,
        "losses": np.array(LOSSES),
        "integers": np.argsort(np.argsort(LOSSES)),
        "float32": np.array(LOSSES, np.float32),
        "strided": np.repeat(LOSSES, 2)[::2],
        "w": np.full(10, 0.3),
        "sets": sets,
        "hedge": hr.Learner(sets, "component-hedge"),
        "exp3": hr.Learner(hr.Simplex(10), "exp3", feedback="bandit", loss_range=(0, 1)),
        "river": bandit.Exp3(gamma=0.1, seed=0),
        "arms": list(range(10)),
    }


def in_python(statement: str, calls: int) -> float:
    """The least CPU seconds per call."""
    timers = (
        timeit.Timer(statement, timer=time.process_time, globals=fresh_objects())
        for _ in range(REPEATS)
    )
    return min(timer.timeit(calls) for timer in timers) / calls


def in_rust(call: str) -> float:
    """The least CPU seconds per call, without those of starting the program."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def run(calls: int) -> float:
        before = spent()
        subprocess.run([ROOT / "target/release/examples/calls", call, str(calls)], check=True)
        return spent() - before

    busy, idle = (min(run(calls) for _ in range(REPEATS)) for calls in (CALLS, 0))
    return (busy - idle) / CALLS


def numpy_mlpol(forecasts: NDArray[np.float64], outcomes: NDArray[np.float64]) -> None:
    """MLpol under squared loss in as few NumPy calls as it takes, with no missing forecasts."""
    regrets, squares = np.zeros((2, forecasts.shape[1]))
    largest = 1e-300
    for row, outcome in zip(forecasts, outcomes, strict=True):
        weights = np.maximum(regrets, 0) / (squares + largest)
        total = weights.sum()
        prediction = weights @ row / total if total > 0 else row.mean()
        regret = 2 * (prediction - outcome) * (prediction - row)
        regrets += regret
        regret *= regret
        squares += regret
        largest = max(largest, regret.max())


def print_combining() -> None:
    rng = np.random.default_rng(0)
    for count in 65, 1000, 10_000:
        outcomes = rng.normal(size=1000)
        errors = rng.normal(size=(1000, 1)) + rng.normal(rng.normal(size=count), 1, (1000, count))
        forecasts = outcomes[:, None] + errors
        runs: dict[str, Callable[[], object]] = {
            "NumPy MLpol": partial(numpy_mlpol, forecasts, outcomes),
            "mlpol": partial(hr.combine, forecasts, outcomes, learner="mlpol"),
            "auto": partial(hr.combine, forecasts, outcomes),
        }
        for name, run in runs.items():
            seconds = min(timeit.repeat(run, timer=time.process_time, repeat=REPEATS, number=1))
            print(f"combining {count} forecasts, {name}: {1000 * seconds:.2f} us a round")


def main() -> None:
    print_combining()
    # The same build as in the tests, so that neither compiles the libraries again.
    build = "cargo build --quiet --release -p hedgerow -p hedgerow-python --bins --examples"
    subprocess.run(build.split(), cwd=ROOT, check=True)
    print(f"{'ns of CPU':10} {'Rust':>7} {'Python':>7} {'added':>7}")
    for call, statement in STATEMENTS.items():
        rust, python = 1e9 * in_rust(call), 1e9 * in_python(statement, CALLS)
        print(f"{call:10} {rust:7.0f} {python:7.0f} {python - rust:7.0f}")
    for form in "LOSSES", "integers", "float32", "strided":
        print(f"argmin of {form}: {1e9 * in_python(f'sets.argmin({form})', CALLS):.0f} ns")
    ours, theirs = (1e9 * in_python(s, RIVER_CALLS) for s in (STATEMENTS["exp3"], RIVER))
    print(f"Exp3 round: {ours:.0f} ns; river {version('river')}: {theirs:.0f} ns", end=", ")
    print(f"{theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
