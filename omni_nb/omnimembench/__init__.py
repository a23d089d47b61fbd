"""Where an agent's memory loses what it was told. Only the names in `__all__` are public."""

from ..core.llm.language_model import LanguageModel
from .api.audit import Audit, audit
from .api.evaluate import evaluate
from .api.evaluation import Evaluation
from .api.scale import Scaling, scale
from .data.simulator import simulate_benchmark
from .method.history import Turn

__all__ = [
    "Audit",
    "Evaluation",
    "LanguageModel",
    "Scaling",
    "Turn",
    "audit",
    "evaluate",
    "scale",
    "simulate_benchmark",
]
