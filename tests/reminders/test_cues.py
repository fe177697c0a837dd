"""Cues, commands and folders as people type them."""

import pytest

NOTE = "Ask Ops about the zebra first."


@pytest.mark.parametrize(
    "cue",
    [
        "cmd: kubectl edit",
        "Commands: kubectl edit",
        "command：kubectl edit",
        "command: $ kubectl edit",
        "command: sudo kubectl edit",
        "command: kubectl edit ...",
        "command: kubectl edit.",
        "command: “kubectl edit”",
        "command: kubectl patch or kubectl edit",
        "command: kubectl patch, kubectl edit",
        "running kubectl edit",
    ],
)
def test_a_command_cue(repo, store, run, cue):
    id = store.remember(NOTE, when=cue).id
    assert run("kubectl get pods") == ""
    assert id in run("kubectl -n prod edit deploy/web")


@pytest.mark.parametrize(
    ("cue", "command", "other"),
    [
        ("kubectl edit prod", "kubectl -n prod edit deploy/web", "kubectl -n test edit deploy/web"),
        ("artisan migrate:fresh", "php artisan migrate:fresh --seed", "grep artisan migrate:fresh"),
        ("gradlew flywayClean", "./gradlew :db:flywayClean", "./gradlew :db:flywayInfo"),
        ("kafka-topics --delete", "kafka-topics.sh --delete --topic a", "kafka-topics.sh --list"),
        ("systemctl restart", "ssh web1 'sudo systemctl restart nginx'", "git commit -m 'systemctl restart'"),
        ("bun run test", "bun run --filter api test", "bun run test:env"),
        ("git stash", "git stash -u", "git commit -m stash"),
    ],
)
def test_a_command_cue_that_was_written_from_memory(repo, store, run, cue, command, other):
    id = store.remember(NOTE, when=[f"command: {cue}"]).id
    assert run(other) == ""
    assert id in run(command)


def test_a_phrase_that_only_mentions_a_folder_is_no_path_cue(repo, store, edit):
    store.remember(NOTE, when=["listing the files under db/ with a glob"])
    assert edit("db/1.sql") == ""


@pytest.mark.parametrize("cue", ["file: db/*.sql", "paths: web/**, db/**", "folder: db", "path: db\\**", "db/**"])
def test_a_path_cue(repo, store, edit, cue):
    id = store.remember(NOTE, when=cue).id
    assert edit("src/db.py") == ""
    assert id in edit("db/1.sql")


@pytest.mark.parametrize(
    ("cue", "output", "other"),
    [
        ("errors: too many clients", "FATAL: too many clients", "too many arguments"),
        ("failure: too many client", "FATAL: too many clients", "too many arguments"),
        ("error: ECONNRESET|socket hang up", "Error: socket hang up", "no such socket"),
        ("error: must be string|null", "name must be string|null", "null is no object"),
        ("error: tsc: command not found", "zsh: command not found: tsc", "zsh: command not found: pnpm"),
        ("error: exit code 42", "the job ended with exit code 42", "boom"),
        ("error: 连接被拒绝", "错误：数据库连接被拒绝了", "错误：文件不存在"),
        ("error: OOMKilled", "\0\x1b]0;title\x07\x1b(BOOMKilled\x1b[m", "Evicted"),
    ],
)
def test_an_error_cue(repo, store, fail, cue, output, other):
    id = store.remember(NOTE, when=[cue]).id
    assert fail(other) == ""
    assert id in fail(output)


@pytest.mark.parametrize(
    ("memory", "path", "other"),
    [
        ("Don't touch the vendor directory; it is synced", "vendor/x/a.go", "src/vendor.go"),
        ("Anything in the `dist` folder is overwritten by the build", "dist/a.js", "src/a.js"),
        ("Never edit the CHANGELOG by hand", "CHANGELOG.md", "README.md"),
    ],
)
def test_a_place_that_is_named_without_a_slash_or_an_ending(repo, store, edit, memory, path, other):
    id = store.remember(memory).id
    assert edit(other) == ""
    assert id in edit(path)


@pytest.mark.parametrize(
    ("memory", "command", "other"),
    [
        ("`docker compose down -v` wipes the seeded database", "docker compose down -v", "docker compose up -d"),
        ("Before `systemctl restart worker`, check the jobs", "systemctl restart worker", "systemctl restart nginx"),
    ],
)
def test_a_quoted_command_does_not_remind_at_its_sibling(repo, store, run, memory, command, other):
    id = store.remember(memory).id
    assert run(other) == ""
    assert id in run(command)


def test_gemini_is_told_again_once_its_transcript_shows_a_compaction(repo, store, say, samples, tmp_path):
    id = store.remember("Never deploy payments on Fridays").id
    rows = (samples / "gemini-cli" / "transcript-interactive.jsonl").read_text().splitlines(keepends=True)
    transcript = tmp_path / "chat.jsonl"

    def is_told():
        return id in say("Deploy payments on Friday", "gemini", transcript_path=str(transcript))

    transcript.write_text("".join(row for row in rows if "removeIds" not in row))
    assert [is_told(), is_told()] == [True, False]
    transcript.write_text("".join(rows))
    assert [is_told(), is_told()] == [True, False]
