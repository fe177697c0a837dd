"""Whether a text speaks of its writer's own affairs or machine. In doubt it does: a wrong no is a leak."""

import re

from holdtrue.model.patterns import pattern

# Code and quoted messages are not the writer speaking.
_QUOTED = pattern(r"(?s:```.*?```)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|\w+://\S+")
# With these, "I" and "my" only say who did the work, or who thinks so.
_WORK_DONE = (
    r"added|adopted|agreed?|believe|built|changed|checked|chose|confirmed|created|decided|deleted|discovered|dropped"
    r"|fixed|found|guess|implemented|learn(?:ed|t)|measured|merged|migrated|noticed|picked|realised|realized|refactored"
    r"|removed|renamed|replaced|reverted|rewrote|split|suspect|switched|tested|think|tried|upgraded|verified|wrote"
)
_WORK = r"benchmarks?|changes?|commits?|experience|fix|guess|measurements?|opinion|patch|pr|tests?|understanding|view"
_AFFAIRS = (
    r"appointment|birthday|boss|bonus|children|computer|daughter|doctor|family|health|holidays?|husband|interview|kids?"
    r"|laptop|leave|mac(?:book)?|machine|manager|partner|pay|pc|performance review|raise|salary|son|vacation|wife"
    r"|workstation"
)
_PERSONAL = pattern(
    "|".join(
        (
            rf"(?<![\w./-])(?<!part )(?<!phase )(?<!type )(?-i:I|^i)(?=['’ ][a-z])"
            rf"(?!(?:['’]ve| have)?(?: just| also)? (?:{_WORK_DONE})\b)",
            rf"(?<![\w./-])my (?!(?:{_WORK})\b)|(?<![\w./-])(?-i:me|mine|myself)(?![\w/-]|\.\w)",
            # An agent writes about the person in the third person.
            rf"\buser['’]s (?:own |work |home |personal )?(?:{_AFFAIRS})\b",
            r"\buser (?:earns|lives in|works (?:from|at)|is (?:on (?:leave|holiday|vacation)|allergic|based in))\b",
            r"\b(?:on|of|from) this (?:machine|laptop|computer|mac|pc|workstation)\b|^this (?:machine|laptop)\b",
            # "My" and "I" in other widely spoken languages.
            r"\b(?:ich|mein(?:e[mnrs]?)?|je (?:suis|vais|préfère)|j['’]ai|minhas?|meus?|mijn) ",
            r"\b(?:я|мо[йяиеё]\w{0,2}|меня|мне) ",
            r"^(?:mon|ma|mes|mis?|(?:il|la) mi[oa]) [^\W\d]|私[のは]|僕[のは]|我的|^(?:내|나는|저는) ",
        )
    ),
    re.I | re.M,
)
# Accounts that belong to a server, a container or a CI job.
_NOBODYS = r"Shared|admin|app|circleci|deploy|ec2-user|git|gitlab-runner|jenkins|node|runner|site|ubuntu|vscode|web|www"
_HOME_FOLDER = pattern(rf"(?:(?<![\w.])/(?:Users|home)/|[A-Za-z]:\\Users\\)(?!(?:{_NOBODYS})\b)[\w.-]+[/\\]")


def is_personal(text: str) -> bool:
    return bool(_HOME_FOLDER.search(text) or _PERSONAL.search(_QUOTED.sub(" ", text)))
