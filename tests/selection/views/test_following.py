"""Everything that is built on the segments follows the view."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import kmapp
from kmapp.analysis.explaining import carrying_of
from kmapp.segments.drivers import contributions


@pytest.fixture(scope="module", params=["mix", "level", "columns", "learned", "categories", "balanced"])
def result(request, hidden):
    frame = hidden("mix" if request.param == "balanced" else request.param)[0]
    frame.iloc[::50, 0] = np.nan
    result = kmapp.analyze(frame, k=3, view="balanced" if request.param == "balanced" else "auto")
    assert result.summary()["view"] == request.param
    return result


def test_scoring_sql_and_restoring_give_the_fitted_segments(result):
    frame, expected = result.table.frame, (result.segments + 1).tolist()
    model = kmapp.load_model(result.model.to_json().encode())
    assert model.score(frame).labelled()["segment"].tolist() == expected
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("people", database, index=False)
        cursor = database.execute(model.sql("people"))
        at = [column[0] for column in cursor.description].index("segment")
        assert [row[at] for row in cursor] == expected
    restored = kmapp.restore(model, frame[::-1][:500])
    assert restored.segments.tolist() == result.segments[::-1][:500].tolist()
    assert restored.summary()["view"] == result.summary()["view"] and "view" in [one.code for one in restored.notices]


def test_the_map_and_the_drivers_are_of_the_view(result):
    fit, rows = result.fit, np.arange(50)
    projection = fit.projection()
    assert projection.points == pytest.approx(projection.place(result.features.X[projection.shown]))
    parts = contributions(result.features, fit.clustering, fit.placement, rows)
    squares = np.sort(np.square(result.features.X[rows, None] - fit.clustering.centers).sum(axis=2), axis=1)
    assert set(parts) == set(result.features.fitted)
    assert parts.sum(axis=1).tolist() == pytest.approx(squares[:, 1] - squares[:, 0])


def test_profiles_stay_in_the_tables_own_units(result):
    column = next(name for name in result.features.fitted if name.startswith("item"))
    means = result.table.frame[column].groupby(result.segments).mean()
    assert [one["means"][column] for one in result.summary()["segments"]] == pytest.approx(means.tolist())


def test_typed_centres_start_in_the_view(result):
    frame = result.table.frame[list(result.features.fitted)].dropna()
    typed = frame.groupby(result.segments[frame.index]).head(1)
    started = result.with_options(view=result.features.view, init="manual", centers=typed.to_dict("records"))
    assert started.fit.clustering.trace.start == pytest.approx(result.features.X[typed.index])


def test_the_order_of_rows_and_columns_changes_nothing(result):
    frame = result.table.frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=1)
    again = kmapp.analyze(frame, k=3, view=result.settings.preparation.view)
    assert again.segments.tolist() == result.segments[frame.index].tolist()
    assert again.fit.verdict.headline == result.fit.verdict.headline


def test_noise_columns_are_told_from_those_that_carry_the_groups(hidden):
    found = carrying_of(kmapp.analyze(hidden("columns")[0]).fit)
    assert sorted(found.noise) == sorted(f"item_{at}" for at in range(3, 15)) and found.shares.iloc[2] > 0.7
