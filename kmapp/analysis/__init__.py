"""The one pipeline behind the pages, the command line and Python.

`Analysis` (face.py) is made of four records, each built on the one before: Prepared, Choice, Fit and Description.
"""

from inspect import cleandoc
from typing import Any, Unpack

from kmapp.analysis.face import LONGEST_NAME, Analysis
from kmapp.analysis.restoring import restore
from kmapp.reshape import open_table
from kmapp.settings import Options, Settings, options_reference

__all__ = ["LONGEST_NAME", "Analysis", "analyze", "restore"]


def analyze(source: Any, **options: Unpack[Options]) -> Analysis:
    """Find the segments in a table.

    Parameters
    ----------
    source : path, bytes, DataFrame, array or Table
        One row for each customer, product or place. A file's format is told from its content.
    **options
        Any of `Options`, which mirror those of ``kmapp cluster``. With none, the columns, their preparation and k
        are chosen for you, and `Analysis.notices` says how.

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        If the table or an option cannot be used. The message gives the cause and the remedy.

    Examples
    --------
    >>> import kmapp, pandas as pd
    >>> shoppers = pd.DataFrame({"spend": [10.5, 12.0, 11.2, 95.0, 99.9], "visits": [2.5, 1.5, 2.0, 9.5, 8.0]})
    >>> result = kmapp.analyze(shoppers, k=2)
    >>> result.labelled()["segment"].tolist()
    [1, 1, 1, 2, 2]
    """
    settings = Settings().with_options(**options)
    analysis = Analysis(open_table(source, settings), settings)
    _ = analysis.fit.clustering  # so that bad input is refused here
    return analysis


# For help(); editors read the same from Options.
analyze.__doc__ = cleandoc(analyze.__doc__ or "").replace("Raises\n", f"{options_reference()}\n\nRaises\n")
