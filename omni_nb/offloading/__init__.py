"""How much work went to the AI. Only the names in `__all__` are public."""

from .data.examples import write_examples
from .api.compare import Comparison
from .api.replies import LanguageModel
from .api.scores import Scores
from .api.score import score
from .study import compare

__all__ = ["Comparison", "LanguageModel", "Scores", "compare", "score", "write_examples"]
