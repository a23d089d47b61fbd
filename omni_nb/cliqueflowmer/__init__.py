"""Crystals optimised for a property with CliqueFlowmer. Only the names in `__all__` are public."""

from .api.evaluate import Evaluation, evaluate
from .api.head import Head
from .api.model import Model
from .api.optimize import Candidates, optimize
from .api.train import train

__all__ = ["Candidates", "Evaluation", "Head", "Model", "evaluate", "optimize", "train"]
