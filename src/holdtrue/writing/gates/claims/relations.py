"""Verbs: which mean the same, which deny another, and how many values each takes at once."""

from holdtrue.writing.gates.claims.grammar import grouped, words

# Each relation, with the verbs that state it.
SAME = grouped(
    {
        "be": "equal default",
        "use": "use choose adopt pick select rely employ",
        "prefer": "prefer favour favor want",
        "like": "like love enjoy",
        "place": "live store keep host locate sit reside stay put belong save",
        "happen": "happen occur",
        "deploy": "deploy ship release",
        "start": "start begin",
        "end": "end finish",
        "require": "require need",
        "allow": "allow permit",
        "enable": "enable activate",
        "include": "include contain",
        "accept": "accept",
        "respect": "respect honour honor obey",
        "own": "own",
        "lead": "lead head chair",
        "call": "call name",
        "limit": "limit cap restrict",
        "write": "write implement",
    }
)
# Verbs and adjectives that state a relation's denial: to dislike is to not like.
DENIALS = grouped(
    {
        "use": "avoid drop abandon ditch retire deprecate",
        "like": "dislike hate detest loathe",
        "require": "optional unnecessary",
        "allow": "forbid ban prohibit disallow",
        "enable": "disable deactivate",
        "include": "exclude omit",
        "accept": "reject refuse",
        "respect": "ignore",
    }
)
# Adjectives and nouns that state a relation: "is mandatory", "the owner of".
STATES = grouped({"require": "mandatory necessary compulsory", "own": "responsible accountable"})
AGENT_NOUNS = {"owner": "own", "maintainer": "maintain", "lead": "lead", "leader": "lead"}

# These add nothing to their subject and value: "the queue is Kafka", "we use Kafka as the queue".
LIGHT = words("be use place happen change run listen")
# One party at a time does these to a thing, so the thing is the subject and the party is the value.
SOLE_AGENT = words("own lead maintain")
# The same, but only when the party has a name: any module may "handle errors".
SOLE_NAMED_AGENT = words("handle manage approve")
# These give a subject a new value, and may name the old one.
CHANGES = words(
    """move switch migrate change upgrade downgrade bump raise lower increase decrease reduce shorten extend rename
    port rewrite convert set reschedule postpone transfer hand reassign push update"""
)
REPLACEMENTS = words("replace swap supersede")
# These hold of many values at once: what reads from Postgres may read from Redis too.
MANY = words(
    """support accept include have read talk depend connect integrate call import export expose emit provide offer
    cover know speak see check work review watch monitor mention handle mirror sync receive consume produce serve
    hold show print add fix visit join attend test respect allow enable validate notify skip like link
    learn play try contribute appear apply fail crash load fetch access translate relate refer"""
)
# These take many objects, but one for each purpose, and one of each exclusive kind.
CHOICES = words("use prefer require")
# An active subject has one destination under these. Under others it may have several: "writes to".
DESTINATIONS = words("go point deploy log bind report")
# Said in the past tense, these still describe the present.
LASTING = words("use prefer enable allow")

# Other verbs that are common in notes on software. Knowing them helps to tell where a subject ends.
OTHERS = words(
    """run build listen go send take last expire retry refresh reset return respond sign merge squash rebase commit
    install format lint log track publish generate deliver rotate poll cache hash encrypt compile target pin
    approve follow cost charge bill pay open close point bind wait time make cut create delete remove stop
    indent wrap sort tag bundle render parse answer reply explain ask give get become do bring leave back scale
    document force-push edit modify touch mock throw schedule trigger route report eat drink meet"""
)
VERBS = frozenset({*SAME, *DENIALS, *LIGHT, *SOLE_AGENT, *SOLE_NAMED_AGENT, *CHANGES, *REPLACEMENTS, *MANY, *OTHERS})
VERBS -= {"be", "optional", "unnecessary"}
# A sentence that opens with one of these is an order, since they are seldom nouns.
ORDERS = words("use prefer favour favor avoid keep write put add send make give ask explain install set pin respond")
# After a verb, these are more often its object: "run tests", "sign commits".
OFTEN_NOUNS = words("test log release commit build change check call request report link import export migrate tag")

IRREGULAR = grouped(
    {
        "have": "has had",
        "go": "goes went gone",
        "write": "wrote written",
        "rewrite": "rewrote rewritten",
        "build": "built",
        "keep": "kept",
        "send": "sent",
        "choose": "chose chosen",
        "forbid": "forbade forbidden",
        "lead": "led",
        "hold": "held",
        "take": "took taken",
        "make": "made",
        "run": "ran",
        "begin": "began begun",
        "become": "became",
        "pay": "paid",
        "get": "got",
        "give": "gave given",
        "do": "done",
        "meet": "met",
        "leave": "left",
        "see": "saw seen",
        "show": "shown",
        "bind": "bound",
    }
)
UNCHANGED_PARTICIPLES = words("run cut set put read reset split")


def lemma(word: str) -> str:
    """The dictionary form of a known verb, or ""."""
    if word in VERBS:
        return word
    if word in IRREGULAR:
        return IRREGULAR[word]
    for ending in ("s", "es", "ed", "ing"):
        if word.endswith(ending):
            root = word.removesuffix(ending)
            undoubled = root[:-1] if root[-1:] == root[-2:-1] else root
            for form in (root, f"{root}e", undoubled, f"{root.removesuffix('i')}y"):
                if form in VERBS:
                    return form
    return ""


def says_little(word: str) -> bool:
    """Whether this is a verb such as "use", "keep" or "need", which leaves the point to the words around it."""
    verb = lemma(word)
    return SAME.get(verb, verb) in LIGHT | CHOICES


def is_past(word: str) -> bool:
    regular = len(word) > 3 and word.endswith("ed") and not word.endswith("eed")
    return regular or (word in IRREGULAR and word not in ("has", "goes"))
