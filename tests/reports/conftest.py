import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.reports.content.findings import findings_of
from kmapp.samples import load_sample


@pytest.fixture(scope="session")
def customers():
    return kmapp.analyze(load_sample("customers"), k=5).with_edits(segment=1, note="Keep the loyalty offer.")


@pytest.fixture(scope="session")
def findings(customers):
    return findings_of(customers)


@pytest.fixture(scope="session")
def blobs():
    """`blobs(rows, k)` is a table of k round groups of equal size."""

    def blobs(rows, k, columns=("height", "width")):
        rng = np.random.default_rng(0)
        centers = rng.uniform(20, 200, (k, len(columns)))
        values = centers[np.arange(rows) % k] + rng.normal(0, 2, (rows, len(columns)))
        return pd.DataFrame(values.round(2), columns=list(columns))

    return blobs


@pytest.fixture(scope="session")
def unpacked():
    """Every part of an Office file as text, those of its embedded workbooks included."""

    def unpacked(data):
        parts = {}
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                if name.endswith(".xlsx"):
                    parts |= {f"{name}/{inner}": text for inner, text in unpacked(archive.read(name)).items()}
                elif name.endswith((".xml", ".rels")):
                    parts[name] = archive.read(name).decode()
        return parts

    return unpacked
