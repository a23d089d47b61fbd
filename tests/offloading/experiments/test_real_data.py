"""The public profile, on the real files."""

import pandas as pd
import pytest

from omni_nb.offloading.data import public


@pytest.mark.long
def test_the_public_profile(real, cli, tmp_path):
    cli("reproduce", "offloading", "--profile", "smoke", "-p", "use_public", "true", "--data-dir", real, "--jobs", 1)
    tables = tmp_path / "reports/smoke/offloading/tables"
    assert len(pd.read_csv(tables / "transcripts.csv")) == len(public.PUBLIC_TRANSCRIPTS) == 13


def test_every_reply_of_realhumaneval_is_labelled(real):
    replies = public.label_chats(pd.read_csv(real / "realhumaneval/chat_data.csv", keep_default_na=False))
    assert (len(replies), replies["copied"].sum(), replies["programmer"].nunique()) == (1055, 362, 107)
