"""What `learn` makes of a conversation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.clients.common.events import Ran, Replied, Typed
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning.mining.sightings import mine

EDIT = {"edit": "app.py"}
DOWN = "psycopg.OperationalError: connection refused"
FAILS, PASSES = ("make test", 2, DOWN), ("make test", 0, "ok")


def texts(store):
    return [proposal.text for proposal in store.learn().proposals]


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ([("docker ps",), ("docker compose up -d db",), ("make lint",), PASSES], "run `docker compose up -d db`."),
        ([("rm -rf .cache",), ("make seed",), PASSES], "run `rm -rf .cache`, then run `make seed`."),
        ([("PGPORT=5433 make test",)], "run it as `PGPORT=5433 make test`."),
        ([("source .env && make test 2>&1 | tail -5",)], "run it as `source .env && make test`."),
        ([("nix develop -c make test",)], "run it as `nix develop -c make test`."),
        ([("make clean",), FAILS, ("make db",), PASSES], "run `make db`."),
        ([("make db",), FAILS, ("sleep 5",), PASSES], "run `make db`."),
        ([("make up", 1, "no rule"), {"answer": "Stuck."}, "try the db one", ("make db",), PASSES], "run `make db`."),
        ([("make db",), ("make test", 1, "AssertionError: 1 != 2"), EDIT, PASSES], "run `make db`."),
    ],
)
def test_a_fix_is_what_was_done_between_a_failure_and_a_pass(store, talk, steps, advice):
    talk("one", "Run the tests", FAILS, *steps)
    (fix,) = store.learn().proposals
    assert fix.text == f'If `make test` fails with "{DOWN}", {advice}'
    assert (fix.type, fix.when) == ("procedure", (f"error: {DOWN}",))


@pytest.mark.parametrize(
    "steps",
    [
        [PASSES],
        [("cat Makefile",), ("git status",), ("sleep 3",), PASSES],
        [EDIT, ("make seed",), PASSES],
        [("sed -i s/a/b/ app.py",), PASSES],
        [("git stash",), PASSES],
        [("make db",)],
        [("make db",), ("make test | tail", 0, DOWN)],
        [("make test --skip-db",)],
        [("make db",), ("make lint",)],
        [("uv add psycopg",), PASSES],
        [("make db",), ("make test --version",)],
        [("make db",), ("make test | tail -1", 0, "1 failed, 3 passed")],
        [("make db",), ("make test | tail -1", 0, "leaving directory")],
    ],
)
def test_chance_edits_and_dodges_are_no_fixes(store, talk, steps):
    talk("one", "Run the tests", FAILS, *steps)
    assert texts(store) == []


@pytest.mark.parametrize(
    ("failing", "error", "then", "advice"),
    [
        ("cargo test", DOWN, ["make db", "cargo test -- --nocapture"], "run `make db`."),
        ("pytest tests/test_cart.py", DOWN, ["make db", "pytest tests"], "run `make db`."),
        ("pytest", f"tests/test_cart.py: {DOWN}", ["make db", "pytest tests/test_cart.py"], "run `make db`."),
        ("cargo check", "error: no field `vat`", ["make proto", "cargo build", "cargo check"], "run `make proto`."),
        ("gradle test", "error: duplicate class", ["gradle clean test"], "run it as `gradle clean test`."),
        ("npm test", "ERR_WORKSPACE: use pnpm here", ["pnpm test"], "run it as `pnpm test`."),
        ("npm test", "ENOENT: no package.json", ["cd web && npm test"], "run it as `cd web && npm test`."),
        ("pytest", DOWN, ["make db", "pytest tests/test_cart.py"], "run `make db`."),
        ("python manage.py test", DOWN, ["make db", "python manage.py test cart"], "run `make db`."),
        ("npm test", DOWN, ["npm run test:setup", "npm run test"], "run `npm run test:setup`."),
        ("phpstan", "Error: corrupt cache", ["php -i", "phpstan clear-cache", "phpstan"], "run `phpstan clear-cache`."),
        ("pytest", DOWN, ["pytest tests/test_cart.py"], None),
        ("npm run build", DOWN, ["make db", "npm run start"], None),
        ("pytest", f"tests/test_cart.py: {DOWN}", ["make db", "pytest tests/test_other.py"], None),
        ("npm test", "AssertionError: 1 != 2", ["cd web && npm test"], None),
        ("npm test", "AssertionError: 1 != 2", ["cargo test"], None),
        ("pnmp test", "pnmp: command not found", ["pnpm test"], None),
    ],
)
def test_a_retry_need_not_be_spelt_the_same(store, talk, failing, error, then, advice):
    talk("one", "Run the tests", (failing, 1, error), *((command,) for command in then))
    assert [text.rpartition('", ')[2] for text in texts(store)] == ([advice] if advice else [])


def test_a_fix_seen_twice_has_the_words_that_its_errors_share(store, talk):
    for name in ("Order", "Refund"):
        error = f"src/{name}.ts(3,1): error TS2339: Property '{name}' does not exist on type 'Client'."
        talk(name, "Check", ("tsc", 2, f"> tsc\n{error}\nFound 1 error."), ("make client",), ("tsc",))
    (fix,) = store.learn().proposals
    assert (fix.seen, fix.when) == (2, ("error: does not exist on type 'Client'",))


@pytest.mark.parametrize(
    ("turn", "found"),
    [
        ("fix the login link btw we never use moment here", ["We never use moment here."]),
        ("alwyas run `nevr` before you push", ["alwyas run `nevr` before you push."]),
        ("From now on keep uploads under 1024**3 bytes", ["From now on keep uploads under 1024**3 bytes."]),
        ("Always put dates in <date-time></date-time> tags", ["Always put dates in <date-time></date-time> tags."]),
        ("Remember that pnpm is what  `a  b` needs", ["pnpm is what  `a  b` needs."]),
        ("Agreed, but lets do this when we are finished", []),
        ("Build a CSV importer. Always validate the CSV header.", []),
        ("For this task, a few limits. Parcels are weighed in grams, the carrier only accepts whole numbers.", []),
        ("fyi the CI is down, nothing is getting through", []),
    ],
)
def test_a_lasting_remark_is_found_inside_untidy_typing(store, talk, turn, found):
    talk("one", turn)
    assert texts(store) == found


@pytest.mark.parametrize(
    "reply", ["try again", "still failing", "no, the other file", "run the tests again", "dont push yet", "commit it"]
)
def test_what_is_said_in_every_conversation_is_not_proposed(store, talk, reply):
    for name in "abcd":
        talk(name, "Fix the cart", EDIT, reply)
    assert texts(store) == []


@pytest.mark.parametrize(
    "rules",
    [
        ("Never edit a merged migration.", "Always give a migration a rollback step."),
        ("Never commit secrets.", "Never commit lockfiles."),
        ("Always run the billing checks before a release.", "Always run the search checks before a release."),
        ("Remember that staging listens on port 8443.", "Remember that staging listens on port 9443."),
    ],
)
def test_two_rules_on_one_subject_stay_two(store, talk, rules):
    for name, rule in zip("ab", rules, strict=True):
        talk(name, "Fix the cart", EDIT, rule)
    assert len(texts(store)) == 2


@pytest.mark.parametrize("ours", ["reminder", "handoff"])
def test_what_holdtrue_added_is_not_the_users_word(store, talk, ours):
    added = f"# Holdtrue {ours}\nNever deploy on Fridays.\nEnd of the Holdtrue {ours}."
    for name in "ab":
        talk(name, "Hello", EDIT, f"{added}\n\nAlways squash before merging.")
    assert texts(store) == ["Always squash before merging."]


def phrases(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map(" ".join)


SAID = phrases(*'.,?"`\n', "no", "again", "I told you", "use", "pnpm", "always", "you used", "ok", "é", "remember")
COMMANDS = phrases(*"|;'\"`(>\0", "make", "test", "db", "&&", "A=1", "sudo", "-x", "git", "export", "$(")
EVENTS = st.builds(Typed, SAID) | st.builds(Replied, SAID) | st.builds(Ran, COMMANDS, st.integers(0, 1), SAID)


@given(st.lists(EVENTS, min_size=20, max_size=60))
def test_any_conversation_gives_tidy_findings(events):
    for finding in mine(events, Redactor()):
        assert finding.text == finding.text.strip() != ""
        assert "\n" not in finding.text
