"""The classes of words that tying a sentence to a key depends on. Each is a set of roots."""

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
