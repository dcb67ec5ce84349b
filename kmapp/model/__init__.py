"""The saved model: what it holds, how it scores new rows, and the same scoring as SQL."""

from kmapp.model.face import Model
from kmapp.model.file import load_model
from kmapp.model.saved import Segment
from kmapp.model.scoring import Scores

__all__ = ["Model", "Scores", "Segment", "load_model"]
