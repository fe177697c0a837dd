"""Killing an operation just before each thing that it does to a file or a database, one step after another.

After each kill the store must be valid, and running the operation again must end as an undisturbed run does.
"""

import itertools
import os
import signal
import sqlite3
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from benchmarks.inside import Inside
from benchmarks.learning import written
from holdtrue import Holdtrue, HoldtrueError

CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.chmod", "os.utime")  # as the interpreter's audit events
RULES = ("From now on always use uv.", "Never push to main.", "Always write docstrings in the imperative.")
OWN_WORDS = "# Notes for agents\n\nAsk before deleting a branch.\n"


def git(*arguments):
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.test")
    subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)


def enter(folder):
    """Go on as a new user, in a new repository."""
    (folder / "project").mkdir(parents=True)
    os.environ.update(HOME=str(folder), HOLDTRUE_HOME=str(folder / "home"))
    os.chdir(folder / "project")
    git("init", "-b", "main")
    git("commit", "--allow-empty", "-m", "Start")


def use(function):
    with Inside() as store:
        return function(store)


def die_at(step):
    steps = itertools.count()

    def count_if(is_a_step):
        if is_a_step and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched(*arguments, connect=sqlite3.connect, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(
            lambda sql: count_if(sql.startswith(("BEGIN IMMEDIATE", "COMMIT", "DELETE FROM intents")))
        )
        return db

    sqlite3.connect = watched
    sys.addaudithook(lambda event, given: count_if(event in CHANGES or (event == "open" and given[2] & os.O_WRONLY)))


def is_killed(step, act):
    """Run `act` in a child that dies before this step, and say whether it had so many."""
    if not (child := os.fork()):
        try:
            die_at(step)
            use(act)
        except BaseException:  # noqa: BLE001 (the child must never go on with the trial)
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def at_each_step(home, prepare, act, state):
    """Each of the parts that `state` gives must be as it was before, or as it is after."""
    runs = []
    for step in itertools.count():
        enter(home / str(step))
        use(prepare)
        before = use(state)
        if not is_killed(step, act):
            break
        between = use(state)
        assert (report := use(Holdtrue.validate)).valid, (step, report)
        use(act)
        runs.append((between, use(state)))
    after = use(state)
    assert before != after
    for step, (between, again) in enumerate(runs):
        assert all(part in ends for part, *ends in zip(between, before, after, strict=True)), (step, between)
        assert again == after, (step, again, after)
    return f"killed at each of {len(runs)} steps"


def memories(store):
    return sorted(
        (entry.record.text, entry.record.archived) for entry in store.catalog.all(store.refresh().with_retired())
    )


def talk(name, *steps):
    written.write(Path.home() / ".claude/projects/project" / f"{name}.jsonl", steps, Path.cwd(), "2026-03-02")


def killed_learn(home):
    def prepare(store):
        for number, rule in enumerate(RULES):
            talk(str(number), {"user": rule}, {"answer": "Understood."})

    def state(store):
        kept = [
            [item.text for item in store.recall(rule, mode="conversations").conversations if rule in item.text]
            for rule in RULES
        ]
        return sorted(item.text for item in store.inbox().items), *kept

    return at_each_step(home, prepare, lambda store: store.learn(keep=True), state)


def changed_vault(store):
    """Notes that were imported once, of which one has since been changed, one deleted and one added."""
    (vault := Path.home() / "vault").mkdir()
    for name, text in (("Mascot", "A heron, as in [[Anthem]]."), ("Anthem", "A polka."), ("Colour", "Teal.")):
        (vault / f"{name}.md").write_text(text)
    store.import_path(vault)
    (vault / "Anthem.md").write_text("A waltz.")
    (vault / "Colour.md").unlink()
    (vault / "Motto.md").write_text("Measure twice.")


def import_vault(store):
    store.import_path(Path.home() / "vault")


def killed_import(home):
    def state(store):
        """What the source no longer has is archived in a transaction of its own."""
        found = memories(store)
        return [each for each in found if "Teal" in each[0]], [each for each in found if "Teal" not in each[0]]

    return at_each_step(home, changed_vault, import_vault, state)


def killed_undo(home):
    def prepare(store):
        changed_vault(store)
        import_vault(store)

    def undo(store):
        with suppress(HoldtrueError):  # that there is nothing left to undo
            store.undo_import()

    return at_each_step(home, prepare, undo, lambda store: [memories(store)])


def killed_compile(home):
    def prepare(store):
        store.init()
        Path("AGENTS.md").write_text(OWN_WORDS)
        store.remember("Money is kept in whole cents.", type="decision")
        store.remember("Tag the commit, then run the pipeline.", title="Release", type="procedure")

    def state(store):
        """The instruction file, and the skills. Anything else in the checkout is litter, which the next run clears."""
        return Path("AGENTS.md").read_text(), [str(path) for path in Path().glob(".agents/skills/*/SKILL.md")]

    def compile(store):
        store.compile(skills=True)
        assert not list(Path().rglob("*.tmp"))

    return at_each_step(home, prepare, compile, state)


def killed_handoff(home):
    def prepare(store):
        store.handoff("An earlier note.")
        talk("last", {"user": "Add VAT"}, {"run": "make test", "exit": 2, "output": "KeyError"}, {"answer": "No rate."})

    return at_each_step(home, prepare, Holdtrue.handoff, lambda store: [store.handoff(show=True).text])


def killed_trust(home):
    def prepare(store):
        with Inside(Path.home() / "teammate") as teammate:
            teammate.init()
            teammate.remember("Money is kept in whole cents.")
            teammate.remember("Deploys go through CI.", enforce="deny command: make deploy")
        git("add", "--all")
        git("commit", "-m", "Add memories")

    def state(store):
        """The memories and the rule come into force together."""
        return [(memories(store), store.check_rules("make deploy").verdict)]

    return at_each_step(home, prepare, lambda store: store.trust("main"), state)


TRIALS = (killed_learn, killed_import, killed_undo, killed_compile, killed_handoff, killed_trust)
