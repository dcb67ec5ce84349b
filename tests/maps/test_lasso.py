import numpy as np

from kmapp.maps.lasso import box_outline, inside


def test_a_concave_outline_and_a_box():
    x, y = np.random.default_rng(0).uniform(-1, 3, (2, 2000))
    x[0] = y[1] = np.nan
    in_square = (x > 0) & (x < 2) & (y > 0) & (y < 2)
    notched = [0, 2, 2, 1, 0], [0, 0, 2, 1, 2]
    assert inside(x, y, notched).tolist() == (in_square & (y < 1 + np.abs(x - 1))).tolist()
    assert inside(x, y, box_outline([2, 0], [0, 2])).tolist() == in_square.tolist()
