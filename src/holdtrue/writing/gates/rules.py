"""The word rules. They know a repeat, a denial, one changed value and "moved from X to Y", and nothing else.

Take away what two claims share. If what is left lies in a subject or a circumstance, they are about different things.
Free wording is left to `similar`, to the models and to the reader.
"""

from holdtrue.english import claim_words as words
from holdtrue.writing.gates.claims import CHANGES, LIGHT, MANY, SOLE, Claim, keys_of
from holdtrue.writing.gates.tokens import Token, kinds_of

_REORDERED = 8  # terms; in a longer claim, the same words in another order may well say something else
_FIGURES = words.TIMES | words.MEASURES | {"number"}
_OPPOSITES = {keys_of(pair.replace("/", " ")) for pair in words.OPPOSITES.split()}
_DESCRIBES = ("ed", "ing", "able", "ible", "ive", "al", "ous", "ful", "less", "ic", "ent", "ly")  # many hold at once
_CHOOSES, _PLACES, _RUNS = map(keys_of, ("use prefer choose chose", "live go store keep host set", "run"))


def repeats(new: Claim, old: Claim) -> bool:
    """Whether `new` says nothing that `old` does not."""
    ours, theirs = ([term.key for term in claim.terms] for claim in (new, old))
    if not (new.asserts and old.asserts):
        return ours == theirs and new.asserts == old.asserts
    if new.negated != old.negated or not new.retired <= old.retired or _is_past(new) != _is_past(old):
        return False
    added, omitted = _own(new, old), _own(old, new)
    # Leaving out a time says less. Leaving out anything else, or anything under a denial, says more.
    if added or not ours or any(term.kind not in words.TIMES or new.negated for term in omitted) or _opposed(new, old):
        return False
    in_order = [key for key in ours if key in old.keys] == [key for key in theirs if key in new.keys]
    if ("by" in new.frame) != ("by" in old.frame):  # "A calls B", and "B is called by A"
        return not in_order
    is_an_equation = _small_words(new) == ["is"] and new.subject == old.keys - old.subject  # "A is B", "B is A"
    return in_order or is_an_equation or (_small_words(new) != _small_words(old) and len(ours) <= _REORDERED)


def contradiction(new: Claim, old: Claim) -> str:
    """Why both can't hold, or ""."""
    if not (new.asserts and old.asserts) or _is_past(new) or _is_past(old):
        return ""
    if _retires(new, old) or _retires(old, new):
        return "one retires a value that the other gives"
    ours, theirs = _own(new, old), _own(old, new)
    if new.negated != old.negated:
        denied, affirmed = (ours, theirs) if new.negated else (theirs, ours)
        # A denial covers the narrower cases, but "no default exports" is silent on exports at large.
        covers = not denied and not any(term.role in ("subject", "object") for term in affirmed)
        return "one denies the other" if covers and new.keys & old.keys and _is_in_line(new, old) else ""
    if new.negated or any(term.role in words.CIRCUMSTANCES for term in (*ours, *theirs)):
        return ""
    if not (ours or theirs):
        return "one reverses the other" if _opposed(new, old) - {"from", "to"} else ""
    if ours and theirs and _is_in_line(new, old) and _compete(new, ours, old, theirs):
        return f"{' '.join(term.word for term in theirs)} became {' '.join(term.word for term in ours)}"
    return ""


def _own(claim: Claim, other: Claim) -> list[Token]:
    """Its words that the other neither has nor implies."""
    implied = other.sorts if other.subject <= claim.keys | claim.sorts and not _names_a_property(other) else ()
    return [term for term in claim.terms if term.key not in other.keys and term.key not in implied]


def _retires(one: Claim, other: Claim) -> bool:
    gives = {term.key for term in other.terms if term.role not in ("subject", *words.CIRCUMSTANCES)}
    circumstances = [{t.key for t in claim.terms if t.role in words.CIRCUMSTANCES} for claim in (one, other)]
    is_on_topic = one.subject <= other.keys | other.sorts and (not one.subject or one.subject & other.keys)
    is_elsewhere = circumstances[0] and circumstances[1] and circumstances[0] != circumstances[1]
    is_given = one.retired and one.retired <= gives and not other.negated
    return bool(is_given and is_on_topic and not is_elsewhere and not one.negated)


def _compete(new: Claim, ours: list[Token], old: Claim, theirs: list[Token]) -> bool:
    """Whether these are two values for a slot that takes only one."""
    both, shared = (*ours, *theirs), new.keys & old.keys
    takes_many = new.has(MANY) or old.has(MANY)  # one app supports two versions, but accepts files up to one size
    if any(term.role == "subject" for term in both):
        return (
            all(term.role == "subject" for term in both) and _is_the_one_who(new, ours) and _is_the_one_who(old, theirs)
        )
    if all(term.kind in _FIGURES for term in both):
        is_a_quantity = all(term.kind in words.MEASURES for term in both)
        return bool(shared) and {t.kind for t in ours} == {t.kind for t in theirs} and (is_a_quantity or not takes_many)
    if len(ours) == len(theirs) == 1 and _are_opposites(ours[0].key, theirs[0].key):
        return not takes_many
    if takes_many:
        return False
    sorts = [{kind for term in terms for kind in kinds_of(term)} for terms in (ours, theirs)]
    if any(kind.exclusive for kind in sorts[0] & sorts[1]):
        return all(kinds_of(term) or term.kind == "number" for term in both)
    if all(sorts) and {kind.nouns for kind in sorts[0]}.isdisjoint(kind.nouns for kind in sorts[1]):
        return False
    are_names = all(term.kind in ("name", "number") or kinds_of(term) for term in both)
    is_one_slot = len({term.role for term in both}) == 1 or new.has(CHANGES)
    are_nouns = len(both) == 2 and all(t.kind in ("word", "name") and not t.word.endswith(_DESCRIBES) for t in both)
    slots = ((old, theirs[0]),) if new.has(CHANGES) else ((old, theirs[0]), (new, ours[0]))
    return is_one_slot and all(_takes_one(*slot, is_a_name=are_names, is_a_word=are_nouns) for slot in slots)


def _takes_one(claim: Claim, value: Token, *, is_a_name: bool, is_a_word: bool) -> bool:
    """As in "the pager is X", "billing is owned by X", "logs go to X", and "use X for the queue"."""
    has_a_copula = not words.COPULAS.isdisjoint(claim.frame)
    if value.role == "by":
        return claim.has(SOLE)
    if value.role != "object":
        is_a_place = claim.has(_PLACES) and (is_a_name or is_a_word)
        is_a_platform = claim.has(_RUNS) and not has_a_copula and bool(kinds_of(value))  # it may run on several
        is_passive = (
            has_a_copula
            and claim.verb is not None
            and (claim.verb == value or claim.verb.word.endswith(("ed", "en", "t")))
        )
        return (
            bool(claim.subject)
            and not is_a_platform
            and (is_a_place or (is_a_name and (is_passive or claim.has(LIGHT))))
        )
    if claim.has(_CHOOSES):
        return is_a_name and any(term.role == "for" for term in claim.terms)
    is_all_that_is_said = claim.verb == value and has_a_copula and {"a", "an"}.isdisjoint(claim.frame)
    return bool(claim.subject) and is_all_that_is_said and (is_a_name or (is_a_word and _names_a_property(claim)))


def _is_the_one_who(claim: Claim, own: list[Token]) -> bool:
    """As in "Ana owns billing", and "Ana is the release manager"."""
    does_it = claim.has(SOLE) if words.COPULAS.isdisjoint(claim.frame) else claim.frame[:2] == ("is", "the")
    return claim.opens_with_a_name and claim.subject == {term.key for term in own} and does_it


def _names_a_property(claim: Claim) -> bool:
    return any(term.word in words.PROPERTIES or "_" in term.word for term in claim.terms if term.role == "subject")


def _is_in_line(one: Claim, other: Claim) -> bool:
    """Whether no two of their shared words have changed places, as in "A calls B" and "B calls A"."""
    swapped = one.subject and other.subject and one.subject <= other.keys and one.subject.isdisjoint(other.subject)
    return not (swapped and other.subject <= one.keys) and not _opposed(one, other)


def _opposed(one: Claim, other: Claim) -> set[str]:
    """The roles in which a shared word stands on opposite sides: before and after, from and to."""
    roles = {term.key: term.role for term in other.terms}
    pairs = ({term.role, roles.get(term.key, "")} for term in one.terms)
    return {role for pair in pairs if pair in words.OPPOSED_ROLES for role in pair}


def _small_words(claim: Claim) -> list[str]:
    return [word for word in claim.frame if word not in words.DETERMINERS]


def _is_past(claim: Claim) -> bool:
    """What happened stays true whatever happens next."""
    verb = claim.verb.word if claim.verb else ""
    is_over = verb.endswith("ed") and not verb.endswith("eed") and words.COPULAS.isdisjoint(claim.frame)
    return (is_over or not {"was", "were", "did"}.isdisjoint(claim.frame)) and not claim.has(CHANGES | SOLE)


def _are_opposites(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    prefixed = len(shorter) > 3 and longer.endswith(shorter) and longer[: -len(shorter)] in words.DENYING_PREFIXES
    return prefixed or frozenset((one, other)) in _OPPOSITES
