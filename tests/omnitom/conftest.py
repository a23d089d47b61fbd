import os
from pathlib import Path

import pytest

from omni_nb.omnitom.data.public import real_stories, worked_examples


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real stories that are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "beliefs").resolve()


@pytest.fixture(scope="session")
def twelve(shared):
    return real_stories(str(shared))[0]


@pytest.fixture(scope="session")
def worked(shared):
    return worked_examples(shared)[0]
