"""Python, the command and plain Rust agree to the last bit."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hedgerow as hr

TABLE = np.random.default_rng(2).random((300, 7))
ROWS = "".join(",".join(map(repr, row)) + "\n" for row in TABLE.tolist())
SEED = 11


@pytest.fixture(scope="module")
def run():
    build = "cargo build --release --message-format json -p hedgerow -p hedgerow-python"
    output = subprocess.check_output(
        [*build.split(), "--bins", "--examples"], cwd=Path(__file__).parent, text=True
    )
    messages = map(json.loads, output.splitlines())
    programs = {m["target"]["name"]: m["executable"] for m in messages if m.get("executable")}

    def run(program, arguments, text):
        command = [programs[program], *arguments.split()]
        return subprocess.check_output(command, input=text, text=True)

    return run


@pytest.mark.parametrize("m", [1, 3])
def test_rust(run, feedback, m):
    sets = hr.MSet(7, m)
    names = sets.learners(feedback)
    result = hr.compare(sets, names, TABLE, seeds=[SEED], feedback=feedback, loss_range=(0, 1))
    for name, loss in zip(names, result.loss[:, 0], strict=True):
        output = run("replay", f"{m} {name} {feedback} {SEED}", ROWS)
        assert loss.tolist() == list(map(float, output.split())), name


@pytest.mark.parametrize(
    ("choice", "structure"), [("experts -", hr.Simplex(7)), ("subset - -m 3", hr.MSet(7, 3))]
)
def test_the_command(run, choice, structure):
    names = structure.learners()
    options = f"--json --seed {SEED}" + "".join(f" --learner {name}" for name in names)
    # The command orders components by name, so these names keep the columns' order.
    report = json.loads(run("hedgerow", f"{choice} {options}", "a,b,c,d,e,f,g\n" + ROWS))
    result = hr.compare(structure, names, TABLE, seeds=[SEED])
    for field in "loss", "regret":
        theirs = [learner[field] for learner in report["learners"]]
        assert getattr(result, field)[:, 0, -1].tolist() == theirs
