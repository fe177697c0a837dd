"""The commonest words, which say nothing of a subject, and tell English from other languages."""

import re

# A small store can't tell that these are common: each may be in one memory.
IN_QUESTIONS = """
    able actually advice ago already always another anyone anything around ask available away back bad best better
    big come consider could current currently describe different doesn didn done during each else even ever every
    everything exactly explain feel few find first get give go good great guess handle happen help hey hi honestly
    idea important instead interested isn keep kind know let like likely little look lot make many may maybe mean
    mention might much must need never new next nice now often ok okay one option please pretty probably put
    question quite rather really recent recently recommend recommendation regarding remember remind right run say
    see seem set share show since someone something sort start still stuff suggest suggestion supposed sure take
    talk tell thank thing think time tip try type understand use usually versus vs want way well whether whose
    without wonder work year yes yet
"""
IN_ANY_PROJECT = """
    able add already always anything app back bad better big call change check class code come command create
    current data default delete different directory done each else error even every exception exit expected explain
    fail failure fatal feel file find first fix folder found function get give go good got happen help instead just
    keep know last let lib like line list little long look lot main make many maybe mean message method might module
    move much must name need never new next nice now number ok okay old one open output please problem project put
    py quick read really remove result return right run say script see set short show small something src start
    still stuff sure take tell test text thanks thing think time tmp try two type update use user value version want
    warning way well without work write wrong yes
"""
# Words that ask for a kind of memory rather than a subject: "what did we decide?"
FOR_TYPES = {
    "decision": "decide decision agree choose settle",
    "preference": "prefer preference",
    "procedure": "procedure",
    "": "save record learn note memory happen change capture write add fact",
}

# The commonest short words of English, and those of other languages that mean nothing in English or in code.
_ENGLISH = "the an of to is are was be and or for with that this it we you not on in from when never always use"
FOREIGN_STOP_WORDS = frozenset(
    """der die das den dem des und ist sind nicht ein eine einen mit von zu zum zur auf im wir ich bitte nie immer wird
    werden oder aber auch bei nach wenn dass wie kein keine für über
    le la les un une du et est sont pas ne nous je tu vous dans pour sur avec que qui au aux ce cette jamais toujours à
    el los las una del es en por para con se su lo al como nunca siempre pero este esta más
    um uma da das dos em na não com ao sempre il di che gli della nel sono mai alla è
    de het een van niet voor naar zijn wij ik altijd nooit och att inte är på för og ikke til
    nie na jest się że jak nigdy zawsze bir ve bu için ile asla yang dan untuk tidak dengan ini
    и в во не на с со по к у о из за от для до при что как это этот мы я ты вы он она мне нам или но а бы же ли так
    только все всё нужно надо можно пожалуйста никогда всегда""".split()  # noqa: SIM905
)
_CODE = r"`[^`]*`|\S*[/_=.]\w\S*"
_FIRST_UNSPACED = "\u0e00"  # Thai, and later Chinese and Japanese
_FOREIGN_SHARE = 0.15  # of the words


def is_english(text: str) -> bool:
    """Text that gives no sign of its language, such as a few keywords, counts as English."""
    words = re.findall(r"[^\W\d_]+", re.sub(_CODE, " ", text[:2_000]).casefold())
    foreign = sum(map(_foreignness, words))
    english = len(set(words).intersection(_ENGLISH.split()))
    return not foreign or foreign < max(min(2, len(words)), _FOREIGN_SHARE * len(words), english + 1)


def _foreignness(word: str) -> float:
    """In a script without spaces, about two characters make a word."""
    return len(word) / 2 if min(word) >= _FIRST_UNSPACED else not word.isascii() or word in FOREIGN_STOP_WORDS
