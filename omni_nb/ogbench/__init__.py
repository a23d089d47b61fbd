"""Graph networks against MLPs and linear models on omics cohorts. Only the names in `__all__` are public."""

from .method.classical import ElasticNetClassifier, SVMClassifier, XGBoostClassifier
from .api.compare import Comparison, compare
from .data.interactions import read_graph
from .method.layers import share_graph
from .method.neural import (
    ChebNetClassifier,
    GATv2Classifier,
    GCNClassifier,
    GINClassifier,
    GPSClassifier,
    MLAGNNClassifier,
    MLPClassifier,
    SAGEClassifier,
    SAGNClassifier,
)

__all__ = [
    "ChebNetClassifier",
    "Comparison",
    "ElasticNetClassifier",
    "GATv2Classifier",
    "GCNClassifier",
    "GINClassifier",
    "GPSClassifier",
    "MLAGNNClassifier",
    "MLPClassifier",
    "SAGEClassifier",
    "SAGNClassifier",
    "SVMClassifier",
    "XGBoostClassifier",
    "compare",
    "read_graph",
    "share_graph",
]
