"""Strings that look like passwords, card numbers or keys. When in doubt, a string is one."""

import regex

HIDDEN = "<unk>"

_KEY_BLOCK = regex.compile(r"-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|\Z)", regex.DOTALL)
# People announce a secret in too many ways to list, and it may be a phrase, so the next 30 words of
# the line all go. After a heading such as "Password:", those of the next line do.
_ANNOUNCED = regex.compile(
    r"""(?ix) (?<!\p{L})
    (?: (?: pass[\h_-]?(?:word|code|phrase)s? | passwd | pwd | pw | passwort | kennwort | contraseña
          | senha | mot\hde\hpasse | пароль | wachtwoord | api[\h_-]?key | wi-?fi\h(?:key|code)
          | (?:seed|recovery|memorable)\h(?:phrase|words?) ) \b
      | (?: pin(?:\hnumber)? | code ) \h+ is \b
      | (?: pin | code | pass | secret | token ) (?= ["'\h]* [:=] )
    ) \K (?: (?:\h+is)? [\h:=?]* \R \s* )? [^\w\n]* \w \S* (?: \h+ \S+ ){0,29}"""
)
_NAMED_AFTER = regex.compile(r"(?i)(?<!\S)\S+(?= is (?:my|our|the) (?:\w+ )?pass(?:word|code)\b)")
# Accounts, cards and keys in groups: GB82 WEST 1234 5698 76, 4111 1111 1111 1111, JBSW Y3DP EHPK.
_GROUPS = regex.compile(
    r"""(?x) \b [A-Z]{2}\d\d (?:[ ][A-Z\d]{4}){2,7} (?:[ ][A-Z\d]{1,3}\b)?
    | \b \d{4} (?:[ -]?\d){8,15} \b
    | \b (?=[A-Z ]{0,18}\d) [A-Z\d]{4} (?:[ ][A-Z\d]{4}){3,} \b"""
)
_PIECE = regex.compile(r"(?<!\S)(?!\p{Lu}?\p{Ll}{0,23}[.,]?(?!\S))\S+")
_EDGES = "\"'“”‘’«»()[]{}<>.,;:!?*_…¿¡"
_EMAIL = regex.compile(r"[\w.+-]{1,40}@[\w-]+(?:\.[\w-]+)*\.\p{L}{2,}")
_SYMBOL = regex.compile(r"[!#$%^*+=?~|\\<>{}\[\]@&_:;]")
_LETTER = regex.compile(r"\p{L}")
_DIGIT = regex.compile(r"\d")
# 1990s, 250ml, COVID-19, 20-year-old.
_HARMLESS_PART = regex.compile(r"[\p{L}\p{M}'’]+|\d{1,2}|\d{1,4}'?\p{Ll}{1,2}")
_TIME = regex.compile(r"(?i)\d\d?[:.]\d\d[ap]\.?m")
_DIGIT_IN_WORD = regex.compile(r"\p{L}\d+(?!s$)\p{L}|\p{L}{3}\d")
_PLAIN_ADDRESS = regex.compile(r"https?://[\w.-]+((?:/[\w.-]*)*)(?!\S)")
_HUMP = regex.compile(r"\p{Ll}\p{Lu}")
_RANDOM = regex.compile(
    r"""(?x) [A-Z]{20} | [A-Za-z]{41} | [a-f]{12} | (?i:[b-df-hj-np-tv-xz]{9})
    | \b [A-Z]{4,6} (?:-[A-Z]{4,6}){2} | \b \p{L}{4,} (?:[-.]\p{L}{4,}){3}
    | [a-z][A-Z]{2,}[a-z]{2}"""
)
_SHORTEST_SECRET, _SHORTEST_MIXED = 6, 4


def without_secrets(text: str) -> str:
    """The text with HIDDEN in place of each secret."""
    for pattern in (_KEY_BLOCK, _NAMED_AFTER, _ANNOUNCED, _GROUPS):
        text = pattern.sub(f" {HIDDEN} ", text)
    return _PIECE.sub(lambda piece: HIDDEN if looks_secret(piece[0]) else piece[0], text)


def has_secret(text: str) -> bool:
    """For a text that is stored on purpose. A web address is judged by each part of its path."""
    text = _PLAIN_ADDRESS.sub(lambda address: address[1].replace("/", " "), text)
    return without_secrets(text) != text


def looks_secret(piece: str) -> bool:
    """For a piece of text between spaces."""
    core = piece.strip(_EDGES)
    if len(core) >= _SHORTEST_MIXED and _DIGIT_IN_WORD.search(core) and "@" not in core:
        return True
    if len(core) < _SHORTEST_SECRET - (piece[-1:] in "!?*") or not _LETTER.search(core):
        return False
    if _EMAIL.fullmatch(core) or _TIME.fullmatch(core):
        return False
    if _SYMBOL.search(core) or _RANDOM.search(core):
        return True
    if len(_HUMP.findall(core)) > (2 if len(core) < 16 else 1):
        return True
    parts = core.split("-")
    if _DIGIT.search(core):
        return len(parts) > 3 or not all(map(_HARMLESS_PART.fullmatch, parts))
    return core.count("/") > 1 or ("/" in core and len(core) > 20)


def may_be_stored(word: str) -> bool:
    """Numbers never are: any of them may be a PIN or a part of a card number."""
    return word.isalpha() or (_LETTER.search(word) is not None and not looks_secret(word))
