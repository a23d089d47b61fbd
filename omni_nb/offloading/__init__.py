"""How much work went to the AI. Only the names in `__all__` are public."""

from ..core.llm.language_model import LanguageModel
from .api.compare import Comparison, compare
from .api.score import Scores, score
from .api.track import Trend, track
from .data.examples import write_examples

__all__ = ["Comparison", "LanguageModel", "Scores", "Trend", "compare", "score", "track", "write_examples"]
