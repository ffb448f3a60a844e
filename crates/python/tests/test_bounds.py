from math import e, log, sqrt

import pytest

from hedgerow import bounds


def test_formulas_have_their_documented_values():
    for found, expected in [
        (bounds.hedge(8).horizon(100).regret, sqrt(100 * log(8) / 2)),
        (bounds.hedge(8).anytime(100).regret, sqrt(100 * log(8))),
        (bounds.entropy(2, 3).horizon(100).regret, sqrt(2 * 3 * 100 / 2)),
        (bounds.entropy(2, 3, at_most=True).horizon(100).regret, sqrt(2 * 2 * 3 * 100)),
        (bounds.euclidean_m_sets(8, 2).horizon(100).regret, sqrt(2 * 6 * 100) / 2),
        (bounds.radius_m_sets(d=8, m=2), 2 * log(4)),
        (bounds.radius_assignments(k=2, n=5), 2 * log(5)),
        (bounds.small_loss_tuned(radius=2, best_loss=100).regret, 22),
        (bounds.adaptive_by_range(radius=1, m=1, squared_ranges=100, widest=1), 12),
        (bounds.bandit_exp3(radius=2, d=4).horizon(100).regret, 40),
        (bounds.bandit_exp2(1, m=2, rank=3, leverage=4).stability, 4 * (4 + (e - 2) * 3)),
        (bounds.rivals_expanded_hedge(ln_concepts=8, m=3).horizon(100).regret, 60),
        (bounds.tracking_fixed_share(1, 0.5, m=1, entries=4, rounds=101)[0], 0.04),
        (bounds.coin_m_sets(d=16, m=4, rounds=1000), 75.9511),
        (bounds.rates_semi_bandit(d=8, m=2, rounds=100).upper, 40),
    ]:
        assert found == pytest.approx(expected)


def test_an_argument_outside_the_assumptions_is_named():
    with pytest.raises(ValueError, match="m is 9, but must be between 1 and d"):
        bounds.radius_m_sets(8, 9)
