"""Whether a language model knows who believes what. Only the names in `__all__` are public."""

from ..core.llm.language_model import LanguageModel
from .api.belief_map import BeliefMap
from .api.check_judge import JudgeCheck, check_judge
from .api.generate import Generated, generate
from .api.run import run
from .api.score import score
from .api.scores import Scores

__all__ = ["BeliefMap", "Generated", "JudgeCheck", "LanguageModel", "Scores", "check_judge", "generate", "run", "score"]
