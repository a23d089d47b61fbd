"""Graph networks against MLPs and linear models on omics cohorts. Only the names in `__all__` are public."""

from .method.classical import ElasticNetClassifier, SVMClassifier, XGBoostClassifier
from .api.compare import compare
from .api.comparison import Comparison
from .api.fit import FittedModel, fit
from .api.predict import Predictions, predict
from .data.interactions import read_graph
from .method.layers import share_graph
from .method.modules import ModuleClassifier
from .method.neural import MLPClassifier
from .method.architectures import (
    ChebNetClassifier,
    GATv2Classifier,
    GCNClassifier,
    GINClassifier,
    GPSClassifier,
    MLAGNNClassifier,
    SAGEClassifier,
    SAGNClassifier,
)

__all__ = [
    "ChebNetClassifier",
    "Comparison",
    "ElasticNetClassifier",
    "FittedModel",
    "GATv2Classifier",
    "GCNClassifier",
    "GINClassifier",
    "GPSClassifier",
    "MLAGNNClassifier",
    "MLPClassifier",
    "ModuleClassifier",
    "Predictions",
    "SAGEClassifier",
    "SAGNClassifier",
    "SVMClassifier",
    "XGBoostClassifier",
    "compare",
    "fit",
    "predict",
    "read_graph",
    "share_graph",
]
