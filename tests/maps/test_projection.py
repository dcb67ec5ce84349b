import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

import kmapp
from kmapp.maps.umap_import import _njit_on_first_call


def test_the_pca_map_is_scikit_learns(customers):
    projection, pca = customers.fit.projection("pca3"), PCA(3).fit(customers.features.X)
    assert projection.points == pytest.approx(pca.transform(customers.features.X))
    assert projection.explained == pytest.approx(pca.explained_variance_ratio_)
    assert projection.place(customers.fit.clustering.centers) == pytest.approx(
        pca.transform(customers.fit.clustering.centers)
    )


def test_one_column_maps_to_a_line():
    projection = kmapp.analyze(pd.DataFrame({"x": [1.5, 2.5, 8.5, 9.5]}), k=2).fit.projection()
    assert projection.explained.tolist() == pytest.approx([1, 0]) and not projection.points[:, 1].any()


@pytest.mark.parametrize("kind", ["tsne", "umap"])
def test_an_embedding_keeps_groups_apart_and_repeated_rows_together(shoppers, kind):
    analysis = kmapp.analyze(pd.concat([shoppers[::4]] * 2), k=3)
    projection = analysis.fit.projection(kind)
    assert (projection.points[:75] == projection.points[75:]).all()
    nearest_middle = np.linalg.norm(projection.points[:, None] - projection.middles(analysis.segments, None), axis=2)
    assert (nearest_middle.argmin(axis=1) == analysis.segments).all()
    measured = trustworthiness(analysis.features.X[:75], projection.points[:75], n_neighbors=10)
    assert measured > 0.9 and f"Trustworthiness is {measured:.2f}" in projection.faithfulness


def test_too_few_rows_for_umap_is_said(shoppers):
    with pytest.raises(kmapp.InputError, match="UMAP needs 10 different rows and there are 6"):
        kmapp.analyze(shoppers[::50], k=2).fit.projection("umap")


def test_a_routine_with_a_declared_signature_compiles_at_its_first_call_and_keeps_to_it():
    def wrapped(value):
        return value + 1

    direct, called = (_njit_on_first_call("i1(i8)")(wrapped) for _ in range(2))
    assert not direct.signatures and not called.signatures
    assert direct(127) == -128  # as a byte
    assert numba.njit(lambda value: called(value))(127) == -128
    with pytest.raises(TypeError):
        direct("text")
