"""When to ask a person, and what to show them. Only the names in `__all__` are public."""

from .api.decide import Decisions, Forecast
from .api.fit import fit
from .api.model import Model
from .data.simulator import simulate_log
from .study import decide

__all__ = ["Decisions", "Forecast", "Model", "decide", "fit", "simulate_log"]
