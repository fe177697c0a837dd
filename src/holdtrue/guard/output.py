"""The lines of a command's output that tell what went wrong. Output is untrusted text, of any size."""

import re

_READ_AT_EACH_END = 100_000  # characters
_LINE_CHARS = 240
_MOST_LINES = 6
# What only a terminal reads: colours, links and window titles, and the change of character set in `tput sgr0`.
_ESCAPES = r"\x1b(?:\[[0-9;:?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)"
_PUNCTUATION = dict.fromkeys(map(ord, "\0\a\b!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”"), " ")
# How tools of any language name a failure: a class or code (`OSError`, `ERR_PNPM_X`, `ORA-01400`, `E0502`) ...
_NAMED = r"[a-z](?:Error|Exception)\b|\bERR_|\bE[A-Z]{4,}\b(?<!ERROR)(?=:| [a-z])|\b[A-Z]{1,5}-?\d{3,5}\b:"
# ... a label ...
_LABELLED = r"\b(?:error|fatal|panic|exception|fail(?:ed|ure)?|fault|abort(?:ed)?|err!)(?:\b|(?<=!))|^e: |^e   "
# ... or words of refusal.
_REFUSED = (
    r"\b(?:cannot|can't|could ?n[o']t|unable to|not found|no such|denied|refused|rejected|timed? ?out|invalid|killed"
    r"|forbidden|unauthori[sz]ed|missing|undefined|exceed\w*|overflow\w*|mismatch|conflict|out of memory|already in use"
    r"|does ?n[o']t (?:exist|match)|not allowed|expired)\b"
)
# Lines that only count failures, or point at a place in the code.
_TALLY = (
    r"\b\d+ (?:errors?|fail\w+|passed|warnings?|examples?)\b|\bexit(?:ed with)? (?:code|status)\b"
    r"|^(?:build |test )?fail(?:ed|ures?)?\W*(?:in \w+)?$|^at \S+|^from \S+:\d|^file \"|^traceback \("
)


def telling_lines(output: str) -> list[str]:
    """A few lines of a failure, the most telling first. Where none stands out, the last ones."""
    lines = _lines(output)
    scores = [_score(line) for line in lines]
    for at, score in enumerate(scores[:-1]):  # a heading such as "ArgumentError:" has its message on the next line
        if score > 1 and _announces(lines[at]) and not scores[at + 1] and not re.search(_TALLY, lines[at + 1].lower()):
            scores[at + 1] = score - 0.5
    best = sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])
    return [lines[at] for at in best[:_MOST_LINES]] or lines[:-4:-1]


def looks_failed(output: str) -> bool:
    """For a client that gives no exit status: whether any line reports a failure."""
    return any(map(_score, _lines(output)))


def ends(text: str, chars: int) -> str:
    """The text, or so many characters of its start and of its end."""
    return text if len(text) <= 2 * chars else f"{text[:chars]}\n{text[-chars:]}"


def plain_words(text: str) -> str:
    """A text with case, colour and punctuation aside, and a space at each end, so that only whole words match."""
    return f" {' '.join(re.sub(_ESCAPES, '', text).lower().translate(_PUNCTUATION).split())} "


def _lines(output: str) -> list[str]:
    plain = re.sub(_ESCAPES, "", ends(output, _READ_AT_EACH_END))
    return list(dict.fromkeys(filter(None, (" ".join(line[:_LINE_CHARS].split()) for line in plain.splitlines()))))


def _score(line: str) -> float:
    lowered = line.lower()
    signs = ((3, _NAMED, line), (2, _LABELLED, lowered), (1.5, _REFUSED, lowered))
    score = sum(weight for weight, sign, text in signs if re.search(sign, text))
    return 0 if not score or (score < 3 and re.search(_TALLY, lowered)) else score


def _announces(line: str) -> bool:
    return line.endswith(":") or len(line.split()) <= 6
