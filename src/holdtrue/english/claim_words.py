"""The English that the write gates know: small words, a few verbs, and kinds of value."""

from holdtrue.model.result import Frozen


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _grouped(groups: dict[str, str]) -> dict[str, str]:
    """Each listed word with the name of its group."""
    return {word: name for name, listed in groups.items() for word in listed.split()}


DETERMINERS = _set("the our my their his her its your a an each every all any")
COPULAS = _set("is are am be been being was were : =")
NEGATORS = _set("not never no")
AUXILIARIES = COPULAS | NEGATORS | _set("must should shall can may will do does did now always has have")
AUXILIARIES_OF_A_HABIT = _set("are always")  # "logs are moved to S3" is a routine, and no change
SPEAKERS = _set("i we you")
BEFORE_AN_ORDER = _set("always never no not do please")
# Words that change nothing about what is claimed.
FILLERS = _set("always now currently actually really just still already here please usually longer of that and , ( )")
# A preposition gives the words after it a role. Near-synonyms share one.
ROLES = _grouped(
    {
        "in": "in on at into inside under onto within",
        "with": "with using via through",
        "for": "for per about during across as",
        "from": "from off",
        "when": "when whenever if unless while where",
        "instead": "instead over",
        **{word: word for word in ("by", "to", "before", "after", "above", "below", "without")},
    }
)
SMALL = DETERMINERS | AUXILIARIES | SPEAKERS | FILLERS | frozenset(ROLES)
# These roles say when a claim applies. Claims that differ in them are about different circumstances.
CIRCUMSTANCES = _set("for when before after without")
# Swapping these turns a claim into another one, although its words stay the same.
OPPOSED_ROLES = tuple(map(_set, ("from to", "before after", "with without", "above below")))
# Naming one of these is naming a circumstance, whatever the preposition.
SETTINGS = _set("production staging development local locally ci qa sandbox preview weekend weekday")
# From one of these to the end of its clause, words are ruled out: "no fixtures", "rather than Click".
DENIALS = NEGATORS | _set(
    """nor neither nothing none cannot avoid without instead rather against off dropped removed rejected banned
    forbidden disabled"""
)
CLAUSE_ENDS = _set(", ; : but so because since")
MAIN_CLAUSE_ENDS = CLAUSE_ENDS | {"instead", "rather"}
# Titles that differ only in these name one thing at two times, not two things.
AGES = _set("old new current updated latest the our my")
IN_ANY_RULE = "only should avoid prefer ask"

# Verbs that add nothing to their subject and value: "we use Kafka as the queue", "staging listens on 8443".
LIGHT = "use choose chose happen run listen live go store keep host set"
# Verbs that give a subject a new value, and may name the old one.
CHANGES = "move switch migrate change upgrade downgrade bump raise lower increase decrease reduce shorten extend rename"
SOLE = "own lead maintain approve manage"  # one party at a time does these to a thing
# These hold of many values at once: what reads from Postgres may read from Redis too.
MANY = """support accept include read talk depend connect integrate import export expose emit provide offer publish
    translate cover know speak see check work review watch monitor handle mirror sync receive consume produce serve hold
    show add fix test allow validate notify skip like try appear fail crash load fetch available"""
# Knowing these helps to tell where a subject ends.
OTHER_VERBS = """prefer require build send take last expire retry refresh reset return respond sign merge squash rebase
    commit push install format lint log ship release deploy start end meet indent target call write sample cap"""
ADJECTIVE_ENDINGS = ("ed", "ing", "able", "ible", "ive", "al", "ous", "ful", "less", "ic", "ent", "ly")

# What follows these explains a claim, and is not part of it.
ASIDE = r",? (?:because|so that|due to)\b|, (?:so|since|which|as)\b| [-–—]+ | \(|—"
TELLS_OF_A_CHANGE = (
    r"(?i)(?<![\w.`])(?:now(?!\()|no longer|any ?more|(?<!\ba )moved|switched(?! o(?:n|ff)\b)|upgraded|migrated"
    r"|replaced|dropped|again|back on|ha(?:s|ve) been)\b"
)
ADDS = r"(?i)\b(?:also|too|as well)\b"
PERMITS = r"(?i)\b(?:can|may|fine|safe|allowed|permitted|ok|okay|directly|any)\b"

# Wordings that only dress a claim, and their plain forms. They apply in order.
PLAINER = (
    (r"\b(?:can't|cannot|won't)", "can not"),
    (r"n't\b", " not"),
    (r"'(?:s|ll|d|ve)\b", ""),
    (r"\b(?:from now on|going forward|any ?more|by default|as of \w+|decided to|(?:need|have) to)\b,?", ""),
    (r"\b(?:in|for) this (?:repo|project)\b,?|^this (?:repo|project)\b(?= \w+ \w+ is\b)", ""),
    (r"^this (?:repo|project) uses\b", "we use"),
    (r"^(?:the )?user\b(?= \w+s\b)|^let's\b", "we"),
    (r"^it is (not )?(?:fine|ok|okay) to\b", r"we \1"),
    (r"\b(?:stopped|stop) using\b", "moved from"),
    (r"^avoid\b", "not use"),
    (r"\bdislike(s?)\b", r"not like\1"),
    (r"\b(is|are) (?:now )?on(?= for\b| in\b|\s*$)", r"\1 enabled"),
    (r"\b(is|are) (?:now )?off(?= for\b| in\b|\s*$)", r"\1 disabled"),
    (r"\bis on[ -]call\b", "is the on-call"),
    (r"\bgets? (?=\w+ed\b|reset\b)", "is "),
    (r"\bdropped support for\b", "not support"),
    (r"^we (?:have )?dropped\b", "we moved from"),
    (r"\breplaced (.{1,60}?) (?:with|by)\b", r"moved from \1 to"),
    (r"\b(is|are) (?:now )?(?:called|named)\b(?! by\b)", r"\1"),
    (r",? (?:and |but )?(?:rather|better) than\b|(?:,| and| but) (?:not|never)\b", " instead of"),
    (r"(?: >|\b(?:more|greater|longer) than) ?(?=\d)", " above "),
    (r"(?: <|\b(?:less|fewer|shorter) than) ?(?=\d)", " below "),
    (r"(?<=\w)[是为為は] ?(\d[\d.:]*)(?:です)?。?$", r" is \1"),  # the copula in Chinese and Japanese
)

# Spellings of one word.
SYNONYMS = _grouped(
    {
        "production": "production prod",
        "development": "development dev",
        "staging": "staging",
        "database": "db dbs",
        "configuration": "config configs",
        "documentation": "docs doc",
        "repository": "repo repos",
        "application": "app apps",
        "environment": "env",
        "directory": "dir folder folders",
        "maximum": "max",
        "minimum": "min",
        "authentication": "auth",
        "dependency": "deps",
        "colour": "color colors",
        "favourite": "favorite",
        "licence": "license licensed",
        "postgres": "postgresql pg",
        "kubernetes": "k8s",
        "javascript": "js",
        "typescript": "ts",
        "node": "nodejs node.js",
        "pull-request": "pr prs",
        "short": "concise brief terse",
        "long": "verbose lengthy detailed",
        "answer": "reply replies response responses",
        "deploy": "deployment deployments",
        "indent": "indentation",
        "prefer": "favour favor want wants",
        "require": "need needs",
        "start": "begin begins",
        "keep": "kept",
        "send": "sent",
        "write": "written rewritten",
        "build": "built",
        "go": "goes",
        "own": "owner",
    }
)

# Nouns that name a property, which has one value: "the default branch", "port 8080".
PROPERTIES = _set(
    """port version branch name colour color format language locale timezone zone region mode level size limit
    timeout ttl editor shell theme font provider vendor host hostname url path prefix licence license database
    engine framework runtime manager runner formatter linter backend broker strategy style type owner lead contact
    maintainer default day time date count length width threshold target model image channel ids id encoding"""
)


class ValueKind(Frozen):
    """Two values of one kind compete for a slot, and two of different kinds never do."""

    nouns: str  # what such a thing is called
    members: str  # a hyphen may also be written as a space
    exclusive: bool = True  # one is in use at a time, so "we use A" and "we use B" disagree


KINDS = (
    ValueKind("package manager", "npm pnpm yarn bun"),
    ValueKind("package dependency manager", "pip poetry uv pipenv pdm conda"),
    ValueKind("database", "postgres mysql mariadb sqlite oracle sql-server cockroachdb"),
    ValueKind("database", "mongodb dynamodb cassandra couchdb firestore duckdb clickhouse snowflake bigquery", False),
    ValueKind("cache", "redis memcached valkey"),
    ValueKind("message queue broker", "kafka rabbitmq sqs nats pulsar activemq"),
    ValueKind("test runner framework", "jest vitest mocha jasmine"),
    ValueKind("test runner framework", "pytest unittest nose"),
    ValueKind("browser test framework", "playwright cypress selenium puppeteer"),
    ValueKind("ci system provider", "github-actions gitlab-ci jenkins circleci buildkite travis teamcity"),
    ValueKind("cloud provider", "aws gcp google-cloud azure hetzner digitalocean heroku fly.io vercel netlify"),
    ValueKind("code host", "github gitlab bitbucket gitea"),
    ValueKind("bundler build tool", "webpack vite esbuild rollup parcel"),
    ValueKind("build tool system", "maven gradle bazel cmake meson"),
    ValueKind("frontend framework", "react vue angular svelte solidjs"),
    ValueKind("web framework", "django flask fastapi rails express"),
    ValueKind("web server proxy", "nginx apache caddy haproxy traefik envoy"),
    ValueKind("linter formatter", "ruff black flake8 pylint yapf", False),
    ValueKind("linter formatter", "eslint prettier biome", False),
    ValueKind("type checker", "mypy pyright"),
    ValueKind("editor", "vim neovim emacs vscode vs-code zed helix intellij"),
    ValueKind("shell", "bash zsh fish powershell"),
    ValueKind("issue tracker", "jira linear trello asana youtrack"),
    ValueKind("infrastructure tool", "terraform pulumi cloudformation opentofu"),
    ValueKind(
        "language", "python javascript typescript rust golang java kotlin ruby php swift c++ c# elixir scala", False
    ),
    ValueKind("language", "english german french spanish portuguese italian dutch japanese chinese", False),
    ValueKind("operating system", "linux macos windows ubuntu debian alpine fedora", False),
    ValueKind("format", "json yaml toml xml csv ini protobuf plain-text markdown html pdf parquet", False),
    ValueKind("protocol api", "rest graphql grpc soap", False),
    ValueKind("colour", "red green blue yellow orange purple pink white grey gray teal", False),
    ValueKind("time zone timezone", "utc gmt cet est pst local-time"),
    ValueKind("naming case", "snake_case snake-case camelcase camel-case pascalcase kebab-case"),
    ValueKind("default branch", "main master trunk develop", False),
    ValueKind("id type", "integer uuid ulid string", False),
)

# Words that exclude each other. So do a word and the same with a prefix from DENYING_PREFIXES.
OPPOSITES = """
    tab/space single/double dark/light short/long public/private true/false yes/no automatically/manually
    automatic/manual squash/rebase formal/casual fast/slow open/closed ascending/descending uppercase/lowercase
    strict/lenient mutable/frozen stateful/stateless lazy/eager lazily/eagerly sync/async absolute/relative
    read-only/writable free/paid remote/on-site parallel/serial parallel/sequential online/offline metric/imperial
    british/american monorepo/polyrepo monolith/microservice enable/disable love/hate allow/forbid
"""
DENYING_PREFIXES = ("un", "non", "non-", "in", "im", "dis", "a")

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
LARGER_NUMBERS = {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
DAYS = "monday tuesday wednesday thursday friday saturday sunday"
MONTHS = "january february march april may june july august september october november december"
DAY_PARTS = "morning afternoon evening noon midnight"

_HOUR, _DAY = 3_600, 86_400
_SIZES: dict[str, dict[str, float]] = {
    "duration": {
        "ms millisecond": 0.001,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": _HOUR,
        "d day night": _DAY,
        "week": 7 * _DAY,
        "month": 30 * _DAY,
        "quarter": 90 * _DAY,
        "year": 365 * _DAY,
    },
    "size": {"byte": 1, "kb kib": 2**10, "mb mib": 2**20, "gb gib": 2**30, "tb tib": 2**40},
    "share": {"% percent": 1},
    "count": {"time": 1},
}
# Each unit's dimension and size, so that "5 minutes" equals "300 seconds".
UNITS = {
    name: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
# The words that only name what a kind of figure measures. A bare number that something was moved to is its version.
DIMENSIONS = {"size": "size", "count": "count", "number": "version"}
FREQUENCIES = {
    **{f"{unit}ly": unit for unit in ("hour", "night", "week", "month", "quarter", "year")},
    "daily": "day",
    "annually": "year",
}
# Kinds of token that place a claim in time, and that measure something.
TIMES = frozenset(("day", "month", "date", "time", "day part", "frequency"))
MEASURES = frozenset(("duration", "size", "share", "count"))
