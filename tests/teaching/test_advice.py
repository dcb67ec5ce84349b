import numpy as np
import pytest

from kmapp.teaching.advice import advice


@pytest.mark.parametrize(
    ("shape", "change", "said"),
    [
        ((200, 3), lambda X: X, "all that you need"),
        ((200, 60), lambda X: X, "truncated SVD"),
        ((20, 120), lambda X: X, "fewer rows than columns"),
        ((200, 3), lambda X: X * [1, 1, 50], "Scale the columns"),
        ((200, 3), lambda X: np.exp(2 * X), "skewed"),
        ((200, 3), lambda X: X[:, [0, 1, 1]], "nearly repeat"),
    ],
)
def test_advice_follows_the_shape(shape, change, said):
    assert said in " ".join(advice(change(np.random.default_rng(0).normal(size=shape))))
    assert (said in " ".join(advice(np.random.default_rng(0).normal(size=(20_000, 12))))) is False


def test_a_wide_table_is_not_sent_to_the_pca_grid():
    told = " ".join(advice(np.random.default_rng(0).normal(size=(400, 150))))
    assert "Reduce them" in told and "grid" not in told
