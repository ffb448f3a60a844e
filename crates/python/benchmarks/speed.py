"""What Python adds to a call, and an Exp3 round against river's. It needs cargo and river."""

import resource
import subprocess
import time
import timeit
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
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


def main() -> None:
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
