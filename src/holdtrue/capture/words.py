"""Classes of English words that the capture rules are built from."""

import re


def any_of(words: str) -> str:
    """A pattern for any of these comma-separated words or phrases."""
    return "(?:" + "|".join(" ".join(word.split()) for word in words.split(",")) + ")"


def pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.I)


# Verbs that ask for a piece of work. A turn that has one is a task, and its "must" and "should" are that task's.
WORK = any_of(
    """add, build, create, implement, write, make(?! sure| a note), fix, refactor, rewrite, generate, design, convert,
    migrate, port, update, change, extend, set up, scaffold, draft, review, investigate, debug, find, look, analy[sz]e,
    modify, replace, remove, delete, rename, move, split, extract, optimi[sz]e, summari[sz]e, translate, list"""
)
# Verbs that tell an agent how to behave, in the form that an order has.
ACT = any_of(
    rf"""{WORK}, use, run, keep, put, ask, check, prefer, avoid, include, show, tell, give, name, call, commit, push,
    pin, test, format, lint, document, explain, answer, reply, respond, wrap, return, log, bump, rebase, squash,
    open, start, stop, leave, follow, treat, mention, confirm, verify, validate, regenerate, rebuild, store, stick,
    default, assume, target, prefix, tag, sign, sort, import, raise, throw, handle, clean, link, cite, read, wait, be,
    let me know, make sure, ensure, go, try, do, don'?t, never, always, only, skip, set, take, get, warn, flag, pull"""
)
# Words that open a sentence and add nothing to it.
FILLER = any_of(
    """ok(?:ay)?, alright, right, so, well, also, and, but, oh, ah, hey, yes, yeah, yep, no(?=,| no), nope, actually,
    anyway, btw, by the way, fwiw, fyi(?! for), honestly, personally, seriously, again(?=[,:]), great(?=[,!]),
    good(?=[,!]), nice(?=[,!]), cool, perfect(?=[,!]), thanks, thank you, please, pls, plz, just so you know,
    just to be clear, to be clear, one more thing, one thing(?=[,:]), another thing, last thing, before I forget,
    heads up(?! for), important(?=:), note(?=:), ps, hmm+, ugh, look(?=,), then, plus, like I said, as I said"""
)
# Who else a habit or an opinion may belong to.
PEOPLE = any_of(
    """colleagues?, co-?workers?, teammates?, manager, boss, friends?, contractors?, reviewers?, interns?, lead, cto,
    maintainers?, authors?, folks, people, guys?, devs, developers, wife, husband, partner, brother, sister, teacher"""
)
# What a project has many of, and so has conventions for.
ARTEFACTS = any_of(
    """commits?, commit messages?, prs?, pull requests?, merge requests?, branch(?:es)?, releases?, deploys?,
    deployments?, migrations?, tests?, functions?, methods?, classes, modules?, components?, endpoints?, apis?,
    handlers?, services?, packages?, dependenc(?:y|ies), imports?, exports?, names?, variables?, constants?, types?,
    tables?, columns?, quer(?:y|ies), timestamps?, dates?, ids?, secrets?, credentials?, logs?, logging, errors?,
    exceptions?, comments?, docstrings?, docs, documentation, code, files?, scripts?, configs?, configuration, flags?,
    reviews?, changes?, features?, strings?, responses?, messages?, keywords?, images?, headings?, fixtures?, logic,
    styles?, schemas?, models?, fix(?:es)?, sql, css, access, calls?, helpers?, enums?, interfaces?, amounts?"""
)
# Phrases that widen a statement from this moment to the whole project, or to all time.
PROJECT = r"(?:this|our|the) (?:whole |entire )?(?:repo(?:sitory)?|project|code ?base|monorepo|team|company|org|shop)"
EVERYWHERE = (
    rf"\b(?:(?:in|for|on|across|throughout|around) (?:{PROJECT}|(?:all|any)(?: of)? (?:my|our) \w+)|around here"
    r"|(?:in|for) (?:our|all|any|every|new) \w+|everywhere|anywhere|across the \w+|project-wide|repo-wide)\b"
)
# Words that point at something on the screen now, which a later reader can't see.
POINTING = (
    r"\b(?:th(?:is|ese|ose)\b(?! (?:repo|project|code ?base|monorepo|team|company|org))"
    r"|that (?:one|way|file|function|test|line|version|approach|name|change|option|idea|method|branch|commit)"
    r"|(?:the|your) (?:first|second|third|last|other|latter|former|previous|old|new|simpler|same) (?:one|\w+)"
    r"|your (?:\w+ )?(?:suggestion|idea|plan|approach|version|proposal|fix)|(?:option|plan|approach|variant) [a-d1-4]"
    r"|what you|above|below)\b"
)
