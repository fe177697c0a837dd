"""Classes of English words that the cues are built from."""

import re

from holdtrue.model import patterns


def any_of(words: str) -> str:
    """A pattern for any of these words or phrases, which are parted by a comma and white space."""
    return "(?:" + "|".join(" ".join(word.split()) for word in re.split(r",\s", words)) + ")"


def pattern(*alternatives: str) -> re.Pattern[str]:
    return patterns.pattern("|".join(alternatives), re.I)


NOT = r"(?:don'?t|do not)"
RATHER = r"(?:instead of|rather than|over|in favou?r of|not)"
ADVERBS = r"(?:(?:\w+ly|also|just|still|much|always|do|all|now|already|kind of|tend to|very much|even) ){0,2}"
# The start of a main clause, perhaps after a short phrase of time or place. What follows "why", "where" or "that"
# is only being talked about.
CLAUSE = (
    r"(?:^|[,;:–—] |\s- |\b(?:and|but) )(?:so )?"
    r"(?:(?:in|for|on|at|after|as|here|today|yesterday|last|this|from|since|\w+ly)\b(?: (?!if|wh|that)\S+){0,5}? )?"
)

# Verbs that ask for something new, whose "must" and "always" describe that thing.
CREATE = any_of(
    "add, build, create, implement, write, make(?! sure| a note), generate, design, scaffold, draft, set up"
)
# Verbs that ask for a piece of work.
WORK = any_of(
    f"""{CREATE}, fix, refactor, rewrite, convert, migrate, port, update, change, extend, review, investigate, debug,
    find, look, analy[sz]e, modify, replace, remove, delete, rename, move, split, extract, optimi[sz]e, summari[sz]e,
    translate, list, grep, search, explain, document, finish, revert"""
)
# Verbs that say how to work rather than what to do.
MANNER = any_of(
    """use, prefer, favou?r, avoid, keep, put, name, stick (?:to|with), default to, treat, follow, pin, prefix, indent,
    store, write, format, sign, squash, wrap, target, assume, spell, place, sort, order, group, limit, express"""
)
ORDER = any_of(
    f"""{WORK}, {MANNER}, {NOT}, never, always, only, run, re-?run, ask, check, include, show, tell, give, call, commit,
    push, test, lint, answer, reply, respond, return, log, bump, rebase, open, start, stop, leave, mention, confirm,
    verify, validate, regenerate, rebuild, tag, import, raise, throw, handle, clean, link, cite, read, wait, be, let,
    make sure, ensure, go, try, do(?! (?:we|you|I)), skip, set, take, get, warn, flag, pull, send, say, print, ping,
    branch, create, install, deploy, merge, quote, escape, mark, note, record, back up, think, plan, pick, choose"""
)
# What programmers make and have conventions for, in the plural or as a mass.
CRAFT = any_of(
    """commits, commit (?:messages|subjects|titles), prs, pr \\w+s, (?:pull|merge) requests, branches, releases,
    deploys, deployments, migrations, tests, test \\w+s, specs, functions, methods, classes, modules, components,
    endpoints, apis, handlers, services, packages, libraries, dependencies, deps, imports, exports, names, variables,
    constants, types, type (?:hints|annotations), queries, secrets, credentials, comments, docstrings, docs, code,
    documentation, scripts, configs?, feature flags, reviews, hotfixes, fixtures, mocks, (?:business )?logic, schemas,
    sql, css, helpers, enums, interfaces, identifiers, exceptions, timestamps, env(?:ironment)? var\\w+, lines,
    answers, replies, explanations, summaries, examples, diffs, emojis?, projects, repos, assertions, todos,
    (?:error|log) messages, hooks, controllers, views, structs, changelogs?, indentation, quotes, semicolons"""
)
PROJECT = r"(?:this|our|the) (?:whole |entire )?(?:repo(?:sitory)?|project|code ?base|monorepo|team|company|org|shop)\b"
# Phrases that widen a statement from the work at hand to all work.
EVERYWHERE = pattern(
    rf"\b(?:in|for|on|across|throughout|around) (?:{PROJECT}|(?:all|any|every|our|new|everything|anything)\b)",
    r"\b(?:around here|everywhere|anywhere|across the \w+|(?:project|repo|team|company)-wide)\b",
)
# Words that point at something on the screen now, which a later reader can't see.
POINTING = pattern(
    r"\b(?:this|these|those)\b(?! (?:repo|project|code ?base|monorepo|team|company|org|kind|sort|morning|machine))",
    r"\bthat (?:one|way|file|function|test|line|version|approach|name|change|option|idea|method|branch|commit|button)",
    r"\b(?:the|your) (?:first|second|third|last(?! (?:two|three))|other|latter|former|previous|simpler|same|wrong) \w",
    r"\b(?:your|the) (?:\w+ )?(?:suggestion|idea|plan|proposal|fix)\b(?! of record)|\byour (?:approach|version)",
    r"\b(?:option|plan|approach|variant) [a-d1-4]\b(?![,:] the)|\b"
    r"(?:what you|you just|(?<!and )(?<!or )(?:above|below))\b(?! \d)",
    r"^[^,;]*\b(?:with|use|prefer|like|love|hate|keep|do|fix|want) "
    r"(?:it|that|them|both|yours|mine|either|whatever|what)\b(?! (?:when|if|you|we)\b)",
)
# A name, a version or a piece of code: signs that a choice is about software.
NAMED = re.compile(r"(?<=\s)(?!I\b|\w+day\b)[A-Z]\w|\w[._/]\w|[a-z]\d|\bv?\d+\.\d")
# Words with which a speaker turns from the work to tell the agent something else.
ASIDE = any_of("btw, by the way(?=,| we| I), fyi, oh,?[ ]and, just so you know, before I forget, while I think of it")
# Words that open a sentence and add nothing to it.
FILLER = any_of(
    """ok(?:ay)?, alright, right, so, well, also, and, but, oh, ah, hey, yes, yeah, yep, no(?=,| no\\b), nope, actually,
    anyway, btw, by the way, fwiw, fyi(?! for), honestly, personally, seriously, again(?=[,:]), great(?=[,!]),
    good(?=[,!]), nice(?=[,!]), cool, perfect(?=[,!]), thanks(?! for), thank you(?! for), please, pls, plz,
    just so you know, (?:just )?to be clear, one more thing, one thing(?=[,:]), another thing, last thing,
    before I forget, heads up(?! for)(?: that)?, important(?=:), note(?=:), p\\.?s, hmm+, ugh, look(?=,), plus,
    (?:like|as) I said, for what it's worth, in any case, while I think of it, side note, quick note, reminder(?=:),
    just a reminder"""
)
# Words with which a cause, a decision or a rule is stated.
TELLING = pattern(
    r"\b(?:because|caused?|reason|since|due to|turns out|the (?:issue|problem|bug|fix|trick)|fixed by|instead|rather"
    r"|decid|decision|agreed|settled|must|never|always|only|cannot|can't|doesn't|won't|requires?|workaround|remember)"
)
# A preference that speaks of the person, or of all their work, and not of this project.
OF_THE_PERSON = pattern(
    r"^(?:I|my|(?:the )?user(?:'s)?) (?!.*\b(?:here|this (?:repo|project|code ?base))\w*\b)",
    r"\b(?:in|for|across|on) (?:all|every|any) (?:of )?(?:my |their |your )?(?:project|repo)",
)
OF_ONESELF = pattern(r"\b(?:I|me|my)\b")
ABOUT_THE_PROJECT = pattern(rf"\b(?:{PROJECT}|we|our)\b|(?<!from )\bhere\b")
