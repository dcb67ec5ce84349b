"""A component and its data as one HTML file that needs nothing but a browser."""

import html
import json
from typing import Any

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
script-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; background: light-dark(#fff, #0f131a); --player-height: calc(100vh - 32px); }}
body {{ margin: 16px min(24px, 3vw); }}
{css}
.code {{ font-size: 0.82em; }} /* system fonts run wider than the app's */
</style>
{markup}
<script type="module">
{script}
{entry}({{ parentElement: document, data: {data} }});
</script>
</html>
"""


def offline_file(title: str, markup: str, css: str, script: str, entry: str, data: dict[str, Any]) -> str:
    """`entry` is the function of `script` that is given the data."""
    packed = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")  # so that no name can end the script
    return _PAGE.format(title=html.escape(title), css=css, markup=markup, script=script, entry=entry, data=packed)
