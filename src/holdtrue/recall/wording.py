"""English words that a question uses whatever it is about."""

from holdtrue.index.terms import terms

# A small store can't tell that these are common, and a match on one alone answers nothing.
EVERYDAY = frozenset(
    terms(
        """able actually advice ago already always another anyone anything around ask available away back bad best
        better big come consider could current currently describe different doesn didn done during each else even
        ever every everything exactly explain feel few find first get give go good great guess handle happen help
        hey hi honestly idea important instead interested isn keep kind know let like likely little look lot make
        many may maybe mean mention might much must need never new next nice now often ok okay one option please
        pretty probably put question quite rather really recent recently recommend recommendation regarding
        remember remind right run say see seem set share show since someone something sort start still stuff
        suggest suggestion supposed sure take talk tell thank thing think time tip try type understand use usually
        versus vs want way well whether whose without wonder work year yes yet"""
    )
)
# Words that ask for a kind of memory rather than a subject: "what did we decide?"
TYPE_WORDS = {
    term: type
    for type, words in {
        "decision": "decide decision agree choose settle",
        "preference": "prefer preference",
        "procedure": "procedure",
        "": "save record learn note memory happen change capture write add fact",
    }.items()
    for term in terms(words)
}
