import math
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import haversine_distances

import kmapp
from kmapp.errors import InputError
from kmapp.figures.kinds import place_map
from kmapp.segments.naming.places import degrees_of

ACROSS = [(0, 179), (0, -179), (1, 180), (-1, -180)] * 3
ELSEWHERE = [(0, 149), (0, 151), (1, 150), (-1, 150)] * 2
LOST = [(np.nan, 10), (95, 10), (0, 0)]


@pytest.fixture(scope="module")
def result():
    frame = pd.DataFrame(ACROSS + ELSEWHERE + LOST, columns=["north", "east"])
    return kmapp.analyze(frame, k=2, kind="geo", latitude_column="north", longitude_column="east")


def test_neighbours_across_the_date_line_are_one_segment(result):
    assert result.segments.tolist() == [0] * 12 + [1] * 8 + [-1] * 3
    places, longitude = result.fit.profiles.particulars, result.fit.profiles.by_column["east"][0]
    assert np.abs(places.centers) == pytest.approx(np.array([[0, 0], [180, 150]]), abs=1e-9)
    assert places.radii == pytest.approx(111.195, abs=0.001)  # one degree
    assert np.abs(longitude.mean) == pytest.approx([180, 150, 168]) and abs(longitude.typical[0]) == 180
    assert "180.0°" in result.names[0] and "111 km" in result.description.cards[0].traits[1].sentence


def test_the_plot_keeps_them_together_on_plain_axes(result):
    degrees, labels = degrees_of(result.features, result.features.rows), result.fit.clustering.labels
    drawn = place_map(result.fit.profiles.particulars, degrees, labels, result.titles, [""] * 20, 400, True)
    assert {trace.type for trace in drawn.data} == {"scatter"} and np.ptp(drawn.data[0].x) == 2
    assert "-179.0000" in drawn.data[0].hovertext and {"180°", "170°W"} <= set(drawn.layout.xaxis.ticktext)


@pytest.mark.parametrize("reach", [80, 0.01])
def test_every_row_goes_to_the_centre_nearest_by_great_circle_and_so_does_sql(reach):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"Lat": 5 + rng.uniform(-reach, reach, 400), "Lng": 20 + rng.uniform(-2, 2, 400) * reach})
    result = kmapp.analyze(frame, k=6)
    arcs = haversine_distances(np.radians(frame), np.radians(result.fit.profiles.particulars.centers.T))
    assert result.features.kind == "geo" and np.array_equal(arcs.argmin(axis=1), result.segments)
    database = sqlite3.connect(":memory:")
    for name, function in (("SIN", math.sin), ("COS", math.cos)):
        database.create_function(name, 1, lambda x, function=function: None if x is None else function(x))
    frame.reindex(range(401)).to_sql("my_table", database)
    found = pd.read_sql(result.model.sql(), database)["segment"].fillna(0)
    assert found.tolist() == [*(result.segments + 1), 0]


def test_beside_measurements_places_are_only_offered_and_swapped_columns_are_refused():
    ships = kmapp.load_sample("geo")
    plain = kmapp.analyze(ships, k=2)
    assert plain.features.kind == "table" and any("--kind geo" in notice for notice in plain.notices)
    with pytest.raises(InputError, match="swapped"):
        kmapp.analyze(ships, kind="geo", latitude_column="Longitude", longitude_column="Latitude")
    with pytest.raises(InputError, match="--latitude-column"):
        kmapp.analyze(kmapp.load_sample("iris"), kind="geo")


def test_one_impossible_latitude_loses_only_its_row(prepared, rng):
    latitudes = np.append(rng.uniform(48, 54, 299), 515.074)
    features = prepared({"lat": latitudes, "lon": rng.uniform(-3, 12, 300)})
    assert features.kind == "geo" and [rows.tolist() for rows in features.excluded.values()] == [[299]]
