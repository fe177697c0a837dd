"""The secret gate."""

import pytest

from holdtrue import HoldtrueError
from holdtrue.store.secrets import Redactor

NOISE = "q7Zr2LmX9vB4nK8sD1fG6hJ3cV5bN0aW7eR2tY4u"
KEY_BLOCK = "-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("ghp_{}", "github_token"),
        ("github_pat_{}", "github_token"),
        ("glpat-{}", "gitlab_token"),
        ("sk-ant-api03-{}", "api_key"),
        ("sk_live_{}", "stripe_key"),
        ("xoxb-1234-{}", "slack_token"),
        ("AIza{}", "google_key"),
        ("npm_{}", "api_token"),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", "jwt"),
        (KEY_BLOCK, "private_key"),
        ("redis://:{}@cache.example.test:6379", "url_password"),
        ("mysql://root:p@{}@db.example.test/app", "url_password"),
        ("password={}", "password"),
        ('"api_key": "{}"', "password"),
        ("export AWS_SECRET_ACCESS_KEY={}", "password"),
        ("DB_PASSWORD: {}", "password"),
        ("password=`{}`", "password"),
        ("**Password:** {}", "password"),
        ("DB_PASS=$x{}", "password"),
        ('password => "a\\"{}"', "password"),
        ("<password>{}</password>", "password"),
        ("curl -s -u admin:{}", "password"),
        ("mysql -u root -p{}", "password"),
        ("aws configure set aws_secret_access_key {}", "password"),
        ("postgres://me@corp.test:a/{}@db.test/x", "url_password"),
        ("https://{}@example.test/a/b", "url_password"),
        ("Authorization: Bearer {}", "bearer_token"),
    ],
)
def test_a_credential_becomes_a_typed_placeholder_once(form, kind):
    redactor = Redactor()
    clean = redactor(f"Use {form.format(NOISE)} for now")
    assert NOISE not in clean
    assert (clean[:4], clean[-8:], redactor.kinds) == ("Use ", " for now", (kind,))
    assert Redactor()(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "The password policy needs twelve characters",
        "Set password=$DB_PASSWORD or token=<your token>",
        "max_tokens=4096 and token = get_token()",
        "https://example.test:8443/a@b and git@example.test:team/app.git",
        "Use sk-learn-compatible-estimators and commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39",
        "max_token=4096, PWD=/srv/app, secret: 3rd party vault, sk-learn-compatible-estimators-v2",
        "login(password=password) loads logo@2x.png over ssh deploy@prod.example.test",
        "Token: rotate it every month",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor(shared=True)(text) == text


def test_what_follows_a_secret_is_kept():
    assert Redactor()("f(token=abc123def) ?token=abc123def&page=2") == "f(token={0}) ?token={0}&page=2".format(
        "[REDACTED:password]"
    )


def test_a_secret_typed_into_a_file_goes_no_further(store, home):
    (home / "memories/ci.md").write_text(f"---\nid: ci\nsource: ghp_{NOISE} itself\n---\nCI signs in as ghp_{NOISE}")
    assert store.recall("CI signs").items[0].text == "CI signs in as [REDACTED:github_token]"
    assert store.history("ci").revisions[0].text == "CI signs in as [REDACTED:github_token]"
    assert [path.name for path in home.rglob("*") if path.is_file() and NOISE.encode() in path.read_bytes()] == [
        "ci.md"
    ]


def test_an_address_is_replaced_only_where_it_would_be_shared(store, repo):
    store.init()
    assert store.remember("Mail ops@example.test on failure").redacted == ("email",)
    assert store.remember("Mail ops@example.test on failure").action == "duplicate"
    assert store.remember("Bills go to pay@example.test", visibility="private").redacted == ()


def test_a_rule_that_redaction_would_disarm_is_refused(store):
    with pytest.raises(HoldtrueError, match="never match"):
        store.remember("Keep out of production", enforce="deny command: mysql --password=abc123")
