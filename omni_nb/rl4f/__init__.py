"""A validated model of a plant from its logs, and a ranking of controllers. Only the names in `__all__` are public."""

from .api.fit import fit
from .api.model import Model
from .api.policy import Policy
from .api.rank import rank
from .api.ranking import Ranking
from .api.validate import Validation, validate

__all__ = ["Model", "Policy", "Ranking", "Validation", "fit", "rank", "validate"]
