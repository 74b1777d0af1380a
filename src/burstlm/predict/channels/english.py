"""What the corrector knows of English. With another language, the plain edits still apply."""

import re

# Spellings of one sound.
_SOUNDS = """
f ph gh ff, k c ck ch, s c z sc, j g dg, n kn gn, r wr, w wh, m mb, sh ti ci ch, ch tch, x ks cks,
ee ea ie ei e, y ey ie ee i, ai ay a ei eigh, i igh, ite ight, o oa ow oe, oo u ew ue ou, ow ou,
er ur ir or ar, er re a, or aw au ore oor our, ort ought aught, oi oy, ed d t, le el al l, th f,
ere eir ear air are eyre, b d, m n, qu kw, ce se s, o u, o a
"""
# Whole words that English writers mix up, however many edits apart they are.
_CONFUSED = """
to too two, no know, one won, there their they're, your you're, its it's, of off, then than,
were where we're wear, here hear, for four, by buy, new knew, whole hole, our are hour, sure shore,
whose who's, accept except, affect effect, lose loose, passed past, right write, through threw,
weather whether, which witch, would wood, ate eight, quite quiet, peace piece, allowed aloud,
his he's, break brake, see sea, son sun, been bean, week weak, meet meat, road rode, heard herd
"""
SOUNDS = [group.split() for group in _SOUNDS.split(",")]
CONFUSED = {word: group.split() for group in _CONFUSED.split(",") for word in group.split()}
KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
VOWELS = "aeiouy"

_SHORTHAND = """
afaik afk aka asap atm bc bday brb btw cya dm dunno fwiw fyi gf gg gtg hbu idc idk iirc ikr ily imho
imo irl jk kk lmao lmk lol msg ngl np nvm ofc omg omw pls plz ppl rn rofl smh srsly tbd tbh tho thru
thx tldr tmrw ttyl ty txt ur wtf xoxo
"""
SHORTHAND = frozenset(_SHORTHAND.split())
"""It is meant as it is typed, though few word lists have it."""

ROMAN_NUMERAL = re.compile(r"(?=..)x{0,3}(?:i[xv]|v?i{0,3})")
INFLECTION = re.compile(r"(?<=\w\w\w)e?(?:'?s|d)?$")
DIALECT = re.compile(r"(?<=\wo)u(?=r)|(?<=l)l|[ao](?=e)|(?<=og)ue|(?<=[iyn])[szc](?=[eia])|re|er")
"""Without these letters, a British spelling and its American twin are the same."""
S_OF_ISE = re.compile(r"(?<=\w{3}[iy])s(?=e[rd]?s?$|ing$|ations?$)")
