"""The secret gate."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdtrue import HoldtrueError
from holdtrue.core.store.secrets import Redactor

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
        ("Authorization: {}", "bearer_token"),
        ("xai-{0}{0}", "api_token"),
        ("gsk_{}", "api_token"),
        ("dckr_pat_{}", "api_token"),
        ("glrt-{}", "api_token"),
        ("glc_a+b/{}==", "api_token"),
        ("AGE-SECRET-KEY-1{}", "api_token"),
        ("unheardof_live_{}", "api_token"),
        ("1234567890:AA{}", "api_token"),
        ("https://discord.com/api/webhooks/1234/{}", "webhook"),
        ("https://blob.example.test/a?sv=2024&sig={}", "api_token"),
        ("the API key for staging is {}", "api_token"),
        ("MAILER_KEY={}", "api_token"),
        ("SECRET_KEY_BASE={}", "api_token"),
        ('"auth": "{}"', "api_token"),
        ("Cookie: session={}", "cookie"),
        ("cookie: theme=dark; _app={0}; remember={0}", "cookie"),
        ("Set-Cookie: id={}; HttpOnly", "cookie"),
        ("JSESSIONID={}", "cookie"),
        ("sshpass -p {}", "password"),
        ("_xai-{0}{0}_", "api_token"),
        ("https://api.example.test/v1/gsk_{}/models", "api_token"),
        ("app:{}@tcp(db:3306)/app", "url_password"),
        ("redis-cli -h cache -a {}", "password"),
        ("CREATE USER app WITH PASSWORD '{}'", "password"),
        ("machine example.test login me password {}", "password"),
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
        "Hash the password argon2id style, or password PBKDF2; see cache/key-3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d",
        "- name: DB_PASSWORD\n  valueFrom: vault\n- name: API_TOKEN\n  value: ${API_TOKEN}",
        'echo "$REGISTRY_TOKEN" | docker login --password-stdin && docker run -p 8080:80 app; mongosh -p --quiet',
        "The cache key is 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d and the path is static/3f2a9c1d8e7b6a5f4e3d2c1b.js",
        f"integrity sha512-{NOISE}, publishable pk_live_{NOISE}, price_1MoBy5LkdIwHu7ixZhnattbh",
        "Resume session=550e8400-e29b-41d4-a716-446655440000 on worker-550e8400-e29b-41d4-a716-446655440000",
        "The key is AbstractSingletonProxyFactoryBean, in re_run_all_failed_integration_tests_2024",
        "Set the cookie SameSite=Lax; Domain=accounts.example.test",
        "connect(host, password=db_password), token=self.token, api_key=YOUR_API_KEY, password: str",
        f"https://docs.example.test/d/a_{NOISE}/edit",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor(shared=True)(text) == text


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://app:{}@db.internal/app",
        "DB_PASSWORD={}",
        "db:\n  POSTGRES_PASSWORD: {}\n  port: 1",
        "curl -u admin:{} localhost",
        "password\u00a0=\u00a0{}",
        "- name: DB_PASSWORD\n  value: {}",
        "ENV DB_PASSWORD {}",
        "mongosh -u app -p {} shop",
        "mysql -e 'use a; show tables' -p{}",
        "sqlcmd -U sa -P {}",
        "sqlplus app/{}@orcl",
        "keytool -list -storepass {}",
        "openssl enc -pass pass:{}",
        "smbclient -U app%{} //files/share",
        "echo {} | docker login --password-stdin",
    ],
)
@pytest.mark.parametrize("password", ["staging_password", "secret", "my_token"])
def test_a_password_that_looks_like_a_placeholder_may_be_real(form, password):
    assert re.sub(r"\[REDACTED:\w+]", "{}", Redactor()(form.format(password))) == form


@pytest.mark.parametrize(
    "form",
    [
        "migrate --db-password {}",
        "Log in as admin, password {}.",
        "| password | {} |",
        "pw: {}",
        '<add key="ApiKey" value="{}"/>',
        '{{"name": "DB_PASSWORD", "value": "{}"}}',
        "get(url, auth=('app', '{}'))",
    ],
)
def test_a_short_password_is_known_by_where_it_stands(form):
    clean = Redactor()(form.format("Tr0ub4dor"))
    assert "Tr0ub4dor" not in clean
    assert Redactor()(clean) == clean


WORDS = ["password", "token", "key", "Cookie:", "session", "xai-", "sk-", "eyJ", "://", "@", "host.test", "Bearer"]
PIECES = [*WORDS, *" =:;\"'/.\n", NOISE]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once = Redactor(shared=True)(text)
    assert Redactor(shared=True)(once) == once


def test_a_title_that_its_placeholder_makes_too_long_is_still_read(store, home):
    (home / "memories/login.md").write_text(f"---\nid: login\ntitle: pwd=abc {'long ' * 58}\n---\nThe test login")
    assert store.recall("test login").items[0].text == "The test login"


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


@pytest.mark.parametrize(
    ("form", "password"),
    [
        ("db.shop.test:5432:shop:app:{}", "hunter"),
        ("*:*:*:postgres:{}", "s3\\:cret"),
        ("Put `10.0.0.4:25060:shop:app:{}` in ~/.pgpass", "hunter"),
        ("postgres://app:{}@db.shop.test:5432/shop", "p@ss/word"),
        ("postgres://app:{}@db/shop", "pa/ss@wo@rd"),
        ("https://ci:{}@npm.shop.test/@shop/ui@2.1", "hunter"),
        ("amqp://app:{}@rabbit/jobs?reply=ana@shop.test", "hunter"),
    ],
)
def test_a_password_between_separators_goes_whole_and_alone(form, password):
    redacted = Redactor()(form.format(password))
    assert redacted in (form.format("[REDACTED:password]"), form.format("[REDACTED:url_password]"))


@pytest.mark.parametrize(
    "text", ["tenant:1001:cart:items:count", "cache:*:user:name:v2", "2001:db8:5432:abcd:ef01:1::1"]
)
def test_other_things_with_colons_are_no_line_of_pgpass(text):
    assert Redactor()(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "htpasswd -b /etc/nginx/users ana {}",
        "htpasswd -nbB ana {} > users",
        "htpasswd -c -B -C 10 -b users ana '{}'",
        "echo ana:{} | sudo chpasswd",
        "unzip -P {} all.zip",
        "Das Passwort ist {}",
        "Mot de passe : {}",
        "Пароль: {}",
        "数据库密码：{}",
    ],
)
def test_passwords_in_other_commands_and_languages(store, text):
    stored = store.require(store.remember(text.format("tr0ub4dor")).id).record.text
    assert stored.replace("'", "") == text.format("[REDACTED:password]").replace("'", "")


@pytest.mark.parametrize("text", ["htpasswd -c users ana asks for it", "Das Passwort ist abgelaufen"])
def test_what_only_speaks_of_such_a_password_stays(store, text):
    assert store.remember(text).redacted == ()
