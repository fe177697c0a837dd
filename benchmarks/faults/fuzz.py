"""Fuzzing the parsers that we wrote. Each may refuse its input, but never crash or be slow."""

import json
import random
import signal
import time
from contextlib import suppress
from pathlib import Path

from holdtrue.checks.checker import references
from holdtrue.checks.subject import Subject
from holdtrue.guard import script
from holdtrue.learning import transcripts
from holdtrue.learning.statements import statements
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.limits import TEXT_BYTES
from holdtrue.recall import period
from holdtrue.recall.excerpt import excerpt
from holdtrue.store import markdown, wikilinks
from holdtrue.store.secrets import Redactor
from holdtrue.store.trees import Tree
from holdtrue.writing.gates import injection
from holdtrue.writing.gates.claims import reading

SLOW_SECONDS = 5
COMMON = [*" \n\t\r\0\\\"'`.,:;=-_/@#$%^&*()[]{}<>|!?é字🚀", "a", "A", "1", "9999", "word "]
SAMPLES = Path(__file__).parents[2] / "tests"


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
    reading.read(text)
    references(Subject(text))
    excerpt(text, {"word"}, 500)


def transcript(text):
    """A recorded transcript in which some values are replaced by the text, or by values of the wrong type."""
    chance = random.Random(text)

    def mutated(value):
        if chance.random() < 0.03:
            return chance.choice([text, None, 1, [], {}, [text], [None], {"text": [1]}])
        if isinstance(value, dict):
            return {key: mutated(item) for key, item in value.items()}
        return [mutated(item) for item in value] if isinstance(value, list) else value

    sample = chance.choice(sorted(SAMPLES.rglob("transcript-*.jsonl")))
    rows = [json.dumps(mutated(json.loads(line))) for line in sample.read_text().splitlines()]
    (path := Path("transcript.jsonl")).write_text("\n".join([*rows, text]))
    for agent in transcripts.FORMATS:
        list(transcripts.events(path, agent))
    list(statements(text))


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
        lambda text: period.read(text, "2026-03-31"),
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
}


def run(name, seconds):
    parser, words = TARGETS[name]
    pieces = COMMON + words.split("  ") * 3
    chance, count, slowest = random.Random(name), 0, 0.0
    signal.signal(signal.SIGALRM, _too_slow)
    end = time.monotonic() + seconds
    while (started := time.monotonic()) < end:
        text = _text(chance, pieces)
        signal.alarm(SLOW_SECONDS)
        try:
            with suppress(UnreadableError, HoldtrueError):
                parser(text)
        except Exception as error:
            error.add_note(f"on {len(text)} characters: {text[:300]!r}")
            raise
        count, slowest = count + 1, max(slowest, time.monotonic() - started)
    signal.alarm(0)
    return f"{count:,} inputs in {seconds:g} s; the slowest took {slowest * 1000:.0f} ms"


def _text(chance, pieces):
    """Mostly short. Now and then a motif repeated up to the size limit, which is what makes a pattern slow."""
    start, motif, end = ("".join(chance.choices(pieces, k=chance.randint(0, most))) for most in (12, 4, 6))
    repeats = TEXT_BYTES // max(len(motif.encode()), 1) - 100 if chance.random() < 0.02 else chance.randint(1, 3)
    return start + motif * repeats + end


def _too_slow(*_):
    raise AssertionError(f"took over {SLOW_SECONDS} seconds")
