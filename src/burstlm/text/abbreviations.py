"""The words that decide whether a full stop ends a sentence.

Stored models depend on these lists, so they must never change. No word has over eight bytes.
"""

import numpy as np

from burstlm.base.arrays import Bytes
from burstlm.base.borrowing import inline
from burstlm.text.spaced import widened

UNLISTED, LEADING, ORDINARY, NUMBERING, OPENER = range(5)
AS_ABBREVIATION, AS_OPENER = 1, -1

_WORDS = {
    # Abbreviations that lead up to something, and so never end a sentence.
    LEADING: """
        Mr Mrs Ms Mx Messrs Dr Drs Prof Rev Msgr Fr Hon Pres Gov Govs Sen Sens Rep Reps Atty Supt
        Gen Brig Col Maj Capt Cmdr Cdr Lt Lieut Sgt Cpl Pvt Pfc Spc Adm Det Insp Mt Mme Mlle Sra
        Srta Dra Hr Sig Ing mr mrs dr prof vs v cf viz e.g i.e E.g I.e bzw vgl z.B d.h
        MR MRS DR
        """,
    ORDINARY: """
        Jr Sr Esq St Ste Ft Ave Blvd Rd Inc Corp Co Cos Ltd Bros Dept Univ Assn jr sr st inc corp
        ltd etc approx dept misc ft lb lbs oz hrs sq ca usw JR ST INC CORP LTD
        Jan Feb Apr Aug Sep Sept Oct Nov Dec Tues Thurs Fri
        Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Ky La Md Mass Mich Minn Miss Mo Mont
        Neb Nev Okla Ore Pa Tenn Va Vt Wash Wis Wyo W.Va
        """,
    # Abbreviations only before a number.
    NUMBERING: "No Nos Nr Art Ch Eq Fig Figs Sec Vol Vols Mar Jun Jul ch eq fig vol p pp",
    # After an ordinary abbreviation or an initial, these start a new sentence.
    OPENER: """
        A After Also Although An And Are As At Because Before Both But By Can Did Do Does During
        Each For From He Her Here His How However I If In Is It Its Let Many Most My No Not Now On
        Once One Other Our Please She Since So Some Such That The Their Then There These They This
        Those Though To Today We What When Where Which While Who Why With Yes Yet You Your
        """,
}

# Rows of a word's bytes as an integer and its role, in order. Openers are told apart by sign,
# since "No" has two roles.
_ROLES = np.array(
    sorted(
        (
            int.from_bytes(word.encode(), "big")
            * (AS_OPENER if role == OPENER else AS_ABBREVIATION),
            role,
        )
        for role, words in _WORDS.items()
        for word in words.split()
    ),
    np.int64,
)


@inline
def role_of(text: Bytes, start: int, stop: int, sign: int) -> int:
    """The role of `text[start:stop]`, AS_ABBREVIATION or AS_OPENER."""
    if stop - start > 8 or text[start] > 127:
        return UNLISTED
    key = widened(0)
    for position in range(start, stop):
        key = key << 8 | text[position]
    key *= sign
    low, high = 0, len(_ROLES)
    while high - low > 1:
        middle = (low + high) >> 1
        if _ROLES[middle, 0] <= key:
            low = middle
        else:
            high = middle
    return _ROLES[low, 1] if _ROLES[low, 0] == key else UNLISTED
