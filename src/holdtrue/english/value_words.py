"""The words that tie a sentence to a key, as sets of roots, and the wording around a stated value."""

import re

from holdtrue.english.key_words import named
from holdtrue.english.quantities import SHARE, SIZE, TIME

# These name nothing, so no key is looked for under them.
FILLER = named(
    """a an the this that these those it its we our us i my you your they their them there here is are be been being
    has have had do does did will would should must can may of to in on at by for from with as into over under up out
    off per and or but so if then than when while which who what where how all any each both some only just also still
    now currently always about around exactly before after between within through via see set use run get go put make
    went take give hold stay come say define declare configure pin allow need want send serve start sit mean read accept
    happen leave raise lower increase reduce bump change decide agree choose chose right s t
    was were got down recently finally switch upgrade downgrade update move turn tune double halve extend shorten cut"""
)
# A key may have these where a sentence leaves them out: "3 retries" for MAX_RETRY_COUNT.
AMOUNTS = named("max size limit number length amount total n capacity threshold budget")
IMPLIED = AMOUNTS | named("default value enable enabled flag tag name initial")
# A value with a unit is about a key only if that key measures the same thing. The unit then implies these words.
MEASURED_IN = {
    TIME: named("timeout ttl interval delay duration time window grace deadline keepalive cooldown debounce idle"),
    SIZE: named("size limit max length memory storage buffer disk heap quota budget body"),
    SHARE: named("rate ratio fraction share threshold coverage utilization probability factor fail target"),
}
# Any project may call itself, or its main process, by these. They don't set one setting apart from another.
THIS_PROJECT = named(
    """app application service server web site api http https backend frontend client request call project repo tier
    deployment process container image production development global current main whole hard overall general standard
    outbound outgoing incoming network kubernetes k8s docker compose helm code config file key constant option
    variable environment public spec template metadata data tool export module const resource script self init job
    host pod"""
)
FRONT_ROLES = named("web api app frontend backend site")
OTHER_ROLES = named("worker cron scheduler database postgres mysql redis cache queue broker admin proxy metrics")
STAGES = named("production development staging test ci preview qa sandbox canary")

# These name a setting whose value is a word.
SETTING_NOUNS = (
    "level|mode|region|zone|timezone|locale|backend|driver|provider|strategy|policy|format|engine|target|algorithm"
    "|model|name|type|class|bucket|queue|branch|profile|currency|encoding|serializer|pool|scheme|protocol"
)
CLAUSE_END = re.compile(r"\b(?:because|since|so|although|though|whereas|otherwise|until)\b| [—–-] |\s{4}")
BETWEEN_VALUES = re.compile(r"[,(|]|\b(?:and|but|with|while|or|then)\b")
# The value is an earlier one, a bound on something else, or one of a range.
NOT_THE_VALUE = re.compile(
    r"(?i)(?:\b(?:from|between|step|line|lines|rfc|issue|pr|adr|ticket|number|since)|\d (?:to|or|and)) $"
)
OPEN_ENDED = re.compile(
    r"\+| (?:to|or|and) \d| (?:or|and) (?:later|newer|above|up|higher|more|older|earlier)"
    r"| of (?:the|our|them)\b"
)
CROSSES = " (?:passes|exceeds|reaches|above|below) "  # "CI fails if coverage drops below 80%" states a threshold
# The sentence advises or supposes a value, or tells of one occasion. It can't be contradicted.
ADVICE = re.compile(
    r"(?i)^\W*(?:(?:for|to|on|during|before|in) [^,]{1,60}, )?(?:please |just |then )?"
    r"(?:set|pass|try|add|put|export|scale|bump|raise|lower|increase|reduce|change|override|upgrade|run with)\b"
    rf"|\b(?:if|when|unless|once)\b(?:(?! we | it |{CROSSES})[^,])*$|\bsetting\b"
    r"|(?<!\bwe )\bset (?:the )?\S+ to\W*$|\bmake sure\b|\binstall\b"
    r"|\bto (?:set|raise|lower|bump|scale|upgrade|move|go)\b"
    r"|\b(?:could|would|might|will|want|consider|propose\w*|recommend\w*|tried)\b"
    r"|\b(?:(?:can|may) (?:be set|set|use|go|also))\b"
)
OCCASION = re.compile(
    r"(?i)\b(?:last (?:\w+day|week|month|quarter|year|spring|summer|autumn|fall|winter|time)|ago|yesterday|temporar\w+"
    r"|during|initially|at first|at launch|started (?:out )?(?:with|on|at)|took|saw|ran|sat"
    r"|peaked|reached|in the (?:\w+ )?(?:incident|outage)|for (?:a|an|the) (?:hour|day|night|weekend))\b"
)
