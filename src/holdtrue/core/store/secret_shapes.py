"""The shapes of credentials. Every pattern starts at a literal or a word's edge and has bounded repeats.

They are our own, because the scanners that keep such lists are Go programs, or report findings without their
positions, and this gate runs on every write. docs/format.md compares them with a scanner's rules.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

# How services begin their keys and tokens. After one of these, 16 characters that spell nothing are enough.
_KNOWN_PREFIXES = (
    # models, and services around them
    "xai- gsk_ pplx- r8_ hf_ api_org_ csk- nvapi- tgp_v1_ pcsk_ llx- lsv2_ wandb_v1_ rpa_ cog_ apk_ apify_api_ sk_ "
    "ABSK bedrock-api-key- AQ.Ab tvly- fw_ BSA "
    # code hosts, CI and package registries
    "gldt- glrt- glptt- glcbt- glft- glffct- glimt- gloas- glsoat- glagent- GR1348941 BBDC- ATAT ATBB ATCT CCIPAT_ "
    "bkua_ bkaa_ bkct_ npm_ pypi-Ag rubygems_ CLOJARS_ AKCp cmVmd csa_ dckr_ squ_ sqp_ sqa_ sgp_ ddp_ API- "
    # clouds, hosts and databases
    "dop_v1_ doo_v1_ dor_v1_ LTAI HRKU- fo1_ fm1a_ fm1r_ fm2_ rnd_ nfp_ vcp_ vck_ vca_ vci_ vcr_ cfut_ cfat_ v1.0- "
    "tskey- pscale_ sbp_ sb_secret_ napi_ mdb_sa_sk_ CCDB1_ AstraCS: essu_ dapi pul- sha256~ SWMTKN- SWMKEY- ucat_ "
    # secret managers and monitoring
    "hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_eyJ AGE-SECRET-KEY- glc_ glsa_ eyJrIjoi dt0c01. sntrys_ sntryu_ "
    "NRAK- NRII- phx_ rootly_ waka_ ZXlKaGJHY2lP "
    # payments, mail and other applications
    "shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- EAAA EAAC EAAM FLWSECK pdl_live_ polar_ shippo_ EZAK EZTK duffel_ "
    "SG. xkeysib- re_ mlsn. key- lin_api_ ntn_ secret_ figd_ PMAK- p8e- pnu_ rdme_ fio-u- pina_ zpka_ os_v2_"
)
_PREFIXES = tuple(_KNOWN_PREFIXES.split())
# Most services follow one habit: a few short words, then a long run of noise. This finds those that we don't list.
_WORDS_THEN_NOISE = r"((?:(?:[a-z][a-z\d]{0,11}|[A-Z][A-Z\d]{0,11})[_.-]){1,4})(.{28,})"
_SAYS_CREDENTIAL = r"(?i)(?:^|[_.-])(?:(?:api)?key|token|secret|api|pat|sk)[_.-]"
_SAYS_PUBLIC = r"(?i)(?:^|[_.-])(?:sha\d+|md5|blake\w+|pk|pub|public|nonce|id)[_.-]"  # checksums, and what is published
_DISCORD_BOT = r"[MNO][\w-]{22,27}\.[\w-]{6,7}\.[\w-]{27,40}"
_FILE_NAME = r"\.[a-z]{2,4}$"
_SYLLABLE = r"[A-Z]?[a-z]+|[A-Z]+|\d+"
_LONGEST_MEAN_SYLLABLE = 3.3  # characters: about 2 in base 62 and hexadecimal, and 4 or more in names
UUID = r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"

# Values that only point at a secret: a placeholder, a variable of the shell or of a template, a call.
_POINTER = (
    r"""["'`]?(?:\[REDACTED|\$[{(]|\$[A-Z_][A-Z_\d]*\W*$|[<{]|%\(?\w+[%)]|\*+["'`]?$|\.\.\.|os\.|process\.env|[\w.]+\("""
    r"|(?i:\$(?:[a-z]+_)*(?:password|token|secret|key))\W*$)"
)
_NOTHING = r"(?i)(?:\W?(?:none|null|true|false|str|string|required|optional)|['\"]{2})\W*$"
# `settings.password` and `DB_PASSWORD` name a secret. `staging_password` may be one, except as a call's argument.
_NAMES_A_SECRET = (
    r"""["'`]?(?:\w+\.(?:[a-z]+[_.])*(?i:password|token|secret|key)|(?:[A-Z]+_)+(?:PASSWORD|TOKEN|SECRET|KEY))\W*$"""
)
_ARGUMENT = r"(?i)(?:[a-z]+_)*(?:password|token|secret|key)$"
_INSIDE_A_CALL = r"\w\([^()]*$"
_COUNT_OF_TOKENS = r"(?i)token\W+\d{1,6}\W*$"
# Keys that open nothing.
_HARMLESS_KEY = (
    r"(?i)(?:cache|primary|foreign|pub|public|publishable|idempotency|partition|sort|dedup\w*|host|gpg|pgp|object|s3"
    r"|kms|redis|row|site|recv|resource)[ _-]?$"
)

Match = re.Match[str]


def is_noise(text: str) -> bool:
    """Whether case and digits change too often for this to be made of words, a date or a version."""
    if re.search(UUID, text):
        return True
    syllables = re.findall(_SYLLABLE, text)
    is_choppy = sum(map(len, syllables)) < _LONGEST_MEAN_SYLLABLE * len(syllables)
    long_runs = re.findall(r"[A-Za-z\d]{10,}", text)
    return is_choppy and any(not run.isdigit() for run in long_runs) and not re.search(_FILE_NAME, text)


def is_opaque(text: str) -> bool:
    """Noise, or one unbroken run that is too long to be a word."""
    runs = re.findall(r"[A-Za-z\d]{20,}", text)
    return is_noise(text) or any(not re.fullmatch(r"[a-z]{0,15}(?:[A-Z]+[a-z]{1,15}\d{0,3})+", run) for run in runs)


def is_token(word: str) -> bool:
    """Whether a word is a credential by its own shape, with nothing around it to say so."""
    if word.startswith(_PREFIXES):
        body = word.removeprefix(next(filter(word.startswith, _PREFIXES)))
        if len(body) >= 16 and is_opaque(body):
            return True
    if re.fullmatch(_DISCORD_BOT, word):
        return is_noise(word)
    if not (parts := re.fullmatch(_WORDS_THEN_NOISE, word)) or re.search(_SAYS_PUBLIC, parts[1]):
        return False
    words, noise = parts.groups()
    # Hashes and UUIDs have one letter case, so in one case it takes a word that says what it is.
    return is_noise(noise) and (_has_both_cases(noise) or bool(re.search(_SAYS_CREDENTIAL, words)))


def is_issued_token(word: str) -> bool:
    """Whether a part of a path or a name is a credential: a known prefix, and noise that is no hash."""
    return word.startswith(_PREFIXES) and _has_both_cases(word) and is_noise(word)


def _has_both_cases(noise: str) -> bool:
    return len(re.findall(r"[a-z][A-Z]", noise)) >= 3


def _value(match: Match) -> str:
    return match[match.lastindex or 0]


def _text_before(match: Match) -> str:
    return match.string[max(0, match.start() - 80) : match.start()]


def _is_literal(match: Match) -> bool:
    return not re.match(_POINTER, _value(match))


def _is_assigned_secret(match: Match) -> bool:
    value = _value(match)
    is_argument = re.match(_ARGUMENT, value) and re.search(_INSIDE_A_CALL, _text_before(match))
    is_harmless = re.match(_NOTHING, value) or re.match(_NAMES_A_SECRET, value) or re.match(_COUNT_OF_TOKENS, match[0])
    return _is_literal(match) and not is_argument and not is_harmless


def _is_labelled_noise(match: Match) -> bool:
    is_harmless = match[0].lower().startswith("key") and re.search(_HARMLESS_KEY, _text_before(match))
    return not is_harmless and "://" not in _value(match) and is_opaque(_value(match))


class Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # lower-case text, without one of which it can't match
    pattern: str  # group 1, if there is one, is the secret
    confirm: Callable[[Match], bool] = _is_literal
    inside: str = ""  # a pattern for the only stretches of text to search


_ALWAYS = ("",)
_KEY_NAMES = (
    r"(?:passw(?:or)?d|passphrase|(?<=_)(?:pass|pwd)|(?-i:[Pp]wd|\bpw)|secret(?:[_-]?(?:access[_-]?)?key)?|token"
    r"|(?:api|access|account|private)[_-]?key)"
)
_PASSWORD_IN_OTHER_LANGUAGES = (
    *("passwort", "kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "hasło", "lösenord", "şifre"),
    *("пароль", "パスワード", "密码", "密碼", "비밀번호"),
)
_GAP = r"[^\S\r\n]{0,4}"  # no-break spaces too, as in text pasted from a page
# After a colon or a space comes prose, unless it is quoted, or is one long word with a digit or symbol in it.
_UNLIKE_PROSE = r"""(?=["'`]|(?=\S{6})[a-z_-]{0,40}(?:[\d!@#%^&/]|_pass))"""
_VALUE = (
    r"""("(?:[^"\\\n]|\\.){1,300}"|'[^'\n]{1,300}'|`[^`\n]{1,300}`"""
    r"""|[^\s"'`,;=>](?:(?!&\w{1,30}=|[)\]}]+(?!\w))[^\s"'`,;]){2,})"""
)
_LABEL = (
    r"(?:key|token|secret|password|auth|credential|creds|signature|(?<![a-z])(?:sig|pat))s?"
    r"(?:[_-](?!id|name|file|path|url|arn|hash|fingerprint)[a-z\d]{1,12}){0,2}"
)
_THEN = r"""["'`*]{0,3}(?: (?:for|of|in|on)(?: [\w-]{1,20}){1,3}?)?(?: (?:is|was)(?: now)?| to)?[ \t:=>"'`*(]{1,8}"""

# A password in a URL may hold `@` and `/`. It ends at the first `@` that a host plainly follows, or else at the last.
_HOST = r"(?:(?:localhost|[\w-]{1,63}(?:\.[\w-]{1,63}){1,9}|[\w-]{1,63}:\d{2,5})(?![\w.@-])|[\w-]{1,63}/[\w-]{0,63}\?)"
_URL_PASSWORD = rf"((?:(?!://)[^\s@]|@(?!{_HOST})){{1,200}}(?<!/)|[^\s/]{{1,200}}|[^\s@]{{1,200}})@(?=[\w\[])"
# A line of .pgpass is host:port:database:user:password. A key in Redis may look the same, but for its host and port.
_PGPASS_REST = r":(?:\*|[A-Za-z_][\w-]{0,62}):(?:\*|[A-Za-z_][\w.@-]{0,62}):([^\s`\"']{1,200})"
_PGPASS_HOST = r"(?<![\w:./*-])[\w./*-]{1,200}"

_BY_THEIR_OWN_FORM = (
    Shape(
        "private_key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,20000}+"
        r"(?:-----END [A-Z0-9 ]{0,50}-----)?",
    ),
    Shape("private_key", ("private-lines:",), r"Private-Lines: \d{1,3}\s{1,2}((?:[\w+/=]{1,80}(?:\r?\n|$)){1,200})"),
    Shape("private_key", ("ls0tls1crudjti",), r"LS0tLS1CRUdJTi[\w+/]{0,20}?(?:UklWQVRF|UFJJVkFU|SVZBVEUg)[\w+/=]{40,}"),
    Shape("url_password", ("://",), rf"://(?!\[REDACTED)[^\s:/]{{0,200}}:(?!\d+[/?#]){_URL_PASSWORD}"),
    Shape("password", ("pgpass",), rf"{_PGPASS_HOST}:(?:\d{{2,5}}|\*){_PGPASS_REST}"),
    Shape("password", (":543", "432:", ":6543:"), rf"{_PGPASS_HOST}:(?:\d?543\d|6432|6543){_PGPASS_REST}"),
    Shape("password", (":*:",), rf"(?<![\w:./*-])(?:\*|localhost|[\w-]{{1,63}}\.[\w.-]{{1,200}}):\*{_PGPASS_REST}"),
    Shape("url_password", ("://",), r"://([A-Za-z0-9]{32,200})@"),
    Shape("aws_key", ("akia", "asia", "abia", "acca", "a3t"), r"\b(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z\d])[0-9A-Z]{16}\b"),
    Shape("azure_key", ("q~",), r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{30,40}"),
    Shape("google_key", ("aiza", "ya29.", "gocspx-", "1//0"), r"\b(?:AIza|ya29\.|GOCSPX-|1//0)[\w-]{20,}"),
    Shape("github_token", ("gh", "github_pat_"), r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"),
    Shape("holdtrue_token", ("htw_",), r"\bhtw_[0-9a-f]{64}"),
    Shape("gitlab_token", ("glpat-",), r"\bglpat-[\w-]{16,}(?:\.\w{2,}){0,2}"),
    Shape("slack_token", ("xox", "xapp-"), r"\b(?:xoxe\.)?(?:xox[a-z]|xapp)-[\w%+/-]{10,}"),
    Shape("slack_webhook", ("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w+/]{20,})"),
    Shape(
        "webhook",
        ("webhook", "hooks.zapier"),
        r"(?:discord(?:app)?\.com/api/webhooks|\.office\.com/webhook\w{0,2}|hooks\.zapier\.com/hooks/catch)"
        r"/([\w@/-]{12,})",
    ),
    Shape(
        "stripe_key",
        ("k_live_", "k_test_", "k_prod_", "whsec_"),
        r"\b(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{12,}",
    ),
    Shape("api_key", ("sk-",), rf"(?<![\w-])sk-(?=[\w-]{{0,60}}?(?:[A-Z]|[a-z0-9]{{16}}|{UUID}))[\w-]{{20,}}"),
    Shape("jwt", ("eyj",), r"(?<![\w-])(?:[a-z]{1,12}[_-])?eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+){0,2}\.[\w-]*"),
    Shape("api_token", (":aa",), r"(?<!\d)\d{8,12}:AA[\w-]{30,}"),  # Telegram
    Shape("api_token", ("sk",), r"\bSK[\da-fA-F]{32}\b"),  # Twilio
    Shape("api_token", ("ac",), r"\bAC[\da-f]{32}:([\da-f]{32})\b"),  # Twilio, after its account
    Shape("api_token", ("pat",), r"\bpat[A-Za-z\d]{14}\.[\da-f]{64}\b"),  # Airtable
    Shape("api_token", ("-us",), r"\b[\da-f]{32}-us\d{1,2}\b"),  # Mailchimp
    Shape("api_token", ("00d",), r"\b00D[A-Za-z\d]{12,15}![\w.-]{40,}"),  # Salesforce
    Shape("api_token", (".atlasv1.",), r"\b\w{14}\.atlasv1\.[\w=-]{40,}"),  # Terraform
    Shape("api_token", ("a3-",), r"\bA3(?:-[A-Z\d]{5,11}){5,6}\b"),  # 1Password
    Shape(
        "api_token",
        _ALWAYS,
        r"(?<![\w/.+-])(?:AstraCS:)?\w[\w.~+/-]{19,}(?<!\.)={0,2}",
        lambda match: is_token(match[0]),
    ),
    # In a path, at the end of a longer name, or in Markdown's italics.
    Shape(
        "api_token",
        ("/", "_"),
        r"(?<=[/_])[a-z][a-z\d]{1,7}[_-][A-Za-z\d]{32,}",
        lambda match: is_issued_token(match[0]),
    ),
)

# Not past the end of the command: in `docker login && docker run -p 80:80`, the option is another's.
_OTHER_ARGUMENTS = r""" (?:(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\n;|&`"']){0,200}? )?"""
# With -b the password is the last operand: after a file and a name, or with -n after a name alone.
_HTPASSWD = (
    r"\bhtpasswd(?=(?: -\w{1,9}(?: \d{1,2})?){0,4} -\w{0,8}b)(?:(?=(?: -\w{1,9}){0,4} -\w{0,8}n)"
    r"(?: -\w{1,9}(?: \d{1,2})?){1,5}+|(?: -\w{1,9}(?: \d{1,2})?){1,5}+ \S{1,200}) \S{1,100} "
)
_IN_COMMANDS = (
    Shape("password", ("curl ",), r"""\bcurl [^\n]{0,200}?(?:-u|--user)[ =]?["']?[^\s:]{1,100}:([^\s"']{3,})"""),
    Shape("password", ("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[\w-]{{0,8}}{_OTHER_ARGUMENTS}-p(?!ort\b)(\S{{3,}})"),
    Shape("password", ("htpasswd ",), _HTPASSWD + _VALUE),
    Shape("password", ("chpasswd",), r"""\becho ["']?[\w.-]{1,60}:([^\s"']{3,})(?=["']? ?\| ?(?:sudo )?chpasswd)"""),
    Shape("password", ("zip ",), rf"\b(?:un)?zip{_OTHER_ARGUMENTS}-P {_VALUE}"),
    Shape("password", ("ldap",), rf"\bldap(?:search|add|modify|delete|whoami){_OTHER_ARGUMENTS}-w {_VALUE}"),
    Shape("password", ("sshpass ",), rf"\bsshpass -p {_VALUE}"),
    Shape("password", (" login ",), rf"\b(?:docker|podman|az|oc|registry) login{_OTHER_ARGUMENTS}-p {_VALUE}"),
    Shape("password", ("mongo",), rf"\bmongo(?:sh|dump|restore|export|import){_OTHER_ARGUMENTS}-p (?!-){_VALUE}"),
    Shape("password", ("redis-cli ",), rf"\bredis-cli{_OTHER_ARGUMENTS}(?:-a|--pass) {_VALUE}"),
    Shape("password", ("sqlcmd ",), rf"\bsqlcmd{_OTHER_ARGUMENTS}-P {_VALUE}"),
    Shape("password", ("sqlplus ",), r"\bsqlplus (?:-\w{1,9} ){0,3}\w{1,60}/([^\s@]{3,})"),
    Shape("password", ("smbclient ",), rf"\bsmbclient{_OTHER_ARGUMENTS}-U [^\s%]{{1,100}}%(\S{{3,}})"),
    Shape("password", ("pass:", "storepass ", "keypass "), rf" -(?:pass\w{{0,4}} pass:|storepass |keypass ){_VALUE}"),
    Shape("password", ("--password-stdin",), rf"\becho (?:-n )?{_VALUE}(?= ?\|[^\n]{{0,200}}--password-stdin)"),
)

_BY_WHAT_STANDS_BEFORE_THEM = (
    Shape(
        "bearer_token",
        ("bearer ", "authorization"),
        r"(?i:\bbearer (?=[a-z._~+/-]{0,40}\d)|authorization\W{1,4}(?:basic|token|bearer) )([\w.~+/=-]{16,})",
    ),
    Shape(
        "bearer_token",
        ("authorization",),
        r"(?i)authorization\W{1,4}(?:[\w-]{2,12} )?([\w.~+/=-]{8,})",
        lambda match: is_opaque(match[1]) or match[1].endswith("="),
    ),
    Shape(
        "cookie",
        ("cookie", " -b "),
        r"""=([^\s;"'`\[]{12,})(?<![.,)])""",
        lambda match: _is_literal(match) and (len(match[1]) >= 32 or is_opaque(match[1])),
        inside=r"(?i)(?:(?<!REDACTED:)cookies?\b|curl [^\n]{0,200}? -b )[^\n]{1,4000}",
    ),
    Shape(
        "cookie",
        ("sess", "sid="),
        rf"(?i)(?:sess(?:ion)?(?:_?id)?|(?<![a-z])sid)=(?!{UUID})([\w%.+/-]{{16,}}=*)",
        lambda match: is_opaque(match[1]),
    ),
    Shape(
        "password",
        ("pass", "pw", "secret", "token", "key"),
        rf"""(?i){_KEY_NAMES}["']?(?:{_GAP}(?::=|=>|=){_GAP}|\**:\**{_GAP}{_UNLIKE_PROSE}){_VALUE}""",
        _is_assigned_secret,
    ),
    Shape(
        "password",
        _PASSWORD_IN_OTHER_LANGUAGES,
        rf"(?i)(?:{'|'.join(_PASSWORD_IN_OTHER_LANGUAGES)}){_GAP}(?:[:=：]|ist|es|est|é|は|是){_GAP}{_UNLIKE_PROSE}{_VALUE}",
        _is_assigned_secret,
    ),
    # A line of YAML, whose value may be a plain word.
    Shape(
        "password",
        ("password: ",),
        r"(?m)(?:(?i:_password)|^[ \t]{0,20}password): (\S{3,100})\r?$",
        _is_assigned_secret,
    ),
    Shape(
        "password",
        ("password ", "passphrase ", "secret_access_key ", "--token ", "--api-key "),
        r"(?i)(?:pass(?:word|phrase) is:?|--(?:\w{1,20}-){0,2}password|--token|--api-key|secret_access_key)"
        rf" {_UNLIKE_PROSE}{_VALUE}",
        _is_assigned_secret,
    ),
    # A setting whose name and value are two fields, as in Kubernetes, ECS and .NET.
    Shape(
        "password",
        ("value",),
        rf"""(?i)\b(?:name|key)["']?[:=] ?["']?[\w.:-]{{0,60}}?{_KEY_NAMES}["']?,?\s{{1,40}}["']?value["']?[:=] ?"""
        + _VALUE,
        _is_assigned_secret,
    ),
    Shape("password", ("env ",), rf"\bENV \w{{0,60}}(?:PASSWORD|SECRET|TOKEN) {_VALUE}", _is_assigned_secret),
    # In a table or a sentence, with nothing between: only what has both cases and a digit is taken for one.
    Shape(
        "password",
        ("password ",),
        r"(?i:password) (?:\| )?(?=\S{0,40}[a-z])(?=\S{0,40}[A-Z])(?=\S{0,40}\d)([\w!@#%^&*]{8,40})(?=[.,;]?(?!\S))",
    ),
    Shape("password", ("auth=(",), r"""\bauth=\([^,\n]{1,100}, ?("[^"\n]{1,300}"|'[^'\n]{1,300}')"""),
    Shape("url_password", ("@tcp(", "@unix("), r"(?<![\w\[])\w{1,60}:([^\s\[]{1,200})@(?:tcp|unix)\("),
    Shape("password", ("<password>",), r"(?i)<password>([^<\n]{1,300})</"),
    Shape("password", ("machine ",), r"\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password (\S{3,})"),  # .netrc
    Shape(
        "password", ("identified ", "password '"), r"(?i:identified(?: with \w{1,30})? by|password) ('[^'\n]{1,300}')"
    ),
    *_IN_COMMANDS,
    # Noise after a word such as "key", in a setting or a sentence.
    Shape(
        "api_token",
        ("key", "token", "secret", "password", "auth", "cred", "sig", "pat"),
        rf"(?i){_LABEL}{_THEN}([\w+][\w.~+/%:!|-]{{15,}}(?<![.:!])={{0,2}})",
        _is_labelled_noise,
    ),
)
CREDENTIALS = (*_BY_THEIR_OWN_FORM, *_BY_WHAT_STANDS_BEFORE_THEM)

# Not an address: a login on a host, or a file such as logo@2x.png.
EMAIL = Shape(
    "email",
    ("@",),
    r"(?:(?<![\w.+/:-])|(?<=mailto:))(?<!ssh )(?<!scp )(?!git@)[\w.+-]{1,64}@(?!\dx\.)"
    r"(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}\b",
)
