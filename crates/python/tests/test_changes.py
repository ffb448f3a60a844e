import pickle

import numpy as np
import pytest

import hedgerow as hr

CHANGING = [
    ("auto", "full"),
    ("component-hedge", "full"),
    ("auto", "semi"),
    ("exp3", "semi"),
    ("tsallis", "semi"),
]


def feed(learner, decision, losses):
    learner.observe(decision, losses if learner.feedback == "full" else losses[decision.components])


@pytest.mark.parametrize(("name", "feedback"), CHANGING)
def test_changes_survive_pickling_with_open_decisions(name, feedback):
    learner = hr.Learner(hr.MSet(4, 2), name, feedback=feedback, loss_range=(0, 9))
    losses = np.array([1.0, 2.0, 8.0, 9.0])
    for _ in range(500):
        feed(learner, learner.decide(), losses)
    learner.close({0})
    early = learner.decide()
    learner = learner.remap(hr.MSet(4, 2), [3, 1, 0, None])
    learner, early = pickle.loads(pickle.dumps((learner, early)))
    feed(learner, early, np.array([np.nan, 2.0, 8.0, 9.0]))
    assert learner.closed.tolist() == [2]
    assert learner.marginals()[2] == 0
    learner.open(2)
    assert learner.marginals()[2] > 0.6
    assert "each stretch" in learner.guarantee()


def test_a_refused_change_changes_nothing():
    learner = hr.Learner(hr.Simplex(2))
    before = pickle.dumps(learner)
    for components, message in [
        ([0, 1], "no concept"),
        ([2], "below"),
        ([True, False], "mask"),
        (np.ones(2) > 0, "mask"),
    ]:
        with pytest.raises(ValueError, match=message):
            learner.close(components)
    with pytest.raises(ValueError, match=r"len\(old\)"):
        learner.remap(hr.Simplex(3), [0, 1])
    assert pickle.dumps(learner) == before


def test_a_forecaster_sees_gaps_and_is_remapped():
    class Last:
        def __init__(self):
            self.seen = np.zeros(2)

        def observe(self, losses):
            self.seen = losses

        def forecast(self):
            return np.nan_to_num(self.seen)

    class Movable(Last):
        def remap(self, old):
            self.seen = np.array([0 if i is None else self.seen[i] for i in old])

    with pytest.raises(ValueError, match="no method remap"):
        hr.Learner(hr.Simplex(2), forecasters=[Last()]).remap(hr.Simplex(2), [1, 0])
    model = Movable()
    learner = hr.Learner(hr.Simplex(2), forecasters=[model])
    learner.close([0])
    learner.update([7, 3])
    learner.remap(hr.Simplex(3), [1, None, 0]).decide()
    np.testing.assert_array_equal(model.seen, [3, 0, np.nan])


def test_late_losses_have_the_regret_of_their_draws():
    learner = hr.Learner(hr.Simplex(2))
    decisions = [learner.decide() for _ in range(4)]
    for decision in reversed(decisions):
        learner.observe(decision, [0, 1])
    assert learner.regret() == 2
    assert learner.bound() >= 2


def test_known_and_switching_costs_count_in_the_regret():
    learner = hr.Learner(hr.Simplex(2), switching_cost=0.5)
    chosen = []
    for known in [0, 9], [9, 0], [0, 9]:
        chosen.append(int(learner.decide(known=known).components[0]))
        learner.update([1, 1])
    assert chosen == [0, 1, 0]
    assert learner.regret() == (3 + 2 * 0.5) - (3 + 9)
    with pytest.raises(ValueError, match="only auto"):
        hr.Learner(hr.Simplex(2), "leader").decide(known=[0, 0])


def test_compare_delays_feedback_and_charges_switches():
    class Echo:
        def __init__(self):
            self.count = 0

        def decide(self):
            self.count += 1
            return [self.count % 2]

        def observe(self, decision, seen):
            assert seen.tolist() == [1 - decision[0]]

    losses = np.tile([1.0, 0.0], (10, 1))
    late = hr.compare(hr.Simplex(2), ["leader", "auto"], losses, delay=3)
    assert late.loss[:, 0, -1].tolist() == [4, 2]
    assert late.regret[1, 0, -1] <= late.bound[1, 0, -1]
    own = hr.compare(hr.Simplex(2), [Echo()], losses, feedback="semi", delay=3, switching_cost=10)
    assert own.loss[0, 0, -1] == 5 + 9 * 10


def test_inf_bars_a_component_and_pairs_limit_an_assignment():
    routes = hr.Paths([("a", "b"), ("b", "c"), ("a", "c")], "a", "c")
    assert routes.argmin([np.inf, 1, 1e-9]).tolist() == [2]
    oracle = hr.Oracle(3, lambda cost: [np.argmin(cost)], m=1)
    assert oracle.argmin([np.inf, 2e-300, 1e-300]).tolist() == [2]
    with pytest.raises(ValueError, match="no concept"):
        routes.argmin([np.inf, 1, np.inf])
    shifts = pickle.loads(pickle.dumps(hr.Assignments(2, 3, [(0, 0), (0, 1), (1, 0)])))
    assert shifts.argmin([0, 5, 1]).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "keywords", "argument"),
    [
        ("exp3", {"feedback": "semi"}, "loss_range"),
        ("auto", {"loss_range": (1, 1)}, "loss_range"),
        ("component-hedge", {"eta": -1}, "eta"),
        ("component-hedge", {"horizon": 0, "loss_range": (0, 1)}, "horizon is"),
        ("component-hedge", {"tracking": 2}, "horizon="),
        ("leader", {"eta": 1}, "eta or horizon"),
        ("leader", {"switching_cost": 1}, "switching_cost"),
        ("auto", {"switching_cost": -1}, "switching_cost"),
        ("auto", {"initial_losses": [1, 2]}, "initial_losses"),
    ],
)
def test_errors_name_pythons_arguments(name, keywords, argument):
    with pytest.raises(ValueError, match=argument) as raised:
        hr.Learner(hr.Simplex(2), name, **keywords)
    assert "::" not in str(raised.value)


@pytest.mark.parametrize("old", [{0: 1, 1: 0}, {0, 1}, [0, -1], [0, np.nan]])
def test_old_must_be_a_list_of_indices(old):
    with pytest.raises(ValueError, match="None for a new one"):
        hr.Learner(hr.Simplex(2)).remap(hr.Simplex(2), old)
