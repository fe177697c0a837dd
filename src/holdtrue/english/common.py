"""Words that say nothing of the subject. A small store can't tell that they are common: each may be in one memory."""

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
