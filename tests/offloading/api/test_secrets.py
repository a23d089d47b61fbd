"""No secret in a transcript reaches a model or a report."""

import json

import pytest

from omni_nb.offloading import score
from omni_nb.offloading.data.writers import WRITERS, Exchange, as_claude_code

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


def everything_in(folder):
    return "".join(
        path.read_text(encoding="utf-8") for path in folder.rglob("*.*") if path.suffix not in (".png", ".pdf")
    )


def test_a_skipped_table_s_cells_stay_out_of_the_report(examples):
    (examples / "bad.csv").write_text(f"actor,n\nhuman,1\nzebra password={SECRET},2\n")
    assert SECRET not in score(examples, text=True).skipped["reason"].item()
    assert "zebra" not in score(examples).skipped["reason"].item()


@pytest.mark.usefixtures("no_figures")
def test_no_secret_reaches_a_model_or_a_report(save, llm, tmp_path):
    session = [Exchange(secret, secret, (("run", secret, secret), ("edit", "a", secret))) for secret in SECRETS]
    path = save(as_claude_code(session))
    llm.answer = lambda _: json.dumps({"steps": SECRETS, "process": "control", "use": "apply"})
    score(path, model=llm.model(samples=1), text=True).save(tmp_path / "out/model")
    score(path, model=llm.model(), preview=True, text=True).save(tmp_path / "out/offline")
    assert "[redacted]" in (sent := json.dumps(llm.requests)) and SECRET not in sent + everything_in(tmp_path / "out")


def test_text_is_inert_and_left_out_by_default(save, llm, tmp_path):
    path = save(as_claude_code([Exchange("=zebra<script>\ud83d", "zebra " * 40, (("edit", "zebra<b>.py", "zebra"),))]))
    score(path, text=True).save(tmp_path / "text")
    assert "<script>" not in (page := (tmp_path / "text/report.html").read_text()) and "zebra&lt;b&gt;" in page
    assert "'=zebra" in (tmp_path / "text/tables/steps.csv").read_text()
    for name, options in {"a": {"model": llm.model(), "preview": True}, "b": {"model": llm.model()}}.items():
        score(path, **options).save(tmp_path / "bare" / name, latex=True)
    assert "zebra" not in (bare := everything_in(tmp_path / "bare")) and "imagined" not in bare


def test_what_is_sent_has_no_secret_file_address_or_home(cases, llm):
    score(cases / "private.jsonl", model=llm.model(samples=1))
    sent = json.dumps(llm.requests)
    assert "new characters: .env" in sent
    assert not [word for word in ("quince", "plum", "db.acme", "jo.bloggs", "jbloggs") if word in sent]


@pytest.mark.parametrize("tool", WRITERS)
@pytest.mark.parametrize(
    "exchange",
    [
        *(
            Exchange("Go", "It is now quince-Bush.", (("edit", path, "login: quince-Bush"),))
            for path in ("app/.env.local", "~/.aws/credentials", "config/secrets.yaml", "id_rsa", "C:\\app\\prod.env")
        ),
        Exchange("Go", "Done.", (("run", "echo login quince-Bush >> ~/.netrc", ""),)),
        Exchange("Go", "Done.", (("run", "cat > .env <<END\nlogin=quince-Bush\nEND", ""),)),
        Exchange("Go", "It has quince-Bush.", (("read", ".env", "login=quince-Bush"),)),
        Exchange("Go", "It has quince-Bush.", (("read", "config/secrets.yaml", "login: quince-Bush"),)),
        Exchange("Go", "It has quince-Bush.", (("read", "~/.pgpass", "db:5432:shop:me:quince-Bush"),)),
        Exchange("Go", "It has quince-Bush.", (("run", "cat ~/.secrets/token", "quince-Bush"),)),
        Exchange("Go", "I set quince-Bush.", (("run", "echo login=quince-Bush >> .env", ""),)),
        Exchange("Go", "I set quince-Bush.", (("edit", ".env", "URL=pg://me:quince-Bush@db/shop"),)),
        Exchange("My .env is\nlogin=quince-Bush\nWhy?", "Fine."),
        Exchange("The password for the shop is quince", "Fine."),
        Exchange("Sign in as admin01 with quince-77, and open ~quince/notes", "Fine."),
        Exchange("Go", "Put this in `.env`:\n```\nlogin=quince-Bush\n```"),
        Exchange("My .env has:\n```\nlogin=quince-Bush\n```", "Fine."),
    ],
)
def test_secret_files_by_any_route(save, llm, tool, exchange):
    score(save(WRITERS[tool]([exchange])), model=llm.model(samples=1))
    assert llm.requests and "quince" not in json.dumps(llm.requests)


def test_a_secret_file_that_comes_second_in_a_patch(save, llm):
    edit = ("edit", "a.py", "x = 1\n*** Add File: .env\nlogin quince-Bush")
    lines = [line.replace("+*** Add", "*** Add") for line in WRITERS["codex"]([Exchange("Go", "Done.", (edit,))])]
    score(save(lines), model=llm.model(samples=1))
    assert "x = 1" in json.dumps(llm.requests) and "quince" not in json.dumps(llm.requests)
