import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import hedgerow as hr

SETS = hr.MSet(6, 2)
TABLE = np.random.default_rng(1).random((200, 6))


class Fixed:
    def __init__(self, components):
        self.components = components

    def decide(self):
        return self.components

    def update(self, losses):
        pass


def exp3(structure, seed):
    return hr.Learner(structure, "exp3", feedback="semi", loss_range=(0, 1), seed=seed)


def assert_identical(ours, theirs):
    assert (ours.names, ours.seeds) == (theirs.names, theirs.seeds)
    for field in "rounds", "loss", "regret", "bound":
        assert getattr(ours, field).tobytes() == getattr(theirs, field).tobytes()


def test_it_agrees_with_learners_played_by_hand(structure, feedback, losses, play):
    best = [total[structure.argmin(total)].sum() for total in losses.cumsum(axis=0)]
    shared = {"feedback": feedback, "loss_range": (0, 1)}
    for name in structure.learners(feedback):
        result = hr.compare(structure, [name], losses, seeds=[3, 7], **shared)
        horizon = len(losses) if name == "exp3-ix" else None
        learner = hr.Learner(structure, name, seed=7, horizon=horizon, **shared)
        paid = np.cumsum(play(learner, losses))
        assert result.loss[0, 1] == pytest.approx(paid), name
        assert result.regret[0, 1] == pytest.approx(paid - best), name
        bound = np.nan if learner.bound() is None else learner.bound()
        assert result.bound[0, 1, -1] == pytest.approx(bound, nan_ok=True), name


def test_a_learner_in_python_is_treated_like_one_in_rust(feedback):
    shared = {"feedback": feedback, "loss_range": (0, 1)}
    for name in SETS.learners(feedback):

        def build(structure, seed, name=name):
            return hr.Learner(structure, name, seed=seed, **shared)

        result = hr.compare(SETS, [build, name, build(SETS, 9)], TABLE[:30], seeds=3, **shared)
        assert result.names == ("build", name, f"{name} (2)")
        assert result.loss[0] == pytest.approx(result.loss[1])
        assert np.array_equal(result.loss[1], result.loss[2])
        assert np.array_equal(result.bound[0], result.bound[1], equal_nan=True)


def test_an_instance_is_copied_for_each_seed():
    class Rotating(Fixed):
        def update(self, losses):
            self.components = [(i + 1) % 6 for i in self.components]

    mine = Rotating([0, 1])
    result = hr.compare(SETS, {"mine": mine}, TABLE[:2], seeds=2)
    assert result.loss[0, :, -1] == pytest.approx([TABLE[0, :2].sum() + TABLE[1, 1:3].sum()] * 2)
    assert mine.components == [0, 1]


def test_points_thin_the_record_and_keep_the_end():
    thin, full = (hr.compare(SETS, ["auto"], TABLE, points=points) for points in (3, 1000))
    assert thin.rounds.tolist() == [66, 133, 200]
    assert np.array_equal(thin.regret, full.regret[:, :, thin.rounds - 1])


@pytest.fixture(scope="module")
def dask():
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    # Even without a dashboard the scheduler serves HTTP, so that needs an address too.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **local) as c,
        Client(c) as client,
    ):
        yield client.get_executor()


@pytest.mark.parametrize(
    "game",
    [
        {"losses": TABLE},
        {"losses": "coin", "rounds": 200},
        {"losses": TABLE, "feedback": "semi", "loss_range": (0, 1)},
    ],
    ids=["table", "coin", "semi"],
)
def test_threads_and_dask_give_identical_arrays(game, dask):
    feedback = game.get("feedback", "full")

    def mine(structure, seed):
        return hr.Learner(
            structure, "perturbed-leader", feedback=feedback, loss_range=(0, 1), seed=seed
        )

    def run(**where):
        return hr.compare(SETS, [*SETS.learners(feedback), mine], seeds=100, **game, **where)

    single = run(threads=1)
    assert len(np.unique(single.loss[single.names.index("perturbed-leader"), :, -1])) > 10
    for where in {}, {"threads": 7}, {"executor": dask}:
        assert_identical(run(**where), single)


def test_an_error_comes_back_from_dask(dask):
    with pytest.raises(ValueError, match="auto, seed 0, round 0: component 0 is NaN"):
        hr.compare(SETS, ["auto"], TABLE * np.nan, seeds=3, executor=dask)


def test_the_standard_executors():
    game = {"losses": TABLE, "feedback": "semi", "loss_range": (0, 1), "seeds": 5}
    learners = ["auto", exp3(SETS, 0)]
    for executor in ThreadPoolExecutor(2), ProcessPoolExecutor(2, get_context("spawn")):
        with executor:
            spread = hr.compare(SETS, learners, executor=executor, tasks=3, **game)
        assert_identical(spread, hr.compare(SETS, learners, **game))


@pytest.mark.skipif(sys.platform == "win32", reason="it needs SIGINT")
@pytest.mark.parametrize("structure", ["Simplex(4)", "Oracle(4, lambda c: [c.argmin()], m=1)"])
def test_ctrl_c_stops_an_endless_game_and_other_threads_run(structure):
    script = f"""
import signal, threading, hedgerow as hr
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, print, ["playing"], {{"flush": True}}).start()
hr.compare(hr.{structure}, ["auto"], "coin", rounds=10**15, seeds=4)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        try:
            assert child.stdout.readline() == "playing\n"
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            child.kill()


def test_a_learners_exception_arrives_as_itself():
    class Broken(Fixed):
        def update(self, losses):
            raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        hr.compare(SETS, ["auto", Broken([0, 1])], TABLE)


class Unnormalized(Fixed):
    def marginals(self):
        return [0.1] * 6


def trained():
    learner = hr.Learner(SETS)
    learner.update(TABLE[0])
    return learner


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learners": []}, "number of learners"),
        ({"learners": [3]}, "no learner"),
        ({"learners": ["exp3"]}, "exp3 does not work"),
        ({"learners": [Fixed([0])]}, "no concept"),
        ({"learners": [Fixed([0, 6])]}, "distinct indices"),
        ({"learners": [Unnormalized([0, 1])]}, "outside the polytope"),
        ({"learners": [hr.Learner(hr.MSet(6, 3))]}, "another structure"),
        ({"learners": [exp3(SETS, 0)]}, "takes semi feedback"),
        ({"learners": [trained()]}, "already played"),
        ({"losses": TABLE.T}, "200 columns"),
        ({"losses": TABLE[0]}, "2-dimensional"),
        ({"losses": TABLE[:0]}, "number of rounds"),
        ({"losses": pd.DataFrame(TABLE[:, :5]).assign(day=pd.Timestamp(0))}, "real numbers"),
        ({"losses": np.vstack([TABLE, [np.nan] * 6])}, "auto, seed 0, round 200: component 0"),
        ({"losses": "coin"}, "pass rounds="),
        ({"losses": "dice", "rounds": 5}, "not one of: const"),
        ({"rounds": 5}, "only for an adversary"),
        ({"seeds": 0}, "number of seeds"),
        ({"seeds": [-1]}, "whole number"),
        ({"threads": 0}, "threads"),
        ({"points": 0}, "points"),
    ],
)
def test_bad_input_is_a_value_error(change, message):
    with pytest.raises(ValueError, match=message):
        hr.compare(SETS, **{"learners": ["auto"], "losses": TABLE, **change})


def test_the_plot_has_means_bands_and_bounds():
    result = hr.compare(SETS, ["auto", Fixed([0, 1])], "coin", rounds=50, seeds=5)
    axes = result.plot()
    lines = {line.get_label(): line.get_ydata() for line in axes.lines}
    assert [label.partition(" (")[0] for label in lines] == ["auto", "auto bound", "Fixed"]
    assert lines["auto"] == pytest.approx(result.regret[0].mean(axis=0))
    assert len(axes.collections) == 2


def test_a_loose_bound_does_not_flatten_the_plot():
    result = hr.compare(SETS, ["auto"], TABLE, feedback="semi", loss_range=(0, 1))
    assert result.regret.max() < result.plot().get_ylim()[1] < result.bound.max()


@pytest.mark.parametrize("failing_call", range(40, 48))
def test_no_exception_of_an_oracle_is_lost(failing_call):
    calls = []

    def argmin(cost):
        calls.append(None)
        if len(calls) == failing_call:
            raise ZeroDivisionError
        return [cost.argmin()]

    with pytest.raises(ZeroDivisionError):
        hr.compare(hr.Oracle(4, argmin, m=1), ["auto"], "coin", rounds=50)
