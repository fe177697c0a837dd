"""Telling a credential that stands alone from a hash, an id or a long name."""

import re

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
