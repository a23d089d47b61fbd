"""Compare agents by how far each run got, and how soon. Only the names in `__all__` are public."""

from .api.compare import compare
from .api.comparison import Comparison
from .data.grid_world import simulate_runs

__all__ = ["Comparison", "compare", "simulate_runs"]
