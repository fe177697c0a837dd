"""A stated value is verified while the tree has it, changed once it has another, and otherwise left alone."""

import json

import pytest

from holdtrue import Holdtrue
from holdtrue.checks.checkout import resumable_walk
from holdtrue.checks.checkout.git import Git, UndecidedError
from holdtrue.checks.marking import marks


def package(**fields):
    return json.dumps(fields, indent=2)


COMPOSE = """services:
  web:
    image: shop:1.4.2
    ports: ["8080:80"]
    deploy:
      replicas: 3
    environment:
      - LOG_LEVEL=info
  worker:
    deploy:
      replicas: 3
  db:
    image: postgres:15.4-alpine
    ports:
      - "5433:5432"
"""
DEPLOYMENT = """kind: Deployment
metadata: {name: checkout}
spec:
  replicas: 4
  template:
    spec:
      containers:
        - name: app
          resources: {limits: {memory: 512Mi}}
          env:
            - {name: CACHE_TTL_SECONDS, value: "300"}
"""
REACT = package(dependencies={"react": "^18.2.0", "next": "14.1.0"})

# The text, a file, its content, the edit to it, and the words that the rewrite has.
CHANGES = [
    ("app.yaml sets replicas: 3 for the web tier", "app.yaml", "replicas: 3\n", "3>12", "replicas: 12 for"),
    ("We run three web replicas. Fewer drop requests.", "app.yaml", "replicas: 3\n", "3>12", "twelve web replicas"),
    ("The web tier is in app.yaml. It has 3 pods.", "app.yaml", "replicas: 3\n", "3>5", "5 pods"),
    ("We run three web replicas", "compose.yml", COMPOSE, "replicas: 3>replicas: 6", "six web"),
    ("Checkout runs 4 replicas behind the ingress", "k8s/a.yaml", DEPLOYMENT, "4>2", "2 replicas"),
    ("Each pod gets 512 MB of memory", "k8s/a.yaml", DEPLOYMENT, "512Mi>1Gi", "1024 MB"),
    ("Prices are cached for five minutes", "k8s/a.yaml", DEPLOYMENT, "300>600", "ten minutes"),
    ("The timeout is 30s", "src/http.ts", "export const TIMEOUT_MS = 30_000\n", "30_>45_", "45s"),
    ("The timeout is 30s", "a.py", "TIMEOUT_MS = 30_000\n", "MS = 30_000>SECONDS = 60", "60s"),
    ("Requests time out after 30 seconds, so keep it short", "a.py", "REQUEST_TIMEOUT = 30\n", "30>1", "1 second,"),
    ("There is a 30-second timeout", "a.go", "const timeout = 30 * time.Second\n", "30>10", "10-second"),
    ("MAX_RETRIES is 5", "a.py", "MAX_RETRIES: Final[int] = 5\n", "5>8", "is 8"),
    ("MAX_RETRIES in a.py is 5", "a.py", "MAX_RETRIES = 5\n", "5>8", "is 8"),
    ("Failed jobs are retried three times", "A.java", "class A { static int MAX_ATTEMPTS = 3; }", "3>5", "five times"),
    ("Uploads are capped at 10 MB", "a.js", "const MAX_UPLOAD_BYTES = 10 * 1024 * 1024;", "10 >25 ", "25 MB"),
    ("Access tokens last 15 minutes", "a.py", "ACCESS_TOKEN_TTL = timedelta(minutes=15)", "15>5", "5 minutes"),
    ("Sessions expire after two weeks", "a.py", "SESSION_MAX_AGE = 14 * 86400", "14>7", "one week"),
    ("Sentry samples 5% of transactions", "a.py", "sentry.init(\n  traces_sample_rate=0.05,\n)", "05>2", "20%"),
    ("The pool holds 10 connections", "a.toml", "[db]\npool_size = 10\n", "10>20", "20 connections"),
    ("The pool size is 10 and the timeout is 5s", "a.toml", "pool_size = 10\ntimeout = 5\n", "5>9", "is 9s"),
    ("Our line length is 100", "pyproject.toml", "[tool.ruff]\nline-length = 100\n", "100>120", "120"),
    ("We import in batches of 1,000 rows", "a.rs", "const BATCH_SIZE: usize = 1_000;", "1_>2_", "2,000 rows"),
    ("The API listens on 8000", ".env.example", "PORT=8000\nDEBUG=false\n", "8000>9000", "on 9000"),
    ("The app is at http://localhost:3000/", "a.js", "const port = process.env.PORT || 3000", "30>40", ":4000/"),
    ("The dev server runs on port 3100", "package.json", package(scripts={"dev": "next -p 3100"}), "31>32", "3200"),
    ("Postgres is on port 5433", "compose.yml", COMPOSE, "5433>5434", "5434"),
    ("The database port is 5433", ".env.example", "DATABASE_URL=postgres://a:b@db:5433/x", "33>32", "5432"),
    ("Gunicorn runs 4 workers", "Procfile", "web: gunicorn app --workers 4", "4>8", "8 workers"),
    ("The log level is info", "compose.yml", COMPOSE, "info>debug", "is debug"),
    ("We deploy to the eu-west-1 region", "a.tfvars", 'region = "eu-west-1"', "west>north", "eu-north-1"),
    ("Strict mode is on in tsconfig.json", "tsconfig.json", '{"a": {"strict": true, // x\n}}', "true>false", "is off"),
    ("`DEBUG` is false by default", ".env.example", "DEBUG=false", "false>true", "is true"),
    ("We are on React 18, see package.json", "package.json", REACT, "18.2>19.0", "React 19,"),
    ("We stay on React 18 until the editor supports 19", "package.json", REACT, "18.2>19.0", "React 19 until"),
    ("It is a Next.js 14 app", "package.json", REACT, "14.1>15.0", "Next.js 15 app"),
    ("Django is pinned to 4.2", "requirements.txt", "Django==4.2.7\n", "4.2.7>5.0.1", "to 5.0"),
    ("urllib3 is pinned to 1.26", "requirements/extras/a.txt", "urllib3==1.26.5", "1.26>2.2", "to 2.2"),
    ("Gunicorn kills requests after 120s", "Dockerfile", "ENV A=1 GUNICORN_TIMEOUT=120 \\\n B=2", "120>60", "60s"),
    ("Postgres is mapped to 5433", "compose.yml", COMPOSE, "5433>5434", "to 5434"),
    ("Mail is sent over SMTP on port 587", ".env.example", "SMTP_PORT=587\nPORT=80\n", "587>465", "port 465"),
    ("Coverage must stay above 80%", "pyproject.toml", "[tool.coverage.report]\nfail_under=80", "80>90", "90%"),
    ("Lists return 50 items per page", "a.py", "PAGE_SIZE = 50\n", "50>20", "20 items"),
    ("Abandoned carts are deleted after 14 days", "a.py", "CART_EXPIRY_DAYS = 14\n", "14>30", "30 days"),
    ("The free shipping threshold is $75", "a.py", "FREE_SHIPPING_THRESHOLD = 75\n", "75>60", "$60"),
    ("Prettier's print width is 90", ".prettierrc", '{"printWidth": 90}', "90>110", "is 110"),
    ("Webhook retries: 5", "a.py", "WEBHOOK_RETRIES = 5\nretries = 2\n", "5>8", "retries: 8"),
    ("Trials last 14 days", "plans.json", '{"trialDays": 14}', "14>30", "30 days"),
    ("JWTs expire after 7 days", ".env.example", "JWT_EXPIRES_IN=7d\n", "7>2", "2 days"),
    ("Hikari's pool is capped at 30 connections", "a.yml", "hikari:\n  maximum-pool-size: 30", "30>15", "at 15"),
    ("We allow 25 open connections", "db.go", "db.SetMaxOpenConns(25)\n", "25>50", "50 open"),
    ("The batch size is 64", "a.py", 'p.add_argument("--batch-size", type=int, default=64)', "64>32", "is 32"),
    ("The admin app is Rails 7.0", "Gemfile", 'gem "rails", "~> 7.0.8"\n', "7.0.8>7.2.1", "Rails 7.2"),
    ("MySQL is published on port 3307", "compose.yml", "mysql:\n  ports: ['3307:3306']", "3307>3308", "3308"),
    ("Our Stripe SDK is v12", "package.json", package(dependencies={"stripe": "^12.0.0"}), "12>17", "v17"),
    ("Cancellations need 24 hours' notice", "a.py", "CANCELLATION_NOTICE_HOURS = 24\n", "24>48", "48 hours'"),
    ("We log at info level", ".env.example", "LOG_LEVEL=info\n", "info>warn", "at warn level"),
    ("We are paged when the error rate passes 2%", "a.yml", "error_rate_percent: 2\n", "2>5", "5%"),
    ("Mail is at localhost:8025", "compose.yml", "mail:\n  ports: ['8025:8025']", "25:>26:", "localhost:8026"),
    ("We use pydantic v1", "pyproject.toml", '[project]\ndependencies=["pydantic~=1.10"]', "1.10>2.5", "v2"),
    ("Routing is chi v4", "go.mod", "require github.com/go-chi/chi v4.1.0\n", "v4>v5", "v5"),
    ("We use tokio 0.2", "Cargo.toml", '[dependencies]\ntokio = { version = "0.2" }', "0.2>1.38", "1.38"),
    ("We run PostgreSQL 15 in development", "compose.yml", COMPOSE, "15.4>16.1", "PostgreSQL 16"),
    ("The image is `postgres:15.4-alpine`", "compose.yml", COMPOSE, "15.4>16.1", "postgres:16.1-alpine"),
    ("The web image tag is 1.4.2", "compose.yml", COMPOSE, "1.4.2>1.5.0", "1.5.0"),
    ("The base image is node:20", "Dockerfile", "FROM node:20-slim AS build\n", "20>22", "node:22"),
    ("limits.py stops a report at 5000", "limits.py", "ROWS = 5000\n", "5>8", "8000"),
]


def edited(content, edit):
    old, new = edit.split(">")
    assert old in content
    return content.replace(old, new, 1)


@pytest.mark.parametrize(("text", "path", "content", "edit", "words"), CHANGES, ids=[one[0] for one in CHANGES])
def test_a_changed_value_is_found_blamed_and_rewritten(code, text, path, content, edit, words):
    code.commit({path: content})
    id = code.remember(text)
    assert code.verdict(id) == "verified"
    code.write({path: edited(content, edit)})
    assert "uncommitted" in code.marks(id)["changed"][0]
    breaking = code.commit()
    code.commit({path: edited(content, edit) + "\n"})
    assert code.verdict(id) == "changed"
    (change,) = code.marks(id)["changed"]
    assert change.startswith(f"{path}:")
    assert breaking[:7] in change

    (finding,) = code.store.stale(fix=True).findings
    assert words in finding.rewrite
    assert code.store.accept_rewrite(finding)
    assert code.verdict(id) == "verified"


# The text, a file, its content, and an edit that doesn't contradict the text.
BYSTANDERS = [
    ("We are on React 18, see package.json", "package.json", REACT, "18.2>18.3"),
    ("We need React 18 or later", "package.json", REACT, "18.2>19.0"),
    ("React 18's automatic batching broke a test", "package.json", REACT, "18.2>19.0"),
    ("Prefer the React 18 `useId` hook", "package.json", REACT, "18.2>19.0"),
    ("Effects run twice since React 18", "package.json", REACT, "18.2>19.0"),
    ("The freeze holds for the next 14 days", "package.json", REACT, "14.1>15.0"),
    ("We use Django 4.2", "requirements.txt", "django>=4.2\n", "4.2>4.0"),
    ("Use Python 3.12 `type` aliases", ".python-version", "3.12\n", "12>14"),
    ("Use Python 3.12 f-strings", "Dockerfile", "FROM python:3.12\n", "12>14"),
    ("We run three worker replicas", "compose.yml", COMPOSE, "replicas: 3>replicas: 6"),
    ("The web tier has 3 replicas", "a.yaml", "worker:\n  replicas: 3\n", "3>6"),
    ("Staging runs 3 replicas", "deploy/prod.yaml", "replicas: 3\n", "3>6"),
    ("We run 3 replicas in staging", "app.yaml", "replicas: 3\n", "3>6"),
    ("The Postgres cluster has three read replicas", "app.yaml", "replicas: 3\n", "3>6"),
    ("Replicas restart after 3 seconds", "app.yaml", "replicas: 3\n", "3>6"),
    ("Three teams share the replicas", "app.yaml", "replicas: 3\n", "3>6"),
    ("Releases need 3 approvals", "app.yaml", "replicas: 3\n", "3>6"),
    ("We used to run 3 replicas", "app.yaml", "replicas: 3\n", "3>6"),
    ("We went from 3 replicas to six", "app.yaml", "replicas: 3\n", "3>6"),
    ("Never run 3 replicas", "app.yaml", "replicas: 3\n", "3>6"),
    ("Set replicas: 3 in app.yaml to test failover", "app.yaml", "replicas: 3\n", "3>6"),
    ("If we had 3 replicas, deploys would be safer", "app.yaml", "replicas: 3\n", "3>6"),
    ("We ran 3 replicas during the outage", "app.yaml", "replicas: 3\n", "3>6"),
    ("Storybook runs on port 3000", ".env.example", "PORT=3000\n", "30>40"),
    ("Start it with `PORT=3000 npm start`", ".env.example", "PORT=3000\n", "30>40"),
    ("The load balancer timeout is 30s", "a.py", "TIMEOUT_MS = 30_000\n", "30>45"),
    ("The read timeout is 30s", "a.py", "CONNECT_TIMEOUT = 30\nREAD_TIMEOUT = 30\n", "30>45"),
    ("The timeout is 30s", "a.py", "CONNECT_TIMEOUT = 30\nREAD_TIMEOUT = 30\n", "30>45"),
    ("The timeout is 30s", "a.py", "TIMEOUT_MS = 30_000\n", "MS = 30_000>SECONDS = 30"),
    ("The timeout is 30s", "a.py", "TIMEOUT = 30\n", "30>settings.timeout"),
    ("The timeout is 30s", "tests/test_a.py", "TIMEOUT = 30\n", "30>45"),
    ("The timeout is 30s", "a.py", "# TIMEOUT = 30\n", "30>45"),
    ("LOCK_TIMEOUT is 30", "a.py", "TIMEOUT = 30\n", "30>45"),
    ("Stripe retries webhooks three times", "a.py", "MAX_RETRIES = 3\n", "3>5"),
    ("Backups are kept for 30 days", "a.py", "LOG_RETENTION_DAYS = 30\n", "30>90"),
    ("Usernames are at least 8 characters long", "a.py", "PASSWORD_MIN_LENGTH = 8\n", "8>12"),
    ("GitHub's API is rate limited to 100 requests", ".env.example", "RATE_LIMIT=100\n", "100>300"),
    ("We have 25 open tickets about the db", "db.go", "db.SetMaxOpenConns(25)\n", "25>50"),
    ("Backups go to eu-west-1", "main.tf", 'a = "eu-west-1"\nb = "eu-west-1"\n', "west>north"),
    ("gpt-4o is cheaper than it looks", "a.yml", "model: gpt-4o\n", "4o>5"),
    ("Each cluster is a set of 3 instances", "web.yaml", "replicas: 3\n", "3>12"),
    ("3 classes of machines share the instances", "values.yaml", "replicaCount: 3\n", "3>12"),
    ("Run the reindex with `--batch 500`", "a.py", "BATCH_SIZE = 500\n", "500>900"),
    ("We have three active clinics", "booking.py", "MAX_ACTIVE_BOOKINGS = 3\n", "3>5"),
    ("The site has 25 pages", "a.py", "PAGE_SIZE = 25\n", "25>50"),
    ("We retry 3 times", "a.py", "RETRY_DELAY = 3\n", "3>5"),
    ("The minimum pool size is 5", "a.py", "MAX_POOL_SIZE = 5\n", "5>9"),
    ("The API version is 2", "compose.yml", "version: 2\n", "2>3"),
    ("app.yaml sets replicas: 3", "app.yaml", "replicas: 3\ncpu: 3\n", "cpu: 3>cpu: 4"),
    ("app.yaml sets replicas: 3", "app.yaml", "replicas: 3\n", "3>${REPLICAS}"),
]


@pytest.mark.parametrize(("text", "path", "content", "edit"), BYSTANDERS, ids=[one[0] for one in BYSTANDERS])
def test_what_does_not_contradict_raises_no_alarm(code, text, path, content, edit):
    code.commit({path: content})
    id = code.remember(text)
    code.commit({path: edited(content, edit)})
    assert code.verdict(id) in ("verified", "unmarked")


def test_a_change_gives_both_values_and_its_commit(code, call):
    code.commit({"app.yaml": "name: shop\nreplicas: 3\n"})
    code.remember("app.yaml sets replicas: 3 for the web tier")
    commit = code.commit({"app.yaml": "name: shop\nreplicas: 12\n"})
    (item,) = call("recall", query="how many replicas does the web tier have?")["memory"]["items"]
    assert item["changed"] == [f"app.yaml:2 replicas was 3, now 12 (commit {commit[:7]})"]
    assert item["confidence"] != "strong"
    assert "verified" not in item


def test_a_minor_release_still_verifies_a_major_version(code):
    code.commit({"package.json": REACT})
    id = code.remember("We are on React 18, see package.json")
    code.commit({"package.json": REACT.replace("18.2", "18.3")})
    assert code.verdict(id) == "verified"


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("app.yaml sets replicas: 5", "replicas: 3", "replicas: 4"),
        ("app.yaml starts 3 servers", "scale: 3", "scale: 4"),
        ("app.yaml sets replicas: 3", "replicas: 3", "replicas: [3"),
        ("app.yaml sets replicas: 3", "replicas: 3", "# replicas are automatic\nname: a"),
    ],
)
def test_a_file_that_exists_does_not_verify_a_value_that_it_lacks(code, text, before, after):
    code.commit({"app.yaml": before})
    id = code.remember(text)
    code.commit({"app.yaml": after})
    assert code.verdict(id) == "unmarked"


@pytest.mark.parametrize(("was", "now"), [("eu-west-1", "us-east-2"), ("db.t3.medium", "db.r6g.large")])
def test_a_distinctive_name_is_followed_without_its_key(code, was, now):
    code.commit({"main.tf": f'choice = "{was}"\n'})
    id = code.remember(f"Everything runs in {was}")
    assert code.verdict(id) == "unmarked"
    code.write({"main.tf": f'choice = "{now}"\n'})
    assert code.verdict(id) == "changed"
    assert [finding.rewrite for finding in code.store.stale(fix=True).findings] == [f"Everything runs in {now}"]


def test_a_key_that_is_gone_is_changed(code):
    code.commit({"app.yaml": "replicas: 3\nname: a"})
    id = code.remember("app.yaml sets replicas: 3")
    code.commit({"app.yaml": "name: a"})
    assert "was 3, now not set" in code.marks(id)["changed"][0]


def test_a_value_is_followed_through_a_move_and_back(code):
    rest = "".join(f"key_{n}: a\n" for n in range(9))
    code.commit({"app.yaml": f"replicas: 3\n{rest}"})
    id = code.remember("We run three replicas")
    breaking = code.commit({"app.yaml": f"replicas: 4\n{rest}"})
    code.commit({"app.yaml": None, "deploy/web.yaml": f"replicas: 5\n{rest}"})
    assert code.marks(id)["changed"] == [f"deploy/web.yaml:1 replicas was 3, now 5 (commit {breaking[:7]})"]
    code.write({"deploy/web.yaml": f"replicas: 3\n{rest}"})
    assert code.verdict(id) == "verified"


def test_a_title_says_what_a_bare_value_is_of(code):
    code.commit({"a.py": "PAGE_SIZE = 50"})
    id = code.store.remember("It is 50. More makes the list slow.", title="Page size", type="fact").id
    code.commit({"a.py": "PAGE_SIZE = 20"})
    assert code.verdict(id) == "changed"


def test_a_secret_is_never_shown_or_cached(code, home):
    code.commit({".env.example": "DB_PASSWORD=changeme\nPORT=80\n"})
    id = code.remember("`DB_PASSWORD` is `changeme` and the port is 80, in .env.example")
    code.commit({".env.example": "DB_PASSWORD=hunter2hunter2\nPORT=81\n"})
    assert len(code.marks(id)["changed"]) == 1
    assert not any(b"hunter2" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_stale_fixes_the_values_of_a_file_as_people_save_it(code, cli):
    text = "\ufeff# Notes\r\n\r\n- We run Three web replicas.\r\n- The TIMEOUT is 30\u00a0s; it was 30 s in May.\r\n"
    code.commit({"app.yaml": "\ufeffreplicas: '3'\r\ntimeout: 30s\r\n"})
    (code.root / "AGENTS.md").write_bytes(text.encode())
    assert cli("stale", "AGENTS.md", cwd=code.root).returncode == 0
    code.commit({"app.yaml": "replicas: 12\ntimeout: 1m\n"}, "Scale up")
    listed = cli("stale", "--fix", "AGENTS.md", cwd=code.root, input="")
    assert listed.returncode == 1
    assert "replicas was 3, now 12" in listed.stdout
    assert "Scale up" in listed.stdout
    fixed = cli("stale", "--fix", "--yes", "AGENTS.md", cwd=code.root)
    assert (fixed.returncode, "\n+ " in fixed.stdout) == (0, True)
    assert (code.root / "AGENTS.md").read_bytes().decode() == text.replace("Three", "Twelve").replace("is 30", "is 60")
    assert Holdtrue.stale_files(code.root / "AGENTS.md").references_checked == 2


def test_a_recent_change_does_not_wait_for_a_search_of_old_history(code, monkeypatch):
    monkeypatch.setattr(resumable_walk, "_GLANCE", 2)
    for number in range(4):
        code.commit({"app.yaml": "replicas: 3", "a.py": f"def job_{number}(): ..."})
    ids = [code.remember("Call `never_defined` first"), code.remember("We run three replicas")]
    code.commit({"app.yaml": "replicas: 12"})
    walk, check_clock, spent = resumable_walk.Walk._walk, Git.check_clock, []

    def walk_until_time_is_up(self, start):
        spent.append(not self.glancing)
        return walk(self, start)

    def clock(git):
        if any(spent):
            raise UndecidedError
        check_clock(git)

    monkeypatch.setattr(resumable_walk.Walk, "_walk", walk_until_time_is_up)
    monkeypatch.setattr(Git, "check_clock", clock)
    found = marks(code.store, map(code.store.find, ids))
    assert any(spent)
    assert "now 12" in found[ids[1]].changed[0]


def test_a_version_that_something_else_runs_is_not_this_projects(code):
    compose = "services:\n  orders:\n    image: postgres:14\n"
    code.commit({"compose.yaml": compose})
    subjects = ("The data warehouse runs", "The orders database runs", "Production runs", "We run")
    ids = [code.remember(f"{subject} Postgres 14") for subject in subjects]
    code.commit({"compose.yaml": compose.replace("14", "16")})
    assert list(map(code.verdict, ids)) == ["unmarked", "changed", "changed", "changed"]
