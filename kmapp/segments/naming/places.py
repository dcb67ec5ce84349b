"""Where on the globe each segment lies, and how far it spreads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.phrases import number
from kmapp.prepare import Features
from kmapp.prepare.cells import as_numbers
from kmapp.prepare.kinds import geometry
from kmapp.segments import weighting
from kmapp.segments.naming.portraits import Portrait, Trait

_KM_PER_DEGREE = 111


@dataclass(frozen=True, eq=False)
class Places:
    columns: tuple[str, str]  # latitude, longitude
    centers: np.ndarray  # (2, k) degrees: the mean direction of each segment's rows
    radii: np.ndarray  # (3, k) km from the centre: to half of the rows, to 90%, and to all
    meridian: float  # the middle of a map that keeps neighbours together

    def portrait(self, cluster: int) -> Portrait:
        (half, most, _), center = self.radii[:, cluster], self.centers[:, cluster]
        digits = int(np.clip(np.ceil(np.log10(_KM_PER_DEGREE / max(most, 0.1))), 1, 3))
        sentences = (
            f"Centred on {written(center, digits + 2)}.",
            f"Half are within {number(half)} km of the centre, and 90% within {number(most)} km.",
        )
        traits = tuple(Trait(self.columns[0], True, sentence) for sentence in sentences)
        return Portrait(f"around {written(center, digits)}", f"within {number(most)} km", traits)

    def table(self, titles: tuple[str, ...]) -> pd.DataFrame:
        heads = ["Latitude", "Longitude", "Half within (km)", "90% within (km)", "All within (km)"]
        figures = np.vstack([self.centers.round(5), self.radii.round(2)]).T
        return pd.DataFrame(figures, pd.Index(titles, name="Segment"), heads)

    def ring(self, cluster: int) -> np.ndarray:
        """(2, points) degrees: the circle that holds 90% of the segment."""
        (north, east), arc = np.radians(self.centers[:, cluster]), self.radii[1, cluster] / geometry.EARTH_KM
        bearing = np.linspace(0, 2 * np.pi, 91)
        up = np.sin(north) * np.cos(arc) + np.cos(north) * np.sin(arc) * np.cos(bearing)
        turn = np.arctan2(np.sin(bearing) * np.sin(arc) * np.cos(north), np.cos(arc) - np.sin(north) * up)
        return np.degrees([np.arcsin(up.clip(-1, 1)), east + turn])


def degrees_of(features: Features, rows: np.ndarray) -> np.ndarray:
    """(2, rows): latitude and longitude, for positions in the table."""
    return np.stack([as_numbers(features.values[column.source])[rows] for column in features.encoder.columns])


def places(features: Features, members: list[np.ndarray]) -> Places:
    centers, radii = np.full((2, len(members)), np.nan), np.full((3, len(members)), np.nan)
    for cluster, rows in enumerate(members):
        if len(rows):
            vectors = geometry.unit_vectors(degrees_of(features, rows))
            weights = weighting.weights_of(features, rows)
            centers[:, cluster] = geometry.coordinates(np.average(vectors, axis=1, weights=weights))
            chords = np.linalg.norm(vectors - geometry.unit_vectors(centers[:, [cluster]]), axis=0)
            radii[:, cluster] = weighting.quantiles(geometry.kilometres(chords), weights, [0.5, 0.9, 1]).round(6)
    latitude, longitude = (column.source for column in features.encoder.columns)
    return Places(
        (latitude, longitude), centers, radii, geometry.middle_meridian(degrees_of(features, features.rows)[1])
    )


def written(place: np.ndarray, digits: int) -> str:
    latitude, longitude = place
    north_or_south, east_or_west = "S" if latitude < 0 else "N", "W" if longitude < 0 else "E"
    return f"{abs(latitude):.{digits}f}°{north_or_south} {abs(longitude):.{digits}f}°{east_or_west}"
