"""Secrets of every known shape."""

import pytest

from omni_nb.core.llm.redaction import excerpt, redact

SECRET = "Zq8xT4" + "mW2vK9"
SECRETS = [
    *(
        f"{prefix}{SECRET * 3}"
        for prefix in ("sk-", "sk-ant-api03-", "ghp_", "hf_", "xoxb-", "AIza", "eyJ", "sk_live_", "")
    ),
    *(
        f"{name}{SECRET}"
        for name in ("DB_PASSWORD=", '"apiKey": "', "--token ", "Bearer ", "my password is ", "secret: ")
    ),
    f"AWS_SECRET_ACCESS_KEY = ab/{SECRET}/cd",
    *(
        form.replace("@", SECRET)
        for form in (
            *(
                'environ["DB_PASSWORD"] = "@"',
                'db_password: str = "@"',
                'PASSWORD      = "@"',
                '{\\"password\\": \\"@\\"}',
            ),
            *("**Password:** @", "<password>@</password>", "define('DB_PASSWORD', '@')", "ENV DB_PASSWORD @"),
            *("set aws_secret_access_key a/@", "Cookie: a=b; id=@", "/maps?key=@", "docker login -u me -p @"),
        )
    ),
    f"postgres://me:{SECRET}@db/x",
    f"curl -u me:{SECRET}",
    f"mysql -u root -p{SECRET}",
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{SECRET}\n{SECRET}",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_redacted_wherever_the_text_is_cut(secret):
    assert SECRET not in redact(f"Use {secret} now")
    for padding in ("a " * n for n in range(0, 150, 3)):
        for text in (padding + secret, f"token={'x' * len(padding)} {secret}"):
            assert SECRET[:3] not in excerpt(text, 160)
