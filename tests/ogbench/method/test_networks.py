import numpy as np
import torch

from omni_nb.ogbench.method import graphs
from omni_nb.ogbench.method.networks import positional_encoding


def test_positional_encodings():
    path = graphs.Graph.from_pairs([(0, 1), (1, 2), (2, 3)], 5)
    edges, loops = torch.from_numpy(path.edge_index()), path.adjacency().toarray() + np.eye(5)
    walk = loops / loops.sum(1, keepdims=True)
    returns = [np.diag(np.linalg.matrix_power(walk, steps)) for steps in range(1, 11)]
    np.testing.assert_allclose(positional_encoding(edges, 5, "rwse").T, returns, atol=1e-6)
    vectors = positional_encoding(edges, 5, "lappe")
    assert vectors[0, 0] * vectors[1, 0] > 0 > vectors[0, 0] * vectors[3, 0] and not vectors[:, 3:].any()
