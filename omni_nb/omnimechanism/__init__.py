"""When to ask a person, and what to show them. Only the names in `__all__` are public."""

from .api.decide import Decisions, Forecast, decide
from .api.fit import fit
from .api.model import Model
from .api.monitor import Drift, monitor
from .api.plan import ReviewPlan, plan
from .api.queue import Queue, Ticket
from .data.review_sets import load_reviews
from .data.simulator import simulate_log

__all__ = [
    "Decisions",
    "Drift",
    "Forecast",
    "Model",
    "Queue",
    "ReviewPlan",
    "Ticket",
    "decide",
    "fit",
    "load_reviews",
    "monitor",
    "plan",
    "simulate_log",
]
