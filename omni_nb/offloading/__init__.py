"""How much work went to the AI. Only the names in `__all__` are public."""

from .examples import write_examples
from .reliance import Comparison
from .replies import LanguageModel
from .scores import Scores
from .scoring import score
from .study import compare

__all__ = ["Comparison", "LanguageModel", "Scores", "compare", "score", "write_examples"]
