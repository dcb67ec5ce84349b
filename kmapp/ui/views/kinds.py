"""The segments as their own kind of data is best seen: a picture, a plot of places, curves or words."""

import numpy as np
import pandas as pd
import streamlit as st
from PIL import Image

from kmapp.analysis import Analysis
from kmapp.analysis.explaining import quotations_of
from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.figures import kinds as figures
from kmapp.maps.projection import MOST_SHOWN
from kmapp.phrases import count, percent
from kmapp.reshape.image import as_png, original, recoloured
from kmapp.segments.naming.colours import Palette
from kmapp.segments.naming.places import Places, degrees_of
from kmapp.segments.naming.shapes import typical_series
from kmapp.segments.naming.topics import Topics
from kmapp.segments.traits import ratings
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.downloads import file_stem
from kmapp.ui.views.maps import sample_note
from kmapp.ui.widgets import chart

TITLES = {"image": "Image", "geo": "Places", "series": "Typical curves", "text": "Top terms"}
PREVIEW_PIXELS = 1200  # along the longer side
STILL = {"displayModeBar": False}


def kind_title(analysis: Analysis) -> str | None:
    """None for data that the ordinary map shows best."""
    return TITLES.get(analysis.features.kind)


def kind_view(workspace: Workspace, brief: bool = False) -> None:
    """`brief` is for a first look, beside a list of the segments."""
    analysis, found = workspace.analysis, workspace.analysis.fit.profiles.particulars
    colors = analysis.fit.profiles.colors
    if isinstance(found, Palette):
        _image(analysis, found)
    elif isinstance(found, Places):
        _places(analysis, found, brief)
    else:
        if isinstance(found, Topics):
            if not brief:
                _topic_table(analysis)
            chart(figures.term_bars(found, analysis.titles, 3, 5 if brief else 8, colors), config=STILL)
            told = "The share of each segment's texts that use a term. The diamond marks its share of all texts."
        else:
            curves = typical_series(analysis.features, analysis.fit.clustering)
            steps = analysis.features.encoder.sources
            chart(figures.typical_curves(*curves, steps, analysis.titles, 3, colors), config=STILL)
            told = "Each segment's typical curve over some of its series, in standard deviations from their own mean."
        st.caption(f"{told} The first {figures.MOST_PANELS} are shown." if analysis.k > figures.MOST_PANELS else told)


def _topic_table(analysis: Analysis) -> None:
    profiles = analysis.fit.profiles
    columns = {"Topic": list(analysis.titles), "Share": list(map(percent, profiles.shares))}
    for rating in ratings(profiles):
        if rating.top:
            columns[rating.figure_heading] = list(map(rating.figure, range(analysis.k)))
        else:
            columns[f"{rating.heading} (average)"] = list(map(rating.text, rating.mean[:-1]))
    columns["A typical text"] = ["".join(texts[:1]) for texts in quotations_of(analysis.fit)]
    table = pd.DataFrame(columns).head(figures.MOST_PANELS).map(plain).rename(columns=plain)
    st.table(table, hide_index=True, border="horizontal")


def _places(analysis: Analysis, places: Places, brief: bool) -> None:
    features, shown = analysis.features, analysis.fit.shown(MOST_SHOWN["pca"])
    degrees, labels = degrees_of(features, features.rows[shown]), analysis.fit.clustering.labels[shown]
    height, names = 400 if brief else 540, analysis.prepared.row_names(shown)
    colors = analysis.fit.profiles.colors
    chart(figures.place_map(places, degrees, labels, analysis.titles, names, height, not brief, colors))
    st.caption(f"The numbers mark the centres, and each ring holds 90% of its segment. {sample_note(analysis, shown)}")
    if not brief:
        st.dataframe(places.table(analysis.titles))


def _image(analysis: Analysis, palette: Palette) -> None:
    table, segments = analysis.table, analysis.segments
    before, after = _original_preview(analysis.prepared), _recoloured_preview(analysis.fit)
    captions = "Before", f"After, in {count(len(np.unique(palette.colours, axis=0)), 'colour')}"
    for column, image, caption in zip(st.columns(2), (before, after), captions, strict=True):
        column.image(image, caption, width="stretch", output_format="PNG")
    chart(figures.palette_strip(palette, analysis.fit.profiles.shares, analysis.titles), config=STILL)
    st.download_button(
        "Download the image",
        lambda: as_png(recoloured(table, segments)),
        f"{file_stem(table.name)}-{analysis.k}-colours.png",
        "image/png",
        on_click="ignore",
        icon=":material/download:",
    )


@remembered
def _original_preview(prepared: Prepared) -> bytes:
    return _preview(original(prepared.table))


@remembered
def _recoloured_preview(fit: Fit) -> bytes:
    return _preview(recoloured(fit.prepared.table, fit.segments), Image.Resampling.NEAREST)


def _preview(image: Image.Image, resampling: Image.Resampling = Image.Resampling.BICUBIC) -> bytes:
    image.thumbnail((PREVIEW_PIXELS, PREVIEW_PIXELS), resampling)
    return as_png(image)
