"""What a purge means for conversations: which of their words repeat its text, and which turns stay left out."""

import re
from functools import lru_cache

from holdtrue.core.store.journal import Bucket, Purging, never
from holdtrue.model.sentences import sentences

_WORD = r"[a-z\d]+|[^\W_]"  # a letter of another script stands alone, since some have no spaces
_ORDINARY_WORD = r" [a-z]{1,12} "  # such as "pnpm", which unrelated texts have too
_FEWEST_WORDS = 4  # of a single sentence, for it to count without the rest of its text
# When each turn, by its key, or each conversation, by its id, was purged. The transcript still has it.
PURGED: Bucket[str] = Bucket("purged turns", erase_if=never)


def repeats(purging: Purging, text: str) -> bool:
    """Whether a text has a purged one, or a sentence of it, case and punctuation aside."""
    words = _words(text)
    return any(
        phrase == words if re.fullmatch(_ORDINARY_WORD, phrase) else phrase in words for phrase in _phrases(purging)
    )


@lru_cache(maxsize=1)
def _phrases(purging: Purging) -> tuple[str, ...]:
    parts = (sentence for text in purging.texts for sentence in sentences(text))
    long_enough = (sentence for sentence in parts if len(sentence.split()) >= _FEWEST_WORDS)
    return tuple(phrase for phrase in map(_words, (*purging.texts, *long_enough)) if phrase.strip())


def _words(text: str) -> str:
    """With a space on both sides of each word, so that only whole words match."""
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "
