"""Strings that look like passwords, card numbers or keys. When in doubt, a string is one."""

import regex

HIDDEN = "<unk>"

_KEY_BLOCK = regex.compile(r"-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|\Z)", regex.DOTALL)
# After these, the rest of the line may be a phrase.
_ANNOUNCED = regex.compile(
    r"""(?ix) \b
    (?: (?: pass[ ]?phrase | (?:seed|recovery)[ ](?:phrase|words) ) [ ]* (?: [:=] | \bis\b ) \K .+
    | (?: pass[ ]?(?:word|code) | passwd | pwd | pw | passwort | kennwort | contraseña | senha
        | mot[ ]de[ ]passe | пароль | wachtwoord | api[ _-]?key | wi-?fi[ ](?:key|code) )
      (?: (?:[ ](?:for|to|of|on)(?:[ ]\w+){1,3}?)? [ ](?:is|was|ist|est|es)\b :? | 's\b | [ ]*[:=] )
      \s* \K \S+
    | \b (?: pin | secret | token ) [ ]* [:=] \s* \K \S+
    )"""
)
# Accounts and licences in groups: GB82 WEST 1234 5698 7654 32, 4111 1111 1111 1111.
_GROUPS = regex.compile(
    r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?|\b\d{4}(?:[ -]?\d){8,15}\b"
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
_DIGIT_IN_WORD = regex.compile(r"\p{L}\d+(?!s$)\p{L}")
_PLAIN_ADDRESS = regex.compile(r"https?://[\w.-]+((?:/[\w.-]*)*)(?!\S)")
_HUMP = regex.compile(r"\p{Ll}\p{Lu}")
_RANDOM = regex.compile(
    r"""(?x) [A-Z]{20} | [A-Za-z]{41} | (?i:[b-df-hj-np-tv-xz]{9})
    | \b [A-Z]{4,6} (?:-[A-Z]{4,6}){2} | \b [a-z]{4} (?:-[a-z]{4}){3} \b
    | [a-z][A-Z]{2,}[a-z]{2}"""
)
_SHORTEST_SECRET, _SHORTEST_MIXED = 6, 4


def without_secrets(text: str) -> str:
    """The text with HIDDEN in place of each secret."""
    for pattern in (_KEY_BLOCK, _ANNOUNCED, _GROUPS):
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
