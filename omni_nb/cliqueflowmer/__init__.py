"""Crystals optimised for a property with CliqueFlowmer. Only the names in `__all__` are public."""

from .evaluation import Evaluation, evaluate
from .model import Model
from .optimisation import Candidates
from .study import optimize
from .training import train

__all__ = ["Candidates", "Evaluation", "Model", "evaluate", "optimize", "train"]
