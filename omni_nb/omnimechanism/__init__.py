"""When to ask a person, and what to show them. Only the names in `__all__` are public."""

from .decisions import Decisions, Forecast
from .fitting import fit
from .model import Model
from .simulator import simulate_log
from .study import decide

__all__ = ["Decisions", "Forecast", "Model", "decide", "fit", "simulate_log"]
