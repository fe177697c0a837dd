"""Each kind of reference is verified while it holds, and stale once it is lost, committed or not."""

import json

import pytest


def package(**fields):
    return {"package.json": json.dumps(fields)}


def pyproject(text):
    return {"pyproject.toml": f"[project]\n{text}\n"}


SCRIPTS = package(scripts={"build:web": "x", "test": "y"}), package(scripts={"build": "x"})
LODASH = package(dependencies={"lodash": "^4", "@scope/kit": "1"}), package(dependencies={"ramda": "1"})
MAKE = {"Makefile": ".PHONY: deploy\nlint deploy: a\n\techo a:b\n"}, {"Makefile": ".PHONY: deploy\nlint:\n# deploy:\n"}
LOCKS = {"yarn.lock": "a"}, {"yarn.lock": None, "pnpm-lock.yaml": "b"}

LOSSES = [
    ("Routes live in src/routes.py.", {"src/routes.py": "a"}, {"src/routes.py": None}, "file"),
    ("See routes.py for the URLs", {"src/routes.py": "a"}, {"src/routes.py": None}, "file"),
    ("Migrations live in db/migrations", {"db/migrations/1.sql": "a"}, {"db/migrations/1.sql": None}, "file"),
    ("Read `docs/user guide.md`", {"docs/user guide.md": "a"}, {"docs/user guide.md": None}, "file"),
    ("The page is app/[id]/page.tsx", {"app/[id]/page.tsx": "a"}, {"app/[id]/page.tsx": None}, "file"),
    ("Prices come from src/größe.py", {"src/größe.py": "a"}, {"src/größe.py": None}, "file"),
    ("Temp files are deleted by tools/clean.sh", {"tools/clean.sh": "a"}, {"tools/clean.sh": None}, "file"),
    ("Don't use a.py; use b.py", {"a.py": "a", "b.py": "b"}, {"b.py": None}, "file"),
    ("If the flag is not set, b.py picks one", {"b.py": "b"}, {"b.py": None}, "file"),
    ("We keep b.py because Bash was slow", {"b.py": "b"}, {"b.py": None}, "file"),
    ("Call load_config first", {"a.py": "def load_config(): ..."}, {"a.py": "# load_config\n"}, "symbol"),
    (
        "Then `refund` runs, and go_on",
        {"a.py": "def refund(): ...", "b.py": "def go_on(): ..."},
        {"a.py": ""},
        "symbol",
    ),
    ("See [the terms](TERMS)", {"TERMS": "a", "b/TERMS": "b"}, {"TERMS": None}, "file"),
    ("See config.py", {"config.py": "a", "tests/x/config.py": "b"}, {"config.py": None}, "file"),
    ("`MAX_TRIES` caps it", {"a.py": "MAX_TRIES = 3"}, {"a.py": "LIMIT = 3"}, "symbol"),
    ("Bundle with `npm run build:web`", *SCRIPTS, "script"),
    ("Run pnpm build:web first", *SCRIPTS, "script"),
    ("CI runs npm test", *SCRIPTS, "script"),
    ("Start it with `uv run serve`", pyproject("scripts.serve='a:b'"), pyproject(""), "script"),
    ("Ship with `make -j4 deploy ENV=prod`", *MAKE, "target"),
    ("Don't forget to run `make deploy`", *MAKE, "target"),
    ("Setup\n~~~~~\n\nNot a.py but b.py", {"a.py": "a", "b.py": "b"}, {"a.py": None, "b.py": None}, "file"),
    ("Run make deploy on Tuesdays", *MAKE, "target"),
    ("Ship with `just ship prod`", {"justfile": "ship env='a':\n  x\n"}, {"justfile": "ship := 'a'\n"}, "target"),
    ("We use lodash for cloning", *LODASH, "dependency"),
    ("Forms come from `@scope/kit`", *LODASH, "dependency"),
    ("It depends on PyYAML", pyproject("dependencies=['pyyaml[x]>=6']"), pyproject(""), "dependency"),
    ("HTTP uses `httpx`", {"requirements-dev.txt": "httpx==1"}, {"requirements-dev.txt": "# httpx"}, "dependency"),
    ("Use the serde_json crate", {"Cargo.toml": "dependencies.serde_json='1'"}, {"Cargo.toml": ""}, "dependency"),
    ("Routing uses chi", {"go.mod": "require (\n\tgithub.com/go-chi/chi/v5 v5.0.1\n)"}, {"go.mod": ""}, "dependency"),
    ("Set SHOP_TOKEN first", {"a.js": "f(process.env.SHOP_TOKEN)"}, {"a.js": "// SHOP_TOKEN"}, "env"),
    ("It listens on $PORT", {".env.example": "PORT=1\n"}, {".env.example": "BIND=1\n"}, "env"),
    ("We run Python 3.11", {".python-version": "3.11.4"}, {".python-version": "3.12.1"}, "runtime"),
    ("We support Python 3.9", pyproject("requires-python='>=3.9'"), pyproject("requires-python='>=3.10'"), "runtime"),
    ("It needs Node 18", {".nvmrc": "v18.17.0"}, {".nvmrc": "20"}, "runtime"),
    ("It needs Node.js 18", package(engines={"node": "^18 || ^20"}), package(engines={"node": "20.x"}), "runtime"),
    ("Built with Go 1.21", {"go.mod": "go 1.21.3\n"}, {"go.mod": "go 1.22\n"}, "runtime"),
    ("It needs Ruby 3.1", {".tool-versions": "ruby 3.1.2"}, {".tool-versions": "ruby 3.3.0"}, "runtime"),
    ("We use yarn for installs", *LOCKS, "package_manager"),
    ("Start with `yarn install`", *LOCKS, "package_manager"),
    ("We use npm.", package(packageManager="npm@9"), package(packageManager="pnpm@9"), "package_manager"),
    ("Run `poetry install`", {"poetry.lock": "a"}, {"poetry.lock": None, "uv.lock": "b"}, "package_manager"),
]


@pytest.mark.parametrize(("text", "before", "after", "kind"), LOSSES, ids=[loss[0] for loss in LOSSES])
def test_a_loss_is_found_before_and_after_its_commit(code, text, before, after, kind):
    head = code.commit(before)
    id = code.remember(text)
    assert head.startswith(code.marks(id)["verified"]["commit"])

    code.write(after)
    (stale,) = code.marks(id)["stale_paths"]
    assert (stale["kind"], code.verdict(id)) == (kind, "stale_paths")
    assert "uncommitted" in stale["evidence"]

    breaking = code.commit()
    code.commit({"later.txt": "x"})
    (stale,) = code.marks(id)["stale_paths"]
    assert stale["kind"] == kind
    assert breaking.startswith(stale["commit"])


def test_what_is_not_a_claim_raises_no_alarm(code):
    old = {"src/old.py": "def old_helper(): ...", "package-lock.json": "a", ".python-version": "3.9"}
    code.commit(old | MAKE[0] | {"tests/app/views.py": "def my_func(): ..."})
    code.commit(dict.fromkeys([*old, "tests/app/views.py"]) | MAKE[1] | LOCKS[0] | {".python-version": "3.12"})
    assert code.verdict(code.remember("It is in src/old.py")) == "stale_paths"
    texts = [
        "We dropped Python 3.9 in March.",
        "Don't use npm.",
        "Don’t run `npm install` here.",
        "Never import from src/old.py, or call `old_helper`.",
        "src/old.py was removed.",
        "`src/old.py`, which we deleted, held it.",
        "It used to live in src/old.py",
        "`old_helper()` no longer exists",
        "src/old.py doesn't exist",
        "There is no src/old.py",
        "If you don't have `a.py`, `src/old.py` or `b.py`, ask",
        "Use tabs instead of `make deploy`",
        "`make deploy` is forbidden",
        "See https://example.com/src/old.py and [src/old.py](https://example.com/x)",
        "See github.com/a/b/src/old.py, /usr/src/old.py, ~/src/old.py and ../src/old.py",
        "Create `src/old.py` for it",
        "Pick a name, e.g. `src/old.py`",
        "Never run these:\n\n- `make deploy`\n- `npm ci`",
        "## Changelog\n\n### Fixes\n\n- Tidy src/old.py",
        "```python\nold_helper()\n```",
        "It is in src/old.py <!-- holdtrue: ignore -->",
        "Version 2.0.1\n-------------\n\n- Tidy src/old.py",
        "If src/old.py exists, it is read",
        "Put it in your `src/old.py`",
        "In 2023 the entry point lived in src/old.py",
        "`src/old.py` -> `src/new.py`",
        "Put `my_func` in views.py",
        "Robots make deploy plans",
        "Users get it with `npm install shop`",
        "It is in src/never.py, see `never_defined()`, NEVER_SET and `npm run never`",
    ]
    assert {text: verdict for text in texts if (verdict := code.verdict(code.remember(text))) != "unmarked"} == {}


SURVIVALS = [
    ("See util.py", {"a/util.py": "a"}, {"a/util.py": None, "b/util.py": "a"}),
    ("Call `load_all`", {"a.py": "def load_all(): ..."}, {"a.py": "", "b.py": "def load_all(): ..."}),
    ("Call `load_all`", {"a.py": "def load_all(): ..."}, {"a.py": "from library import load_all"}),
    ("Call `json.load_all`", {"a.py": "def load_all(): ..."}, {"a.py": ""}),
    ("Deploy to `staging`", {"a.py": "staging = 1"}, {"a.py": ""}),
    ("Edit tsconfig.json", {"types/tsconfig.json": "{}"}, {"types/tsconfig.json": None}),
    ("Pass `max_age`", {"a.py": "def f():\n    max_age = 1"}, {"a.py": ""}),
    ("Run `make deploy`", MAKE[0], {"Makefile": "include a.mk", "a.mk": "deploy:\n"}),
    ("Run `make deploy`", MAKE[0], {"Makefile": "JOBS = lint deploy\n$(JOBS):\n\tx $@\n"}),
    ("Run `yarn jest`", package(scripts={"jest": "jest"}), package(devDependencies={"jest": "1"})),
    ("Run `npm test`", SCRIPTS[0], {"package.json": "<<<<<<< HEAD\n{"}),
    ("We use redis for queues", package(dependencies={"redis": "1"}), package(dependencies={"ioredis": "1"})),
    ("It depends on httpx", {"requirements.txt": "httpx"}, {"requirements.txt": None, "setup.py": "f(['httpx'])"}),
    ("Set APP_PORT", {"a.py": "f('APP_PORT')"}, {"a.py": "class S(Base, env_prefix='APP_'): port: int"}),
    ("It needs Node 20", {".nvmrc": "20"}, {".nvmrc": "lts/iron"}),
    ("We run Python 3.11", {".python-version": "3.11"}, {".python-version": None}),
    ("We run Python 3.12", pyproject("requires-python='>=3.9'"), pyproject("requires-python='>=3.10,<4'")),
    ("We use yarn.", LOCKS[0], {"yarn.lock": None}),
    ("It builds dist/app.js", {"dist/app.js": "a"}, {"dist/app.js": None, ".gitignore": "dist/"}),
]


@pytest.mark.parametrize(("text", "before", "after"), SURVIVALS)
def test_a_change_that_may_leave_it_true_raises_no_alarm(code, text, before, after):
    code.commit(before)
    id = code.remember(text)
    code.commit(after)
    assert code.verdict(id) in ("verified", "unmarked")
