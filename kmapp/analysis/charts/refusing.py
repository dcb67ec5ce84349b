"""Why a chart cannot be drawn."""

from kmapp.errors import InputError


def refusal(why: str) -> InputError:
    return InputError(why, code="no-chart")
