"""Reports of an invented race."""

import pandas as pd
import pytest

from omni_nb.core.report.claims import Claim, Rule
from omni_nb.core.report.page import Section
from omni_nb.core.report.redrawing import redrawable
from omni_nb.core.report.report import Report
from omni_nb.core.report.tolerances import Tolerance
from omni_nb.offloading.experiments.figures import plot_rivals

TIMES = {"method": ["hare", "tortoise"], "gain": [0.5, 0.2], "low": [0.4, 0.1], "high": [0.6, 0.3]}


@pytest.fixture
def race(tmp_path):
    """Writes one under a name, with any changes to its table's columns or to the report's fields."""

    def write(name, lead=0.5, drawn=False, columns=None, **fields):
        table = pd.DataFrame(TIMES | (columns or {}))
        report = Report(**{"title": "A race", "parameters": {"seed": 0}, "command": "reproduce race"} | fields)
        report.table_tolerances = report.table_tolerances or {"times": Tolerance(0.01)}
        options = {"finding": "The hare wins by 50%", "column": "gain", "label": "Accuracy minus the majority's"}
        figure = redrawable(plot_rivals, {"times": table}, **options) if drawn else None
        report.add(Section("times", "Times", "Invented & rounded.", table, figure))
        report.record("claim", {"lead": lead}, 0.05)
        claim = Claim("lead", "The hare leads.", Rule("Its lead", above=0), "Invented.")
        report.claims = [claim.measured(lead, lead - 0.1, lead + 0.1)]
        report.write(tmp_path / name)
        return tmp_path / name

    return write
