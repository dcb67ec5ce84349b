"""Which start suits a table of this shape. Rules of thumb; the race shows what holds on the table itself."""

import numpy as np

from kmapp.engine.coreset import some_rows
from kmapp.phrases import count, number


def advice(X: np.ndarray) -> list[str]:
    rows, columns = X.shape
    sample = some_rows(X, None, 2000, np.random.default_rng(0))
    centred = sample - sample.mean(axis=0)
    spreads = centred.std(axis=0)
    standard, spreads = centred[:, spreads > 0] / spreads[spreads > 0], spreads[spreads > 0]
    skew = np.abs(np.mean(standard**3, axis=0)).max(initial=0)
    sparse = np.mean(sample == np.median(sample, axis=0)) > 0.8
    ratio = spreads.max() / spreads.min() if len(spreads) else 1
    tips = {
        f"With {count(rows, 'row')} and {count(columns, 'column')}, k-means++ or k-means‖ is all that you need.": (
            columns < 10 and rows < 10_000
        ),
        f"With {count(rows, 'row')}, mini-batch k-means from the stream window gives a quick first answer.": (
            rows >= 1_000_000
        ),
        f"Distances say little across {columns:,} {'mostly empty ' * bool(sparse)}columns. "
        "Reduce them to between 20 and 50 with truncated SVD, on the Prepare page.": (
            columns >= 50 or (sparse and columns > 20)
        ),
        "With over 100 columns, try the PCA grid: it spreads the start along the main directions.": columns > 100,
        "There are fewer rows than columns. Reduce the columns, or try a Gaussian mixture.": rows < columns,
        f"A prepared column is still very skewed ({number(skew)}), so far rows will attract centres. "
        "Transform it on the Prepare page.": skew > 2,
        f"One column's spread is {number(ratio)} times another's, so it decides every start. Scale the columns.": (
            ratio > 10
        ),
        "Some columns nearly repeat others. PCA to 95% on the Prepare page removes the repetition.": (
            1 < standard.shape[1] < len(sample) and np.linalg.cond(standard) ** 2 > 1e6
        ),
    }
    found = [tip for tip, applies in tips.items() if applies]
    found = found or ["Nothing in this table's shape calls for a special start: keep k-means++ with refinement."]
    return [*found, "If segments must mean something given, such as big spenders, start from business rules."]
