"""Movement over time: the same rows, scored by one model in several periods."""

from kmapp.model.moves.following import moves_of
from kmapp.model.moves.result import Moves

__all__ = ["Moves", "moves_of"]
