import numpy as np
import pytest

from pathscape.codest.intervals import bounds, calibrate, disturbed
from pathscape.core.normalise import shares_of


def spots_of(cells, n_types, rng, size=800):
    return shares_of(rng.multinomial(cells, rng.dirichlet(np.full(n_types, 0.3), size)).astype(float))


@pytest.mark.parametrize("seed", range(8))
def test_disturbed_truth_is_still_shares(seed):
    rng = np.random.default_rng(seed)
    truth = spots_of(rng.integers(1, 40), rng.integers(2, 30), rng, rng.integers(1, 50))
    shares = disturbed(truth, rng.random(), rng)
    assert shares.shape == truth.shape and (shares >= 0).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_type_that_is_in_every_spot_and_missed_in_all_is_covered():
    """The pseudo-spots are predicted perfectly, so they alone would make an estimate of 0 certain."""
    rng = np.random.default_rng(0)
    pseudo, depths = spots_of(30, 6, rng), rng.uniform(2000, 6000, 800)
    table = calibrate(pseudo, pseudo, depths, 0.3, rng)
    seen = np.c_[np.zeros(800), spots_of(30, 5, rng)]
    truth = 0.95 * seen + 0.05 * np.eye(6)[0]
    lower, upper = bounds(seen, depths, table)
    assert ((lower <= truth) & (truth <= upper)).mean(axis=0).min() > 0.9
    assert upper[:, 0].max() < 0.2
