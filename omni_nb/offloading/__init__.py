"""How much work went to the AI. Only the names in `__all__` are public."""

from ..core.llm.language_model import LanguageModel
from .api.compare import Comparison, compare
from .api.score import Scores, score
from .data.examples import write_examples

__all__ = ["Comparison", "LanguageModel", "Scores", "compare", "score", "write_examples"]
