"""The small words that give an English sentence its shape."""


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def grouped(groups: dict[str, str]) -> dict[str, str]:
    """Each listed word with the name of its group."""
    return {word: name for name, listed in groups.items() for word in listed.split()}


DEFINITE = words("the our my their his her its your")
DETERMINERS = DEFINITE | words("a an this these those each every all any both")
COPULAS = words("is are am was were be been being remains stays : =")
MODALS = words("must should shall can could may might will would do does did")
PERFECT = words("has have had")
NEGATORS = words("not never no nor neither")
# Subjects that mean whoever is speaking, or the place that they speak of.
OURSELVES = words("i we you me us user team project repo repository codebase everyone everybody company")
# Subjects that stand for something named earlier.
PRONOUNS = words("it they he she this that these those there")

# Words that change nothing about what is claimed.
FILLERS = words(
    """always now currently actually really just also still already again here please usually generally normally
    typically strongly definitely simply basically officially recently anymore longer nowadays very quite then of
    own that and"""
)

# A preposition gives the words after it a role. Near-synonyms share one.
ROLES = grouped(
    {
        "in": "in on at into inside under onto within behind",
        "with": "with using via through",
        "by": "by",
        "to": "to",
        "from": "from off",
        "as": "as",
        "for": "for per about during across between against except",
        "before": "before until till",
        "after": "after",
        "above": "above",
        "below": "below",
        "without": "without",
        "when": "when whenever if unless while where",
        "instead": "instead over",
    }
)
# These roles say when a claim applies. Claims that differ in them are about different circumstances.
CIRCUMSTANCES = words("for when before after without")
# Swapping these turns a claim into another one, although its words stay the same.
OPPOSED_ROLES = (words("from to"), words("before after"), words("with without"), words("above below"))
# Naming one of these is naming a circumstance, whatever the preposition.
SETTINGS = words("production staging development local locally ci qa sandbox preview weekend weekday")

# Spellings of one word.
SYNONYMS = grouped(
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
    }
)

# Nouns that name a property, which has one value: "the default branch", "port 8080".
PROPERTIES = words(
    """port version branch name colour color format language locale timezone zone region mode level size limit
    timeout ttl editor shell theme font provider vendor host hostname url path prefix licence license database
    engine framework runtime manager runner formatter linter backend broker strategy style type owner lead contact
    maintainer default day time date count length width threshold target model image channel ids id encoding"""
)
# These single one thing out, so that any noun after them is a property.
SINGLING = words("default primary favourite favorite preferred")
# A value that describes, rather than identifies: many such hold at once. Most are known by their endings.
ADJECTIVES = words(
    """slow fast big small large new old good bad fine safe open free ready flaky hard easy high low huge unique
    secret empty full short long clean dirty down up out live public private cheap simple complex strict fragile
    alpha beta"""
)
ADJECTIVE_ENDINGS = ("ed", "ing", "able", "ible", "ive", "al", "ous", "ful", "less", "ic", "ant", "ent", "ly", "ary")
