"""The one pipeline behind the pages, the command line and Python.

`Analysis` (face.py) is made of four records, each built on the one before: Prepared, Choice, Fit and Description.
"""

from kmapp.analysis.face import LONGEST_NAME, Analysis, analyze
from kmapp.analysis.restoring import restore

__all__ = ["LONGEST_NAME", "Analysis", "analyze", "restore"]
