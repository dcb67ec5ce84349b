"""Quantising a 12-megapixel photo from JPEG bytes to PNG bytes, beside scikit-learn's KMeans on its decoded pixels."""

import io
from functools import partial

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image
from timing import duration, print_table, side_by_side

import kmapp
from kmapp.reshape.image import as_png, recoloured


def photo(name, size):
    """One of scikit-learn's photographs, enlarged, with a sensor's noise so that it has a real photo's many colours."""
    pixels = np.asarray(Image.fromarray(load_sample_image(name)).resize(size, Image.Resampling.BICUBIC))
    noise = 3 * np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
    Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=92)
    return file.getvalue()


def quantised(jpeg, k):
    result = kmapp.analyze(jpeg, k=k)
    return as_png(recoloured(result.table, result.segments))


def pixels_of(file):
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"), np.float32).reshape(-1, 3)


def quantising():
    quantised(photo("china.jpg", (400, 300)), 4)  # loads the kernels
    for name, k in [("china.jpg", 8), ("flower.jpg", 16)]:
        pixels = pixels_of(jpeg := photo(name, (4000, 3000)))
        runs = {"kmapp": partial(quantised, jpeg, k), "peer": partial(KMeans(k, random_state=0).fit, pixels)}
        seconds, results = side_by_side(runs, rounds=2)
        theirs = np.rint(results["peer"].cluster_centers_)[results["peer"].labels_]
        own, peer = (np.square(found - pixels).sum(dtype=float) for found in (pixels_of(results["kmapp"]), theirs))
        ratio = seconds["peer"] / seconds["kmapp"]
        yield f"{name}, k = {k}", *map(duration, seconds.values()), f"{ratio:.1f}x", f"{own / peer - 1:+.1%}"


if __name__ == "__main__":
    header = ["Photo", "kmapp, end to end", "scikit-learn, fit only", "Faster by", "Squared error against it"]
    print_table("Colour quantisation at 12 megapixels", header, quantising())
