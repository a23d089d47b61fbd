"""Crystals discovered for a goal, or optimised for a property. Only the names in `__all__` are public."""

from .api.discover import discover
from .api.discovery import Discovery
from .api.evaluate import Evaluation, evaluate
from .api.head import Head
from .api.model import Model
from .api.optimize import Candidates, optimize
from .api.train import train
from .discovery.knowledge import example_templates

__all__ = [
    "Candidates",
    "Discovery",
    "Evaluation",
    "Head",
    "Model",
    "discover",
    "evaluate",
    "example_templates",
    "optimize",
    "train",
]
