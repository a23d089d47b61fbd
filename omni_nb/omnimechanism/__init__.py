"""When to ask a person, and what to show them. Only the names in `__all__` are public."""

from .api.decide import Decisions, Forecast, decide
from .api.fit import Model, fit
from .data.simulator import simulate_log

__all__ = ["Decisions", "Forecast", "Model", "decide", "fit", "simulate_log"]
