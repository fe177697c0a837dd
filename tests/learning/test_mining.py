"""What `learn` makes of a conversation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.learning import quality, written
from holdtrue.learning.mining.conversation import mine
from holdtrue.learning.transcripts.events import Answer, Ran, Typed
from holdtrue.store.secrets import Redactor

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


def test_a_correction_is_proposed_once_it_is_repeated_in_another_conversation(store, talk):
    talk("one", "Add a totals row", EDIT, "no floats, use Decimal", EDIT, "make it bold, not italic")
    assert texts(store) == []
    talk("two", "Add shipping costs", EDIT, "you used a float. Decimal please", day="2026-03-09")
    (proposal,) = store.learn().proposals
    assert (proposal.kind, proposal.seen, proposal.text) == ("correction", 2, "No floats, use Decimal.")
    assert [(each.conversation, each.date) for each in proposal.evidence] == [
        ("one", "2026-03-02"),
        ("two", "2026-03-09"),
    ]


def test_corrections_with_no_word_in_common_meet_in_the_agents_replies(store, talk):
    owned_up = {"answer": "You're right, I reverted the unrelated formatting."}
    talk("one", "Add a totals row", EDIT, "that diff is enormous", EDIT, owned_up)
    talk("two", "Add shipping costs", EDIT, "leave my whitespace alone", EDIT, owned_up)
    assert [(each.kind, each.seen) for each in store.learn().proposals] == [("correction", 2)]


def test_corrections_meet_if_the_agent_answered_each_in_the_words_of_the_other(store, talk):
    talk("one", "Add a totals row", EDIT, "no, thats for gettext", {"answer": "The label is in the catalogue."})
    talk("two", "Add shipping costs", EDIT, "not there, the catalogue", {"answer": "It comes from gettext."})
    assert [(each.kind, each.seen) for each in store.learn().proposals] == [("correction", 2)]


def test_a_plain_fact_is_told_from_the_request_around_it_and_ranks_after_a_stated_rule(store, talk):
    fact = "parcels are weighed in grams, the carrier only accepts whole numbers"
    talk("one", f"the label preview is blank on my screen. {fact}. make the barcode a bit bigger")
    talk("two", "Never push to main.")
    assert texts(store) == ["Never push to main.", f"{fact.capitalize()}."]


def test_a_correction_meets_its_repeat_through_a_typing_error(store, talk):
    talk("one", "Add a totals row", EDIT, "no semicolons")
    talk("two", "Add shipping costs", EDIT, "semciolons agian")
    assert [each.seen for each in store.learn().proposals] == [2]


@pytest.mark.parametrize(
    ("turn", "found"),
    [
        ("fix the login link btw we never use moment here", ["We never use moment here."]),
        ("alwyas run `nevr` before you push", ["Always run `nevr` before you push."]),
        (
            "Add a nightly job. Secrets come from Vault, never from files.",
            ["Secrets come from Vault, never from files."],
        ),
        ("Build the signup form. Patient names must stay out of logs.", ["Patient names must stay out of logs."]),
        ("Build a CSV importer. Always validate the CSV header.", []),
        ("For this task, a few limits. Parcels are weighed in grams, the carrier only accepts whole numbers.", []),
        ("fyi the CI is down, nothing is getting through", []),
    ],
)
def test_a_lasting_remark_is_found_inside_untidy_typing(store, talk, turn, found):
    talk("one", turn)
    assert texts(store) == found


def test_the_user_may_say_that_it_is_a_repeat(store, talk):
    talk("one", "Add a totals row", EDIT, "Decimal for prices, I told you this before")
    assert texts(store) == ["Decimal for prices."]


@pytest.mark.parametrize(
    "reply", ["try again", "still failing", "no, the other file", "run the tests again", "dont push yet", "commit it"]
)
def test_what_is_said_in_every_conversation_is_no_correction(store, talk, reply):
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


@pytest.mark.parametrize("name", quality.DEVELOPMENT)
def test_the_development_conversations_stay_well_learned(name, tmp_path):
    scripts, labels = quality.scripts_of(name), quality.lines(quality.DATA / f"{name}.labels.jsonl")
    paths = [written.write(tmp_path / f"{script['id']}.jsonl", script["steps"]) for script in scripts]
    items = quality.items_of(quality.proposed(paths, tmp_path), labels)
    found, planted = quality.share_found(items, labels, "fix", "correction")
    assert sum(map(bool, items[:20])) >= 0.8 * len(items[:20])
    assert found >= 0.75 * planted


def phrases(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map(" ".join)


SAID = phrases(*'.,?"`\n', "no", "again", "I told you", "use", "pnpm", "always", "you used", "ok", "é", "remember")
COMMANDS = phrases(*"|;'\"`(>\0", "make", "test", "db", "&&", "A=1", "sudo", "-x", "git", "export", "$(")
EVENTS = st.builds(Typed, SAID) | st.builds(Answer, SAID) | st.builds(Ran, COMMANDS, st.integers(0, 1), SAID)


@given(st.lists(EVENTS, min_size=20, max_size=60))
def test_any_conversation_gives_tidy_findings(events):
    for finding in mine(events, Redactor()).findings:
        assert finding.text == finding.text.strip() != ""
        assert "\n" not in finding.text
