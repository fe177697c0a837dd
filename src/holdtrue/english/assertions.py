"""The wording that tells what a text asserts of the code from history, prohibitions and examples.

Most of these patterns are for prose in lower case, in which code is covered with the letter X.
"""

import re

BEFORE_A_COMMAND = ("run ", "runs ", "with ", "via ", "using ", "use ")
TURN = re.compile(r"\b(?:because|since|so|now)\b")
# The clause tells of the past or of a plan. "Is removed" and "is used to" are the present, and stay.
_PRESENT = r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bgets )(?<!\bget )"
_ADJECTIVE = r"\w+ed \w+s (?:are|get|stay|remain|expire)\b"  # "deleted accounts are kept"
NOT_NOW = re.compile(
    rf"\b(?!{_ADJECTIVE})"
    rf"(?:{_PRESENT}(?:dropped|removed|deleted|renamed|moved|migrated|replaced|switched|upgraded|bumped|merged into"
    r"|used to|we used|split into)|was|were|had|formerly|former|previously|originally|historically|no longer|anymore"
    r"|any more|(?:is|are) (?:replaced by|renamed to|gone|dead|unused|unsupported)|deprecated|obsolete|retired|stopped"
    r"|ditched|abandoned|superseded|got rid|went away|became|replaces|supersedes|until \w*\d|back (?:in|when)|the old"
    r"|(?:not|n['’]t) (?:exist|supported|allowed|used|needed|required)|banned|forbidden|prohibited|off.limits"
    r"|(?:must|should) (?:not|never) be|plan(?:ned|s)? to|todo|upstream"
    r"|(?:other|another|their) (?:repo|project|team)\w*)\b"
    r"|\b(?:lived|ended|existed|contained|avoided|(?:in|before) 20\d\d)\b|n['’]t exist|X (?:->|→) X"
)
# What follows is forbidden, denied or hypothetical.
NOT_SO = re.compile(
    r"(?![a-z'’]{3,5} forget)(?:n['’]t\b|\b(?:not|never|no(?!-)|nor|cannot|dont|avoid|without|stop"
    r"|instead of|rather than|unlike|away from"
    r"|e\.g|for example|for instance|such as|suppose|imagine|bring back"
    r"|if(?= .{1,80} (?:exists|present|missing|absent)))\b)"
)
# ... up to where the sentence says what holds after all.
AFTER_ALL = (
    r"\b(?:but|because|since)\b|[,:—–-] +(?:and |so |then |we |always |please )*(?:use|prefer|run|call|see|edit|go)\b"
)
# In "if that is not set, `a.py` is read" and "without it, `a.py` is read", the denial ends with the condition.
# A list of names goes on.
IN_CONDITION = re.compile(r"\b(?:if|when|unless)\b[^,]*$")
CONDITION_END = re.compile(r",(?! +(?:X+,|X+ (?:or|and|nor)\b|(?:or|and|nor)\b))")
# "Your own `app.py`" is in another repository, and "create a file `app.py`" is not there yet.
NOT_HERE = re.compile(
    r"\byour(?: [^\s:]+){1,2}"
    r"|\b(?:create|generate|rename|remove|delete|drop)(?: [a-z]+){0,4} X+(?:(?:,|,? and|,? or| to) X+)*"
)
# The sentence keeps someone away from a file that is there, or did when it was written.
FORBIDS = r"n['’]t\b|\b(?:not|never|dont|avoid|no one|nobody|banned|forbidden|prohibited|off.limits)\b"
OF_WHAT_IS_GONE = (
    r"\b(?:was|were|renamed|moved|removed|deleted|used to|no longer|any ?more|the old|exists?|back|re-?create"
    r"|restore)\b"
)
# A heading or lead-in under which nothing is a claim.
DISCLAIMING = (
    r"(?i)\W*(?:change ?log|changes|history|release notes|migrating|upgrading|(?:\w+ )?(?:migration|upgrade) guide"
    r"|breaking|removed|deprecat\w+|don['’]?ts?|do not|never|avoid|forbidden|anti-?patterns|roadmap"
    r"|version \d+\.\d+|v?\d+\.\d+\.\d+)\b"
)

# A change, and the value that it left: "we bumped the batch size to 500".
_VERBS = (
    "bumped|raised|increased|upped|doubled|extended|lowered|reduced|decreased|dropped|cut|halved|shortened|changed"
    "|switched|moved|migrated|upgraded|downgraded|updated|scaled|turned|tuned"
)
CHANGE = re.compile(
    r"(?:^\W*(?!cut\b)|\b(?:we|i)(?:['’]ve| have)? |\b(?:was|were|got|(?:has|have) been) )"
    rf"(?:just |recently |finally |also |now )?(?:{_VERBS})\b(?=[^,]{{0,120}}? to \S)"
)
TAIL = re.compile(r",(?!\d)|\(| [—–-] |\b(?:because|since|after|when|so|as|and|to (?=[a-z]+ [a-z]))\b")
# The change was only supposed, or did not last.
SUPPOSED = re.compile(r"\b(?:if|when|whenever|unless|once|until|before|at first|initially)\b")
UNDONE = re.compile(
    r"\b(?:then|later|again|but|until|revert\w*|undid|rolled|back|briefly|temporar\w+|during|for (?:a|an|the|one) "
    r"(?:\w+ )?(?:hour|day|night|week|weekend|while|test|demo|migration))\b"
)

# "Since React 18", "added in Python 3.12": when something began, which stays true in later versions.
_WHEN_IT_BEGAN = (
    r"(?i)\b(?:since|before|after|until|than|as of|starting (?:with|in|from)|prior to"
    r"|(?:new|added|introduced|fixed|changed|landed|arrived|came|available|bugs?|broken?) (?:in|with)) +`?$"
)
# A version is the one in use if nothing follows it but these. Any other word makes it an adjective: "Python 3.12
# `type` aliases", "React 18's batching".
_STILL_THE_VERSION = r"""(?ix) [`*_"']* (?: \s*$ | \s*[^\w\s`'’"*] | \s{3} | \s+(?:
    and|or|but|so|as|at|by|for|from|in|on|to|with|via|under|across|throughout|until|because|since|while|when|which|that
    |is|are|has|must|should|will|stays?|remains?|runs?|powers?|serves?|backs?|holds?|stores?|handles?|comes|ships|builds
    |here|there|now|today|only|still|too|yet|everywhere|required|needed|installed|pinned|\w+ly|per|see|plus|alongside
    |lts|runtime|interpreter|toolchain|compiler|images?|containers?|base|alpine|slim|venv|virtualenv|environment|series
    |apps?|application|project|codebase|service|backend|frontend|monolith|server|database|db|cluster|instance|release
    )\b)"""

# "Supports Python 3.9" is said of one version among others.
OF_A_RANGE = re.compile(
    r"(?i)\b(?:support\w*|compatible|works? (?:on|with)|test(?:s|ed)? (?:on|against)|at least|minimum)"
)
# Plain words, even where the name of a package or of a make target could stand.
NOT_A_PACKAGE = ("the", "a", "an", "it", "this", "that", "of", "them", "only", "our", "same", "its", "to", "for")
NOT_A_TARGET = ("sure", "it", "a", "an", "the", "and", "or", "for", "to", "as", "in", "one", "this", "that")


def names_a_feature(text: str, start: int, end: int) -> bool:
    """Whether the name and version in this span tell of a feature, and not of what is in use."""
    began = re.compile(_WHEN_IT_BEGAN).search(text, max(start - 24, 0), start)
    return bool(began) or not re.compile(_STILL_THE_VERSION).match(text, end)
