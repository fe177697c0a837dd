"""Kinds of value. Two values of one kind compete for a slot, and two of different kinds never do."""

from holdtrue.model.frozen import frozen


@frozen
class Kind:
    nouns: str  # what such a thing is called
    members: str  # a hyphen may also be written as a space
    exclusive: bool = True  # one is in use at a time, so "we use A" and "we use B" disagree


KINDS = (
    Kind("package manager", "npm pnpm yarn bun"),
    Kind("package dependency manager", "pip poetry uv pipenv pdm conda"),
    Kind("database", "postgres mysql mariadb sqlite oracle sql-server cockroachdb"),
    Kind("database", "mongodb dynamodb cassandra couchdb firestore duckdb clickhouse snowflake bigquery", False),
    Kind("cache", "redis memcached valkey"),
    Kind("message queue broker", "kafka rabbitmq sqs nats pulsar activemq"),
    Kind("test runner framework", "jest vitest mocha jasmine"),
    Kind("test runner framework", "pytest unittest nose"),
    Kind("browser test framework", "playwright cypress selenium puppeteer"),
    Kind("ci system provider", "github-actions gitlab-ci jenkins circleci buildkite travis teamcity"),
    Kind("cloud provider", "aws gcp google-cloud azure hetzner digitalocean heroku fly.io vercel netlify"),
    Kind("code host", "github gitlab bitbucket gitea"),
    Kind("bundler build tool", "webpack vite esbuild rollup parcel"),
    Kind("build tool system", "maven gradle bazel cmake meson"),
    Kind("frontend framework", "react vue angular svelte solidjs"),
    Kind("web framework", "django flask fastapi rails express"),
    Kind("web server proxy", "nginx apache caddy haproxy traefik envoy"),
    Kind("linter formatter", "ruff black flake8 pylint yapf", False),
    Kind("linter formatter", "eslint prettier biome", False),
    Kind("type checker", "mypy pyright"),
    Kind("editor", "vim neovim emacs vscode vs-code zed helix intellij"),
    Kind("shell", "bash zsh fish powershell"),
    Kind("issue tracker", "jira linear trello asana youtrack"),
    Kind("infrastructure tool", "terraform pulumi cloudformation opentofu"),
    Kind("language", "python javascript typescript rust golang java kotlin ruby php swift c++ c# elixir scala", False),
    Kind("language", "english german french spanish portuguese italian dutch japanese chinese", False),
    Kind("operating system", "linux macos windows ubuntu debian alpine fedora", False),
    Kind("format", "json yaml toml xml csv ini protobuf plain-text markdown html pdf parquet", False),
    Kind("protocol api", "rest graphql grpc soap", False),
    Kind("colour", "red green blue yellow orange purple pink white grey gray teal", False),
    Kind("time zone timezone", "utc gmt cet est pst local-time"),
    Kind("naming case", "snake_case snake-case camelcase camel-case pascalcase kebab-case"),
    Kind("default branch", "main master trunk develop", False),
    Kind("id type", "integer uuid ulid string", False),
)

# Words that exclude each other. So do a word and the same with a prefix from DENYING_PREFIXES.
OPPOSITES = """
    tab/space single/double dark/light short/long public/private true/false yes/no automatically/manually
    automatic/manual squash/rebase formal/casual fast/slow open/closed ascending/descending uppercase/lowercase
    strict/lenient mutable/frozen stateful/stateless lazy/eager lazily/eagerly sync/async absolute/relative
    read-only/writable free/paid remote/on-site parallel/serial parallel/sequential online/offline metric/imperial
    british/american monorepo/polyrepo monolith/microservice
""".split()  # noqa: SIM905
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
DIMENSIONS = {
    "duration": ("duration", "length", "long", "period"),
    "size": ("size",),
    "count": ("count", "number"),
    "frequency": ("frequency", "interval", "cadence"),
    "number": ("version",),
}
FREQUENCIES = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
}
# Kinds of token that place a claim in time, and that measure something.
TIMES = frozenset(("day", "month", "date", "time", "day part", "frequency"))
MEASURES = frozenset(("duration", "size", "share", "count"))
