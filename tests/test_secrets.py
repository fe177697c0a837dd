"""The secret gate."""

import pytest

from holdtrue.gates.secrets import Redactor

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
        "Token: rotate it every month",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor(shared=True)(text) == text


def test_an_address_is_replaced_only_where_it_would_be_shared(store, repo):
    store.init()
    assert store.remember("Mail ops@example.test on failure").redacted == ("email",)
    assert store.remember("Bills go to pay@example.test", visibility="private").redacted == ()
