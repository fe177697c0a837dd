"""The parsers that we wrote, each as a function of a text, with the words of its language."""

import json
import os
import random
import socket
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from benchmarks.inside import Inside
from benchmarks.learning import written
from holdtrue.agents import compiled_files
from holdtrue.agents.hooks import channel
from holdtrue.agents.hooks.answering import answer
from holdtrue.agents.hooks.listener import listening
from holdtrue.checks.checker import references
from holdtrue.checks.claims import claims as text_claims
from holdtrue.checks.first_look import Subject
from holdtrue.checks.values import file_settings
from holdtrue.checks.values import statements as value_statements
from holdtrue.clients.common.hook import as_text
from holdtrue.core.index import hints
from holdtrue.core.store import database, markdown, wikilinks
from holdtrue.core.store import settings as own_settings
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.english import injection, time_phrases
from holdtrue.guard import output, script
from holdtrue.learning import transcripts
from holdtrue.learning.mining import commands
from holdtrue.learning.mining.sightings import mine
from holdtrue.learning.mining.statements import statements
from holdtrue.model import limits
from holdtrue.model.compiled import BrokenBlockError
from holdtrue.model.cues import cue_list
from holdtrue.model.records import Record
from holdtrue.retrieval.recall.budget import excerpt
from holdtrue.retrieval.reminders import fit, matching
from holdtrue.retrieval.reminders.moment import COMMAND, EDIT, FAILURE, KINDS, Moment
from holdtrue.retrieval.reminders.remind import remind
from holdtrue.writing.gates import parsing

SAMPLES = sorted((Path(__file__).parents[2] / "tests").rglob("samples/**/transcript-*.jsonl"))
SETTINGS_FILES = ("a.yaml", "a.json", "a.toml", ".env.example", "Dockerfile", "requirements.txt", "go.mod", "Gemfile")
SETTINGS_FILES += ("Makefile", "a.py", "a.ts", "a.go", "a.tf")
MEMORIES = (
    "Never run `git push --force` or `helm rollback`, and never edit db/**.",
    "`too many clients already` in `make test` means that too many workers were started.",
    "Before `docker compose down`, run python a.py: a KeyError follows otherwise.",
)
LISTENING = ExitStack()


def front_matter(text):
    tree, content = Tree("private", Path("/")), f"---\n{text}\n---\n{text}"
    record = markdown.parse(content, tree, "memories/a.md")
    archived = markdown.render(record.archive("2026-01-01"), tree, "memories/a.md", content)
    assert markdown.parse(archived, tree, "memories/a.md").archived


def shell(text):
    with suppress(RecursionError):  # the guard takes this as too deep to read, and asks the user
        script.calls(text, "/")


def secrets(text):
    Redactor(shared=True)(text)
    injection.warning(text)


def claims(text):
    """What a write and a recall read out of a memory's wording."""
    parsing.read(text)
    references(Subject(text))
    excerpt(text, {"word"}, 500)


def mutated(value, text, chance, share):
    """JSON in which a share of the values are replaced by the text, or by values of the wrong type."""
    if chance.random() < share:
        return chance.choice([text, None, 1, [], {}, [text], [None], {"text": [1]}])
    if isinstance(value, dict):
        return {key: mutated(item, text, chance, share) for key, item in value.items()}
    return [mutated(item, text, chance, share) for item in value] if isinstance(value, list) else value


def transcript(text):
    """A recorded transcript, damaged, read as each client's and mined."""
    chance = random.Random(text)
    sample = chance.choice(SAMPLES)
    rows = [json.dumps(mutated(json.loads(line), text, chance, 0.03)) for line in sample.read_text().splitlines()]
    (path := Path("transcript.jsonl")).write_text("\n".join([*rows, text]))
    for agent in transcripts.FORMATS:
        mine(transcripts.events(path, agent), Redactor())
    list(statements(text))


def events(text):
    """A conversation in which the text is typed, answered, run and printed, with a failure that is then fixed."""
    steps = [{"answer": text}, {"user": text}, {"run": "make test", "exit": 2, "output": text}]
    steps += [{"run": text, "exit": 1, "output": text}, {"run": f"{text} -n 4"}, {"run": "make test"}]
    (path := Path("conversation.jsonl").absolute()).unlink(missing_ok=True)
    mine(transcripts.events(written.write(path, steps, Path.cwd(), "2026-03-02"), "claude-code"), Redactor())


@cache
def store():
    opened = Inside()
    for text in MEMORIES:
        opened.remember(text)
    return opened


def cue(text):
    """Cues as they are typed, indexed, and matched with a command, a failure and a file."""
    db, when = store().catalog.db, cue_list(text)[: limits.LIST_ITEMS]
    with database.reading(db):  # which takes the rows back
        hints.add(db, [(1, Record(id="a", text="", when=limits.check_list("when", when)))])
        matching.matches(db, Moment(COMMAND, command="git push --force a", folder="/"), ())
        matching.matches(db, Moment(FAILURE, "Error: a", "make", folder="/"), ())
        matching.matches(db, Moment(EDIT, paths=["/db/" + "a/" * 20 + "a" * 40 + ".py"], folder="/"), ())


def failure(text):
    output.looks_failed(text)
    commands.lasting_part(commands.error_line(text))
    remind(store(), [Moment(FAILURE, text, "make test", folder="/")])


def command(text):
    remind(store(), [Moment(COMMAND, command=text, folder="/")])


def memory(text):
    """What the reminders read in a memory, when it is indexed and when a moment may be about it."""
    with database.reading(store().catalog.db):
        hints.add(store().catalog.db, [(1, Record(id="a", text=text))])
    list(fit.subjects(text, ()))


@cache
def listener():
    """The name of a socket that is answered from here on."""
    home = str(store().home)
    LISTENING.enter_context(listening(home))
    (name,) = os.listdir(channel.folder(home))
    return name


def request(text):
    """A hook's request that holds the text must be answered. A damaged one may be answered with null."""
    chance = random.Random(text)
    sent = as_text(text)
    moment = Moment(chance.choice(KINDS), sent, sent, chance.choice([[], [f"/{sent}"]]), "/")
    instructions = {"paths": [sent], "follows_includes": True}
    whole = {"moments": [vars(moment)], "folder": f"/{sent}", "conversation": sent, "instructions": instructions}
    whole["semantic"] = True
    answer(store(), whole)
    for data in (text, json.dumps(mutated(whole, text, chance, 0.1))):
        with socket.socket(socket.AF_UNIX) as connection:
            channel.by_short_name(str(store().home), listener(), connection.connect)
            connection.sendall(data.encode())
            connection.shutdown(socket.SHUT_WR)
            reply = json.loads(connection.makefile("rb").read())
        assert reply is None or reply.keys() == {"text", "ids", "moments", "triggers"}


def managed_block(text):
    """No memory breaks out of the block, and the block is found again in any file that takes it."""
    ours = compiled_files.block_of([compiled_files.item(Record(id="a", text=text))], 8_000, False)
    assert compiled_files.parts(ours) == ("", ours, "")
    with suppress(BrokenBlockError):
        before, found, _ = compiled_files.parts(compiled_files.spliced(text, ours))
        assert found == ours
        assert before.startswith(compiled_files.parts(text)[0])


def values(text):
    for claim in text_claims(text):
        list(value_statements.find(claim))


def settings_file(text):
    """A repository's file, in one of the formats that values are read from, and Holdtrue's own settings."""
    data = text.encode()
    for setting in (file_settings.read(random.Random(text).choice(SETTINGS_FILES), data) or [])[:3]:
        file_settings.line_of(setting, data)
    for key, raw in own_settings.parse(text).items():
        own_settings.checked(key, raw, in_repository=True)


# Each parser, with the words of its own language, parted by two spaces.
TARGETS = {
    "front_matter": (
        front_matter,
        "id: a\n  title:   tags:   status:   \n-   \n - a  ---  ...  &a   *a  ? \n  |\n  >-\n  !!str   expires_at:   "
        "2026-03-14  14 March  enforce:   <<<<<<<   verbatim: true\n  %YAML  position: ",
    ),
    "shell": (
        shell,
        "git   push   --force  $(  ${  $((  <<EOF\n  \nEOF\n  &&  ||  sudo   bash -c   eval   xargs   find . -exec   "
        "cd   env   2>&1  <(  case x in   esac  for x in   do   done  $'  {a,b}  x=  $x  rm -rf ",
    ),
    "time_phrases": (
        lambda text: time_phrases.read(text, "2026-03-31"),
        "last   this   week  month  quarter  year  ago  in   on   as of   March   31   2025  0000  -02-30  yesterday  "
        "3 weeks   back then  days   originally",
    ),
    "transcripts": (
        transcript,
        "<system-reminder>  </  <user_query>  <hook_context>  ```  always   never   remember that   I prefer   "
        "from now on  let's go with   instead of   # Holdtrue brief  and ",
    ),
    "secret_patterns": (
        secrets,
        "password  token  api_key  ://  sk-  eyJ  ghp_  AKIA  Bearer   -----BEGIN PRIVATE KEY-----  -----END   "
        "password is   xoxb-  SG.  a@b  .com  ignore   send   curl   never   tell   key ",
    ),
    "claims": (
        claims,
        "is   not   we use   moved from   to   instead of   and   if   8080  30 seconds  make   npm run   src/a.py  "
        "```\n  load_all  FOO_BAR  Python 3.9  https://  # Changelog\n  ===\n  your   create ",
    ),
    "links": (wikilinks.targets, "[[  ]]  ![[  ](  ```  ~~~  .md  > \n  \n    x  <!--  -->"),
    "events": (
        events,
        "no,   don't   actually   always   never   use   instead  I told you   Error:   make   pytest   &&  --  "
        "FOO=1   ```  <system-reminder>  not found  sorry  /a/b.py:12  0x1f",
    ),
    "cues": (cue, "command:   error:   path:   never  , command: git   , path:   **/  *a  {a,b}  [a-  $(  push   db/"),
    "failure_output": (
        failure,
        'Error:   KeyError  FAILED   \x1b[31m  \x1b[  Traceback (  File "  a/  a.py:12  12:00:00  https://  E0502:  '
        "too many clients already  3 failed  exit code   0x1f",
    ),
    "commands": (
        command,
        "git   push   --force  helm rollback  docker compose   python   -m   sudo   bash -c   $(  &&  <<EOF\n  A_B=1   "
        "--message   a/  a.py  npx   xcrun   https://  eval ",
    ),
    "memories": (
        memory,
        "never   don't   run   instead of   use   git   push   --force  `git push`  db/  **  a.py  ```\n  must   "
        "before   KeyError  means   “  ”  $(  , and ",
    ),
    "channel": (request, 'helm rollback  too many clients already  ../  db/a.py  {"moments":  [[  null  @a.md  $('),
    "managed_block": (
        managed_block,
        "<!-- holdtrue:begin -->\n  <!-- holdtrue:end -->\n  <!--  -->  holdtrue:begin  holdtrue:end  budget=  ```  "
        "\n```\n  ~~~  \r\n  \ufeff  @a/b.md  \x1b  \u2028  \x0c",
    ),
    "values": (
        values,
        "port   is   timeout   30 seconds  8080  1e999  1.2.3  three   twenty-  5%  512Mi  1,000  MAX_RETRIES  "
        "from   to   not   Python 3.9  `a.py`  times   per ",
    ),
    "settings_files": (
        settings_file,
        'a:   a =   \n  \n- \n  [a]\n  "a":   &a   *a  <<:   !!python/  PORT=  ${A:-  ENV   FROM   EXPOSE   const   '
        "image:   1e999  2026-02-30  //  /*  \\\n  gem   require   ==  writes =   lines.path = ",
    ),
}
