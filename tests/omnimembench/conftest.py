import os
from pathlib import Path

import pytest

from omni_nb.omnimembench.data.public import locomo


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("OMNI_NB_TEST_DATA"):
        pytest.skip("needs real conversations that are not distributed here: set OMNI_NB_TEST_DATA")
    return Path(os.environ["OMNI_NB_TEST_DATA"], "memory").resolve()


@pytest.fixture(scope="session")
def nine(shared):
    return locomo(str(shared))[0]
