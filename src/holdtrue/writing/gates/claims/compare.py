"""Whether two claims agree, disagree, or have nothing to do with each other.

Take away what they share. If what is left lies in a subject or a circumstance, they are about different
things. If it lies in their values, they disagree when those values compete for a slot that takes only one.
"""

from functools import cache
from string import digits

from holdtrue.writing.gates.claims import grammar, kinds, relations
from holdtrue.writing.gates.claims.reading import Claim
from holdtrue.writing.gates.claims.tokens import Token, key, kinds_of

_REORDERED_TERMS = 8  # in a longer claim, the same words in another order may well say something else
_NUMERIC = kinds.TIMES | kinds.MEASURES | {"number"}


def repeats(new: Claim, old: Claim) -> bool:
    """Whether `new` says nothing that `old` does not."""
    if new.said.isdisjoint(old.said) or not new.may_be_about(old):
        return False
    if not (new.relation and old.relation) or len(new.terms) > _REORDERED_TERMS:
        return _spelt(new) == _spelt(old)
    if _only_puts_a_tool_to_use(new, old):
        return True
    added, omitted = _apart(new, old), _apart(old, new)
    if added or new.negated != old.negated or not new.retired <= old.retired or _reversed(new, old):
        return False
    if not _same_relation(new, old) or new.event != old.event:
        return False
    # Leaving out a time says less. Leaving out anything else, or anything under a denial, says more.
    return not omitted or (not new.negated and all(term.role in kinds.TIMES for term in omitted))


def contradiction(new: Claim, old: Claim) -> str:
    """Why both can't hold, or ""."""
    if not (new.relation and old.relation) or new.event or old.event:
        return ""
    if new.said.isdisjoint(old.said) and not _same_relation(new, old):
        return ""
    if _retires(new, old) or _retires(old, new):
        return "one retires a value that the other gives"
    if not (new.may_be_about(old) and old.may_be_about(new)):
        return ""
    ours, theirs = _apart(new, old), _apart(old, new)
    if any(term.role == "subject" for term in (*ours, *theirs)):
        return ""
    if _reversed(new, old):
        alike = not (ours or theirs or new.negated or old.negated) and _same_relation(new, old)
        return "one reverses the other" if alike and _opposed(new, old) - {"from", "to"} else ""
    if new.negated != old.negated:
        denied, affirmed = (ours, theirs) if new.negated else (theirs, ours)
        # A denial covers the narrower cases, but "no default exports" is silent on exports at large.
        covers = not denied and not any(term.role == "object" for term in affirmed)
        covers = covers and not (new.words("object") & old.words("for") or old.words("object") & new.words("for"))
        return "one denies the other" if covers and _same_relation(new, old) else ""
    if new.negated or any(term.role in grammar.CIRCUMSTANCES for term in (*ours, *theirs)):
        return ""
    return _changed_value(new, old, ours, theirs)


def _only_puts_a_tool_to_use(new: Claim, old: Claim) -> bool:
    """Where "use pnpm" holds, "install with pnpm" says nothing more."""
    if len(new.terms) != 1 or new.said != old.said or new.negated or old.negated or new.event:
        return False
    (tool,) = new.terms
    return old.relation == "use" and tool.role == "with" and (tool.kind == "name" or bool(kinds_of(tool)))


def _spelt(claim: Claim) -> tuple[object, ...]:
    return claim.relation, claim.negated, claim.retired, [(term.key, term.role) for term in claim.terms]


def _apart(claim: Claim, other: Claim) -> list[Token]:
    """The terms that only `claim` has. "The package manager" adds nothing to "use pnpm"."""
    known = other.words() | other.implies(claim)
    bare = not other.subject and other.relation in relations.CHOICES
    known |= other.sorts if bare else other.sorts - claim.words("subject", *grammar.CIRCUMSTANCES)
    if any(term.kind == "number" for term in other.terms):  # "listens on 8080" is "listens on port 8080"
        known |= {"port", "version"} - claim.subject
    return [term for term in claim.terms if term.key not in known]


def _same_relation(one: Claim, other: Claim) -> bool:
    if one.relation == other.relation:
        return True
    pair = {one.relation, other.relation}
    if pair <= {"use", "prefer"} or pair <= {"like", "prefer"}:
        return True
    return all(a.relation in relations.LIGHT or a.verb in b.words() for a, b in ((one, other), (other, one)))


def _reversed(one: Claim, other: Claim) -> bool:
    """The same words in opposite roles: "A calls B" and "B calls A", or "before" for "after"."""
    moves = _moves(one, other)
    same_frame = one.relation == other.relation != "be" and one.passive == other.passive
    return bool(_opposed(one, other)) or (same_frame and any(move[::-1] in moves for move in moves))


def _moves(one: Claim, other: Claim) -> set[tuple[str, str]]:
    """The two roles of each word that has another role in the other claim."""
    if {(term.key, term.role) for term in one.terms} == {(term.key, term.role) for term in other.terms}:
        return set()
    roles = {term.key: term.role for term in other.terms}
    return {(term.role, roles[term.key]) for term in one.terms if roles.get(term.key, term.role) != term.role}


def _opposed(one: Claim, other: Claim) -> set[str]:
    return {role for move in _moves(one, other) if {*move} in grammar.OPPOSED_ROLES for role in move}


def _retires(claim: Claim, other: Claim) -> bool:
    if not claim.retired or other.negated:
        return False
    values = other.words() - other.words("subject", *grammar.CIRCUMSTANCES)
    if not claim.retired <= values | other.subject:
        return False
    if not claim.retired & values or (not claim.negated and claim.words("object") & values - claim.retired):
        return False
    topic = claim.words("subject", *grammar.CIRCUMSTANCES)
    their_topic = other.words("subject", *grammar.CIRCUMSTANCES)
    if topic:
        return topic <= other.words() | {other.verb} or not their_topic
    if claim.relation == "change" or _same_relation(claim, other):
        return other.relation not in relations.MANY
    if claim.negated and other.relation == "support" and not their_topic:  # "we dropped Python 3.9"
        return True
    return bool(claim.retired & other.words("with"))


def _changed_value(new: Claim, old: Claim, ours: list[Token], theirs: list[Token]) -> str:
    related = _same_relation(new, old)
    # A change or a copula leaves the relation unsaid: "standup moved to 10" answers "standup starts at 9".
    unsaid = {"change", "be"} & {new.relation, old.relation} and new.subject and old.subject
    if not (ours and theirs and (related or unsaid)):
        return ""
    slots = [(_in(ours, role), _in(theirs, role)) for role in dict.fromkeys(term.role for term in ours)]
    contested = [(a, b) for a, b in slots if b]
    if not contested and new.relation != old.relation and len(slots) == 1:
        contested = [(ours, theirs)] if all(term.role != "by" for term in (*ours, *theirs)) else []
    certain = related or "change" in (new.relation, old.relation)
    if contested and all(_compete(a, b, new, old, certain) for a, b in contested):
        now, was = (" ".join(term.word for pair in contested for term in pair[side]) for side in (0, 1))
        return f"{was} became {now}"
    return ""


def _in(terms: list[Token], role: str) -> list[Token]:
    return [term for term in terms if term.role == role]


def _compete(ours: list[Token], theirs: list[Token], new: Claim, old: Claim, certain: bool) -> bool:
    """Whether these are two values for a slot that takes one. `certain`: the claims' relations are the same."""
    verbs = {new.relation, old.relation}
    if all(term.kind in _NUMERIC for term in (*ours, *theirs)):
        return _figures_compete(ours, theirs, verbs, certain)
    if not certain:
        return False
    one_word_each = len(ours) == len(theirs) == 1
    if one_word_each and _opposite(ours[0].key, theirs[0].key):
        return not (verbs - {"like"}) & relations.MANY
    verb_takes_many = bool(verbs & (relations.MANY - relations.SOLE_NAMED_AGENT))
    if verb_takes_many:
        return False

    our_kinds, their_kinds = _kinds(ours), _kinds(theirs)
    only_one_in_use = any(kind.exclusive or verbs == {"prefer"} for kind in our_kinds & their_kinds)
    if one_word_each and only_one_in_use:  # pnpm and yarn
        return True
    of_different_sorts = our_kinds and their_kinds and _sorts(our_kinds).isdisjoint(_sorts(their_kinds))
    two_of_a_series = _numbered_alike(ours[0], theirs[0])
    if (of_different_sorts or two_of_a_series) and not _identifies(new):
        return False
    if not (_takes_one(new, ours) and _takes_one(old, theirs)):
        return False

    named = [_are_names(ours), _are_names(theirs)]
    both_are_nouns = _is_noun(ours) and _is_noun(theirs)
    both_give_a_property = _identifies(new) and _identifies(old)
    return all(named) or (both_are_nouns and (any(named) or both_give_a_property))


def _figures_compete(ours: list[Token], theirs: list[Token], verbs: set[str], certain: bool) -> bool:
    our_shapes, their_shapes = {term.kind for term in ours}, {term.kind for term in theirs}
    comparable = our_shapes == their_shapes or our_shapes | their_shapes == {"count", "number"}
    verb_takes_many = bool(verbs & relations.MANY)  # one app supports two versions ...
    is_a_quantity = our_shapes <= kinds.MEASURES | {"frequency", "time"}  # ... but accepts files up to one size
    return comparable and (not verb_takes_many or (certain and is_a_quantity))


def _kinds(terms: list[Token]) -> set[kinds.Kind]:
    return {kind for term in terms for kind in kinds_of(term)}


def _sorts(known: set[kinds.Kind]) -> set[str]:
    return {kind.nouns.split()[0] for kind in known}


def _are_names(terms: list[Token]) -> bool:
    return all(term.kind in ("name", "number") or kinds_of(term) for term in terms)


def _takes_one(claim: Claim, value: list[Token]) -> bool:
    """Whether the slot that this value fills has room for no other."""
    role, relation = value[0].role, claim.relation
    if relation in relations.CHOICES:
        return role == "object" and relation != "require" and bool(claim.words("for"))
    if role == "object":
        sole = relations.SOLE_AGENT | relations.SOLE_NAMED_AGENT | {"be", "change"}
        return relation in sole and bool(claim.subject)
    if relation == "be" and claim.words("object"):  # what "is available on iOS" may be so elsewhere too
        return False
    if not claim.passive and claim.subject and relation not in relations.LIGHT:
        return relation in (relations.DESTINATIONS if role == "to" else relations.VERBS)
    return bool(claim.words("subject", "object")) or relation not in relations.LIGHT - {"place"}


def _identifies(claim: Claim) -> bool:
    """Whether the subject is a property, such as "the default branch"."""
    words = [term.word for term in claim.terms if term.role == "subject"]
    if claim.relation not in ("be", "change") or not words:
        return False
    return words[-1] in grammar.PROPERTIES or "_" in words[-1] or words[0] in grammar.SINGLING


def _is_noun(terms: list[Token]) -> bool:
    term = terms[0]
    if all(t.kind == "name" for t in terms):
        return True
    describes = term.word in grammar.ADJECTIVES or term.word.endswith(grammar.ADJECTIVE_ENDINGS)
    return len(terms) == 1 and term.kind == "word" and (bool(kinds_of(term)) or not describes)


def _numbered_alike(one: Token, other: Token) -> bool:
    """Such as "item3" and "item4": two of a series."""
    series = one.word.rstrip(digits)
    return series.isalpha() and series == other.word.rstrip(digits)


def _opposite(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    prefixed = len(shorter) > 3 and longer.endswith(shorter) and longer[: -len(shorter)] in kinds.DENYING_PREFIXES
    return prefixed or frozenset((one, other)) in _opposites()


@cache
def _opposites() -> set[frozenset[str]]:
    return {frozenset(map(key, pair.split("/"))) for pair in kinds.OPPOSITES}
