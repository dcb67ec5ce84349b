"""Voronoi regions: the part of the plane that is nearest to each centre."""

import numpy as np

# Four sentinels close every region. From this far off, they claim no place that a map could show.
_SENTINELS = 100.0 * np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])


def regions(centers: np.ndarray, bounds: np.ndarray) -> list[np.ndarray]:
    """A polygon per centre, exact far beyond `bounds`: the lowest and highest corner of all that is drawn."""
    from scipy.spatial import Voronoi

    middle, size = bounds.mean(axis=0), float(np.ptp(bounds, axis=0).max()) or 1.0
    diagram = Voronoi(np.vstack([(centers - middle) / size, _SENTINELS]))
    polygons = [diagram.vertices[diagram.regions[region]] for region in diagram.point_region[: len(centers)]]
    return [_in_order(corners) * size + middle for corners in polygons]


def _in_order(corners: np.ndarray) -> np.ndarray:
    x, y = (corners - corners.mean(axis=0)).T
    return corners[np.argsort(np.arctan2(y, x))]
