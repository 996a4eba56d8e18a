import numpy as np
import pytest

import osama
from osama.blind.layout import layout_hash
from osama.blind.network import Network, load_weights, save_weights, shipped_network
from osama.blind.training import train
from osama.blind.training.fitting import PASSES_WEIGHT, Learner
from osama.blind.training.self_play import self_play

pytestmark = pytest.mark.slow


def test_training_depends_only_on_its_seed():
    weights = train(seed=1, generations=1, jobs=1)
    assert np.array_equal(weights, train(seed=1, generations=1, jobs=2))
    assert np.isfinite(weights).all()
    assert not np.array_equal(weights, train(seed=2, generations=1))


def test_a_little_training_brings_the_network_nearer_to_its_lessons():
    before, after = Learner(seed=1).weights, train(seed=1, generations=8)
    lessons, _ = self_play(shipped_network(), osama.RandomDeals(20))
    rows = np.arange(len(lessons.counts))
    assert loss(after, lessons, rows) < 0.8 * loss(before, lessons, rows)


def test_weights_are_refused_unless_they_were_made_for_this_layout(tmp_path):
    weights = Learner(seed=1).weights
    save_weights(tmp_path / "ours.npz", weights)
    assert load_weights(tmp_path / "ours.npz") == pytest.approx(weights, abs=1e-3)
    np.savez(tmp_path / "other.npz", weights=weights, layout=layout_hash(64, 64))
    with pytest.raises(osama.MalformedError, match="another layout"):
        load_weights(tmp_path / "other.npz")


def loss(weights, lessons, rows):
    """What training descends, written out in doubles."""
    first, second, last = Network.over(weights)
    wide = np.maximum([first[lessons.features[row, : lessons.counts[row]]].sum(axis=0) for row in rows], 0)
    odds, passes = (np.maximum(wide @ second[:-1] + second[-1], 0) @ last[:-1] + last[-1]).T
    chance, expected = lessons.outlooks[rows].T
    return (np.logaddexp(0, odds) - chance * odds + PASSES_WEIGHT * (passes - expected) ** 2 / 2).sum()


def test_the_gradient_is_the_slope_of_the_loss():
    learner, rows = Learner(seed=1), np.arange(30)
    lessons, _ = self_play(learner.network, osama.RandomDeals(2))
    gradient, weights = learner.gradient(lessons, rows), learner.weights.astype(float)
    for layer in Network.over(np.arange(len(weights))):
        used = layer.ravel()[gradient[layer.ravel()] != 0]
        for place in np.random.default_rng(1).choice(used, 15):
            nudge = 1e-6 * (np.arange(len(weights)) == place)
            slope = (loss(weights + nudge, lessons, rows) - loss(weights - nudge, lessons, rows)) / 2e-6
            assert gradient[place] == pytest.approx(slope, rel=1e-3, abs=1e-5)
