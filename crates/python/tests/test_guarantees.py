"""A bound is true of what happened, or is not reported."""

import numpy as np
import pytest

import hedgerow as hr


def test_a_prior_of_zero_gives_no_bound_on_the_whole_regret():
    arms = hr.Simplex(2)
    narrow = hr.Learner(arms, "component-hedge", prior=[1, 0])
    result = hr.compare(arms, [narrow], [[1, 0]] * 50)
    assert result.regret[0, 0, -1] == 50
    assert np.isnan(result.bound).all()


def test_a_loss_outside_the_range_is_refused_even_if_it_is_not_drawn():
    with pytest.raises(ValueError, match="-100"):
        hr.compare(hr.Simplex(2), ["leader"], [[1, -100]], feedback="semi", loss_range=(0, 1))


def test_losses_in_batches_are_allowed_for():
    learner = hr.Learner(hr.Simplex(2), "component-hedge")
    paid = 0
    for batch in range(20):
        losses = np.array([batch % 2, 1 - batch % 2])
        paid += 24 * learner.marginals() @ losses
        for _ in range(24):
            learner.decide()
        for _ in range(24):
            learner.update(losses)
    assert 100 < paid - 240 <= learner.bound()


def test_the_bound_from_what_was_seen_survives_delay_and_failure(structure, losses):
    for name in structure.learners("semi"):
        horizon = len(losses) if name == "exp3-ix" else None
        learner = hr.Learner(structure, name, feedback="semi", loss_range=(0, 1), horizon=horizon)
        decisions = [learner.decide() for _ in losses]
        paid = sum(row[each.components].sum() for row, each in zip(losses, decisions, strict=True))
        learner.fail(decisions[0])
        for row, decision in zip(losses[1:], decisions[1:], strict=True):
            learner.observe(decision, row[decision.components])
        totals = losses.sum(axis=0)
        assert paid - totals[structure.argmin(totals)].sum() <= learner.seen_bound(), name
        assert "counting 1 failed" in learner.seen_guarantee() or len(decisions[0].components) < 2
