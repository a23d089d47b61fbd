import pandas as pd
import pytest

from omni_nb.ogbench.api.wording import graph_answer


@pytest.mark.parametrize(
    "findings, start",
    [
        ("better,better", "The graph helped"),
        ("worse,better", "The graph did not help"),
        ("inconclusive,better", "These samples cannot tell"),
    ],
)
def test_the_opening_answer(findings, start):
    assert graph_answer(pd.DataFrame({"model": "gcn", "finding": findings.split(",")}), 0.05).startswith(start)
