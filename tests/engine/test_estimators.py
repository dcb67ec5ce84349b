import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kmapp

# scikit-learn excuses its own KMeans from these: a random start draws differently from repeated rows.
EXCUSED = {f"check_sample_weight_equivalence_on_{kind}_data": "random start" for kind in ("dense", "sparse")}


@pytest.mark.filterwarnings("ignore:X has only")
@pytest.mark.parametrize("estimator", [kmapp.KMeans, kmapp.MiniBatchKMeans])
@pytest.mark.parametrize("options", [{}, {"n_clusters": 2}])
def test_passes_scikit_learns_checks(estimator, options):
    results = check_estimator(estimator(**options), expected_failed_checks=EXCUSED, on_skip=None, on_fail=None)
    assert len(results) > 40
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


def test_works_in_a_pipeline_and_a_grid_search():
    X, species = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), kmapp.KMeans())
    search = GridSearchCV(
        pipeline, {"kmeans__n_clusters": [2, 3, 9]}, scoring="adjusted_rand_score", cv=[(np.arange(150),) * 2]
    )
    assert search.fit(X, species).best_params_ == {"kmeans__n_clusters": 3}
    assert search.best_estimator_.score(X) == pytest.approx(-139.820496)


def test_minibatch_comes_close_to_the_full_fit(blobs):
    X = blobs(40_000, 5, 6, spread=2)
    quick, full = kmapp.MiniBatchKMeans(6).fit(X), kmapp.KMeans(6).fit(X)
    assert quick.inertia_ == pytest.approx(full.inertia_, rel=5e-3)
    assert (quick.predict(X) == quick.labels_).all()


def test_partial_fit_keeps_running_means():
    model = kmapp.MiniBatchKMeans(2, init=[[0], [10]])
    model.partial_fit([[1], [3], [9]]).partial_fit([[5], [13]], sample_weight=[2, 1])
    assert model.cluster_centers_.ravel() == pytest.approx([(1 + 3 + 2 * 5) / 4, 11])


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        ([[1], [np.nan]], {}, "NaN"),
        ([[1], [1e200]], {}, "overflow"),
        ([["a"], ["b"]], {}, "could not convert"),
        ([[1], [2]], {"init": "best"}, "'init' cannot be 'best'"),
        ([[1], [2]], {"init": [[1, 2], [3, 4]]}, "shape"),
        ([[1], [2]], {"tol": -1}, "'tol'"),
    ],
)
def test_bad_input_names_its_cause(X, options, cause):
    with pytest.raises(kmapp.InputError, match=cause):
        kmapp.KMeans(2, **options).fit(X)
