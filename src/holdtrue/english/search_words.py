"""The words that the index treats apart from the others."""

# Words that say nothing of a text's subject.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being both but by can could d did do
    does doing don for from had has have having he her here hers him his how i if in into is it its just ll m me
    more most my no nor not of off on once only or other our ours out over own re s same she should so some such t
    than that the their theirs them then there these they this those through to too under until up us ve very was
    we were what when where which while who whom why will with would you your yours""".split()  # noqa: SIM905
)
ACRONYMS = ("IT", "US", "WHO")  # in capitals, these are subjects after all
# English inflections that a stemmer can't undo. Forms that are words in their own right (left, saw) are left out.
IRREGULAR = dict(
    pair.split(":")
    for pair in """ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring
    built:build came:come caught:catch children:child chose:choose chosen:choose drawn:draw drew:draw driven:drive
    drove:drive eaten:eat fell:fall felt:feel flew:fly flown:fly forgot:forget forgotten:forget found:find
    froze:freeze frozen:freeze gave:give given:give goes:go gone:go got:get gotten:get grew:grow grown:grow
    heard:hear held:hold hid:hide hidden:hide indices:index kept:keep knew:know known:know learnt:learn led:lead
    lost:lose made:make meant:mean men:man met:meet paid:pay ran:run rebuilt:rebuild rewritten:rewrite
    rewrote:rewrite rode:ride said:say sang:sing seen:see sent:send shown:show slept:sleep sold:sell spent:spend
    spoke:speak swam:swim taken:take taught:teach thought:think threw:throw thrown:throw told:tell took:take
    understood:understand went:go women:woman won:win wore:wear written:write wrote:write""".split()  # noqa: SIM905
)
# Words that place something in time, as the answer to "when?" does.
TIME_WORD = (
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this|past|every) (?:\w+ )?"
    r"(?:night|week|weekend|month|year|summer|winter|spring|fall|autumn|morning|mon|tues?|wed|thu|fri|sat|sun)s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|june|july|august|september"
    r"|october|november|december|(?:19|20)\d\d|\d\d:\d\d|nightly|daily|weekly|monthly|years|months|weeks)\b"
)
# Words with which a memory claims to hold for every task, and words with which it gives a reason.
FOR_EVERY_TASK = frozenset(["always", "every", "all", "any", "everywhere", "everything", "must", "only"])
GIVES_A_REASON = frozenset(["because", "since", "so", "otherwise", "cost", "broke"])
