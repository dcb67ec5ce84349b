"""Steps that need a whole row at once. Arrays here are columns x rows."""

import numpy as np

EARTH_KM = 6371.0088  # the mean radius
SPHERE_AXES = ("Towards the north pole", "Towards longitude 0°", "Towards longitude 90° E")


def on_earth(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    """Exactly 0, 0 is open sea, and what geocoders write when they fail."""
    return (np.abs(latitude) <= 90) & (longitude >= -180) & (longitude <= 360) & ((latitude != 0) | (longitude != 0))


def unit_vectors(degrees: np.ndarray) -> np.ndarray:
    """Latitude and longitude as points on a sphere, where the nearer chord is always the nearer great circle."""
    north, east = np.radians(np.where(np.isfinite(degrees), degrees, 0))
    return np.stack([np.sin(north), np.cos(north) * np.cos(east), np.cos(north) * np.sin(east)])


def coordinates(vectors: np.ndarray) -> np.ndarray:
    """The inverse of `unit_vectors`, for vectors of any length."""
    up, x, y = vectors
    return np.degrees(np.stack([np.arctan2(up, np.hypot(x, y)), np.arctan2(y, x)]))


def kilometres(chords: np.ndarray) -> np.ndarray:
    return 2 * EARTH_KM * np.arcsin(np.minimum(chords / 2, 1))


def unwrapped(longitudes: np.ndarray, middle: float) -> np.ndarray:
    """The same meridians, written within 180° of `middle`."""
    return longitudes - 360 * np.round((longitudes - middle) / 360)


def middle_meridian(longitudes: np.ndarray) -> float:
    """Opposite the widest empty stretch, which is where a flat map can be cut without parting neighbours."""
    ordered = np.sort(unwrapped(longitudes[np.isfinite(longitudes)], 0))
    if not len(ordered):
        return 0.0
    stretches = np.diff(ordered, append=ordered[0] + 360)
    return float(unwrapped(ordered[stretches.argmax()] + stretches.max() / 2 + 180, 0))


def interpolated(series: np.ndarray) -> np.ndarray:
    """Missing steps filled along a straight line, and at either end with the nearest value."""
    series, known, steps = series.copy(), np.isfinite(series), np.arange(len(series))
    for row in np.flatnonzero(~known.all(axis=0)):
        have = known[:, row]
        series[:, row] = np.interp(steps, steps[have], series[have, row]) if have.any() else 0
    return series


def shapes(series: np.ndarray) -> np.ndarray:
    """Each series with mean 0 and standard deviation 1, so that level and size do not count. A flat one is all 0."""
    series = interpolated(series)
    size = np.abs(series).max(axis=0)
    series -= series.mean(axis=0)
    spread = series.std(axis=0)
    return series / np.where(spread > 1e-12 * size, spread, np.inf)
