"""The app's navigation. Start it with `kmapp` or `streamlit run app.py`."""

import streamlit as st

from kmapp.ui.assets import asset
from kmapp.ui.shell import server

PAGES = {
    "Analyze": [
        ("data", "Data", "table"),
        ("prepare", "Prepare", "tune"),
        ("choose_k", "Choose k", "show_chart"),
        ("clusters", "Clusters", "scatter_plot"),
        ("profiles", "Profiles", "groups"),
        ("compare", "Compare", "compare"),
    ],
    "Learn": [
        ("steps", "Steps", "play_circle"),
        ("playground", "Playground", "gesture"),
        ("initializers", "Initializers", "flag"),
    ],
    "Share": [
        ("present", "Present", "co_present"),
        ("score", "Score", "label"),
    ],
}


def navigate() -> None:
    # Before the navigation, or the browser would fetch each page's icon from Google as the tab's.
    st.set_page_config(page_icon=asset("icon.svg"), layout="wide", initial_sidebar_state=230)
    st.logo(asset("logo.svg"), icon_image=asset("icon.svg"), size="large")
    groups = {
        group: [st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:") for name, title, icon in pages]
        for group, pages in PAGES.items()
    }
    st.navigation(groups, expanded=True).run()


# Given a function, Streamlit sends every address through it, a first visit to a subpage included.
app = st.App(navigate, lifespan=server.lifespan, middleware=server.MIDDLEWARE)

if __name__ == "__main__":  # run as a plain script, as Streamlit's AppTest does
    navigate()
