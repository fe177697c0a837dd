"""A text as claims."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

from holdtrue.model.frozen import frozen
from holdtrue.writing.gates.claims import clauses, grammar, kinds, predicate, relations
from holdtrue.writing.gates.claims.predicate import Predicate
from holdtrue.writing.gates.claims.tokens import Token, key, kinds_of, tokenize

# The gates read the opening of a long text, so that a write's cost has a bound.
CHARACTERS_READ = 4_000
_PARTS_READ = 30
_LONGEST_CLAUSE = 300
_EMPTY = grammar.FILLERS | grammar.DETERMINERS | {",", "(", ")", "me"}


@dataclass(frozen=True)
class Claim:
    """With no `relation`, the clause was not understood, and can only be repeated, never contradicted."""

    terms: tuple[Token, ...]  # each with its role
    relation: str = ""
    negated: bool = False
    retired: frozenset[str] = frozenset()  # values that it says no longer hold
    passive: bool = False
    event: bool = False  # it happened, and so stays true whatever happens next
    leans: bool = False  # it has no subject of its own, so its memory's title may supply one

    def words(self, *roles: str) -> set[str]:
        return {term.key for term in self.terms if not roles or term.role in roles}

    @cached_property
    def said(self) -> frozenset[str]:
        return frozenset(self.words()) | self.retired

    @cached_property
    def subject(self) -> frozenset[str]:
        return frozenset(self.words("subject"))

    @cached_property
    def verb(self) -> str:
        """The relation as a word, which another claim may hold as a noun: "we deploy" and "deploys happen"."""
        return key(self.relation)

    @cached_property
    def sorts(self) -> frozenset[str]:
        """What its values are called: pnpm is a package manager."""
        return frozenset(key(noun) for term in self.terms for kind in kinds_of(term) for noun in kind.nouns.split())

    def implies(self, other: "Claim") -> set[str]:
        """Words of the other claim that go without saying in this one: its verb, and that 10 MB is a size."""
        of_its_subject = self.relation in ("be", "change", "last") or self.verb in other.subject
        if not of_its_subject or any(term.word in grammar.PROPERTIES for term in self.terms if term.role == "subject"):
            return {self.verb}
        found = {term.kind for term in self.terms if term.kind != "number" or self.relation == "change"}
        return {self.verb, *(key(noun) for kind in found for noun in kinds.DIMENSIONS.get(kind, ()))}

    def may_be_about(self, other: "Claim") -> bool:
        """Whether the other claim has, or implies, every word of this one's subject."""
        return self.subject <= other.said | other.sorts | other.implies(self)


@frozen
class Reading:
    claims: tuple[Claim, ...]
    whole: bool  # nothing of the text was left unread
    keys: frozenset[str]


@lru_cache(maxsize=2_000)
def read(text: str) -> Reading:
    parts = list(islice(clauses.parts(text[:CHARACTERS_READ]), _PARTS_READ + 1))
    claims: list[Claim] = []
    for part, asserts in parts[:_PARTS_READ]:
        if asserts and len(part) <= _LONGEST_CLAUSE:
            for tokens in _clauses(clauses.plainly(part)):
                claims.append(_claim(tokens, claims[-1] if claims else None))
        else:
            claims.append(_opaque(tokenize(part)))
    kept = tuple(claim for claim in claims if claim.terms or claim.retired)
    whole = len(text) <= CHARACTERS_READ and len(parts) <= _PARTS_READ
    return Reading(kept, whole, frozenset().union(*(claim.said for claim in kept)))


def first_claims(text: str) -> Iterator[Claim]:
    """What the opening sentence has claimed by the time that it reaches each conjunction."""
    if not any(clauses.halves(text[:_LONGEST_CLAUSE])):
        return
    for part, asserts in islice(clauses.parts(text[:CHARACTERS_READ]), 1):
        if asserts and len(part) <= _LONGEST_CLAUSE:
            yield from (_claim(tokenize(left), None) for left, _ in clauses.halves(clauses.plainly(part)))


def _clauses(sentence: str) -> Iterator[list[Token]]:
    """A sentence is cut at a conjunction only where each side has a subject and a verb."""
    for left, right in clauses.halves(sentence):
        second = predicate.find(tokenize(right))
        if second and second.subject and predicate.find(first := tokenize(left)) and first[0].word not in grammar.ROLES:
            yield first
            yield from _clauses(right)
            return
    yield tokenize(sentence)


def _opaque(tokens: list[Token]) -> Claim:
    return Claim(tuple(token for token in tokens if token.word not in ("the", "a", "an", ",")), leans=True)


def _claim(tokens: list[Token], previous: Claim | None) -> Claim:
    setting, clause = _fronted(tokens)
    found = predicate.find(clause) or _property(clause)
    if not found:
        return _opaque(tokens)
    subject = _subject(found.subject)
    if len(found.subject) == 1 and found.subject[0].word in grammar.PRONOUNS:
        subject = [term for term in previous.terms if term.role == "subject"] if previous else []
        if not subject:
            return _opaque(tokens)
    verb, rest = found.verb, _with_roles(found.rest)
    denied = (verb in relations.DENIALS) != any(term.word in ("no", "not") for term in rest[:1])
    relation = relations.DENIALS.get(verb) or relations.SAME.get(verb) or relations.STATES.get(verb) or verb
    claim = Claim(
        (
            *subject,
            *(term for term in rest if term.role != "instead" and term != rest[0]._replace(word="no")),
            *setting,
        ),
        relation,
        negated=found.negated != denied,
        retired=frozenset(term.key for term in rest if term.role == "instead"),
        passive=found.passive,
        event=found.past and not found.passive and relation not in relations.LASTING,
        leans=not found.subject or any(token.word in ":=" for token in clause),
    )
    return _dropped(_changed(_turned(claim, found), found))


def _fronted(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """Take off a circumstance that comes first: "In staging, ..." or "Billing: ..."."""
    for at, token in enumerate(tokens[:10]):
        fronts = token.word == ":" or (token.word in (",", "we", "i") and tokens[0].word in grammar.ROLES)
        rest = tokens[at + (not token.word.isalpha()) :]
        if fronts and at and predicate.find(rest):
            terms = (term for term in _with_roles(tokens[:at]) if term.word not in grammar.OURSELVES)
            return [term if term.role in kinds.TIMES else term._replace(role="for") for term in terms], rest
    return [], tokens


def _property(tokens: list[Token]) -> Predicate | None:
    """A note without a verb, such as "staging port 8443" or "no semicolons"."""
    if len(tokens) > 1 and tokens[0].word == "no":
        return Predicate([], "use", tokens[1:], True, False, False)
    if len(tokens) > 2 and tokens[-2].word in grammar.PROPERTIES and tokens[-1].kind in ("number", *kinds.MEASURES):
        return Predicate(tokens[:-1], "be", tokens[-1:], False, False, False)
    return None


def _subject(tokens: Iterable[Token]) -> list[Token]:
    """The speaker, or this project, is no subject: "the project's database" is "the database"."""
    kept = [t for t in tokens if t.word not in _EMPTY and t.word not in grammar.ROLES and t.word != "no"]
    if all(token.word in grammar.OURSELVES for token in kept):
        return []
    return [t._replace(role="subject") for t in kept if t.word not in ("repo", "project", "repository", "codebase")]


def _with_roles(tokens: list[Token]) -> list[Token]:
    terms: list[Token] = []
    role, fresh = "object", True
    for at, token in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else None
        if token.word in grammar.ROLES and token.kind == "word" and following:
            if role != "when":
                role, fresh = grammar.ROLES[token.word], True
                if role == "instead" and following.kind in ("number", *kinds.MEASURES) and token.word != "instead":
                    role = "above"
        elif token.word not in _EMPTY and token.word != "instead" and not _means_here(token, tokens[at - 1]):
            if at and tokens[at - 1].word in ("a", "an", "every", "each") and token.kind == "word":
                token = token._replace(kind="class")  # "is a bottleneck" describes; it does not say which
            terms.append(_term(token, role, None if fresh else terms[-1], following))
            fresh = False
    return terms


def _means_here(token: Token, before: Token) -> bool:
    return token.word in grammar.OURSELVES and before.word in ("this", "our")


def _term(token: Token, role: str, before: Token | None, following: Token | None) -> Token:
    if token.kind == "number":
        if following and following.kind == "word" and following.word not in (*grammar.ROLES, *_EMPTY):
            token = token._replace(kind="count")
        elif before and before.kind == "word" and before.word not in grammar.PROPERTIES and not kinds_of(before):
            token = token._replace(kind="label")  # "ticket 481" names a thing, and measures nothing
    if role not in ("when", "instead", "from"):
        if token.kind in kinds.TIMES and role not in ("before", "after"):
            role = token.kind
        elif token.word in grammar.SETTINGS and role == "in":
            role = "for"
        elif token.kind in kinds.MEASURES | kinds.TIMES and role in grammar.CIRCUMSTANCES:
            role = "object"  # "kept for 30 days" gives a value, not a circumstance
    return token._replace(role=role)


def _recast(terms: Iterable[Token], **roles: str) -> tuple[Token, ...]:
    return tuple(term._replace(role=roles.get(term.role, term.role)) for term in terms)


def _turned(claim: Claim, found: Predicate) -> Claim:
    """Make the thing spoken of the subject: "Ana owns billing" and "Ana is the owner of billing" are about billing."""
    relation, opening = claim.relation, found.subject[0].word if found.subject else "the"
    named = opening not in grammar.DETERMINERS and opening not in grammar.OURSELVES and len(found.subject) <= 3
    equates = relation == "be" and named and found.rest[0].word in grammar.DEFINITE
    active = not claim.passive or found.verb in relations.STATES
    acts = relation in relations.SOLE_AGENT or (relation in relations.SOLE_NAMED_AGENT and named)
    if (equates or (acts and active)) and claim.subject:
        party = [t._replace(role="object", kind="name") for t in claim.terms if t.role == "subject"]
        claim = replace(claim, terms=(*_subject(t for t in claim.terms if t.role != "subject"), *party))
    elif acts:
        claim = replace(
            claim, terms=tuple(t._replace(role="object", kind="name") if t.role == "by" else t for t in claim.terms)
        )
    elif relation in relations.SOLE_NAMED_AGENT and active:  # what "the parser handles" is one of many things
        return replace(claim, relation="cover")
    noun = next((t for t in claim.terms if t.role == "subject" and t.word in relations.AGENT_NOUNS), None)
    if noun and relation == "be" and any(t.role == "object" and t.kind == "name" for t in claim.terms):
        terms = tuple(term for term in claim.terms if term != noun)
        return replace(claim, terms=terms, relation=relations.AGENT_NOUNS[noun.word])
    if relation in relations.CHOICES:  # "use X to build" and "use X as the queue" give its purpose
        return replace(claim, terms=_recast(claim.terms, **{"to": "for", "as": "for", "in": "for"}))
    return claim


def _changed(claim: Claim, found: Predicate) -> Claim:
    """A change says what its subject is now, and may say what it was."""
    roles = {term.role for term in claim.terms}
    habit = "subject" in roles and "object" in roles and not found.past  # "the worker moves files to S3"
    if found.verb in relations.REPLACEMENTS and not (habit and roles & {"with", "for"}):
        old, new = ("subject", "by") if found.passive else ("object", "subject")
        new = next((role for role in ("with", "by", "for") if role in roles), new)
        gone = [term for term in claim.terms if term.role == old]
        named = all(term.kind == "name" or kinds_of(term) for term in gone) or found.passive or new == "subject"
        terms = [t._replace(kind="name") if t.role == new == "subject" else t for t in claim.terms]
        terms = list(_recast(terms, **{old: "from" if named else "subject", new: "object", "as": "subject"}))
    elif found.verb in relations.CHANGES and not habit and _announces(found, roles):
        terms = list(_recast(claim.terms, object="subject", to="object"))
    else:
        return claim
    retired = claim.retired | {term.key for term in terms if term.role == "from"}
    kept = tuple(term for term in terms if term.role != "from")
    return replace(claim, terms=kept, relation="change", retired=retired, event=False, passive=False)


def _announces(found: Predicate, roles: set[str]) -> bool:
    """ "Logs were moved to S3" is a change; "logs are moved to S3" and "push to main" are routines."""
    if found.verb in ("push", "update", "hand", "transfer", "convert") and not found.past:
        return False
    routine = found.passive and not found.past and found.verb != "set"
    directed = any(token.word in ("to", "from", "off") for token in found.rest) or found.verb == "rewrite"
    return directed and not routine and bool(roles)


def _dropped(claim: Claim) -> Claim:
    """ "We no longer use X" retires X, whatever it was used for."""
    objects = [term for term in claim.terms if term.role == "object"]
    named = [term.kind in ("name", "number") or kinds_of(term) for term in objects]
    if claim.relation == "use" and claim.negated and named and all(named):
        return replace(claim, retired=claim.retired | claim.words("object"))
    return claim
