"""Proper capitals for the words of a lower-case model.

SCOWL lists both "john" and "John", and both "will" and "Will". The company that a word keeps in the
model decides between them: a logistic regression on its neighbours, fitted to the words that SCOWL
spells in only one way.
"""

from collections import defaultdict

import numpy as np
from scipy import optimize, sparse, special
from sphinx import Ngrams

_NEIGHBOURS = 4000
_PENALTY = 0.1
_COMMON_LEVEL = 70
_UNLISTED_LEVEL = 100
_EVERYDAY_LEVEL = 40
_ODDS_PER_LEVEL = 0.12


def proper_spellings(words: list[str], ngrams: list[Ngrams], levels: dict[str, int]) -> list[str]:
    """The spellings that have capitals, each after the lower-case one if that is the usual one."""
    capitalised: dict[str, list[str]] = defaultdict(list)
    for spelling in levels:
        if spelling != spelling.lower():
            capitalised[spelling.lower()].append(spelling)
    stems = [word.removesuffix("'s") for word in words]
    forms = [_best_form(capitalised[stem] or [stem.title()], levels) for stem in stems]
    small, capital = (
        np.array([levels.get(each, _UNLISTED_LEVEL) for each in spellings])
        for spellings in (stems, forms)
    )
    odds = _name_odds(ngrams, small, capital)
    odds += _ODDS_PER_LEVEL * (small - capital)
    # A possessive is spelled as its stem is, of which the model knows more.
    ids = {word: number for number, word in enumerate(words)}
    spellings = []
    for number, (word, stem, form) in enumerate(zip(words, stems, forms, strict=True)):
        listed = capital[number] <= _COMMON_LEVEL
        usual = odds[ids.get(stem, number)] > 0 or (listed and small[number] == _UNLISTED_LEVEL)
        if len(stem) < 3:  # Letters, and words such as "de", keep the company of names.
            usual &= capital[number] <= _EVERYDAY_LEVEL and small[number] > _COMMON_LEVEL
        if word.partition("'")[0] == "i":  # SCOWL also lists the letter.
            spellings.append(word.capitalize())
        elif word[0].isalpha() and (usual or listed):
            spellings += [word] * (not usual) + [form + word[len(stem) :]]
    return spellings


def _best_form(forms: list[str], levels: dict[str, int]) -> str:
    return min(forms, key=lambda form: (levels.get(form, _UNLISTED_LEVEL), not form.istitle()))


def _name_odds(ngrams: list[Ngrams], small: np.ndarray, capital: np.ndarray) -> np.ndarray:
    """Log odds that each word is a name, from the words before and after it."""
    is_name = (capital <= _COMMON_LEVEL) & (small > _COMMON_LEVEL + 10)
    is_ordinary = (small <= _COMMON_LEVEL) & (capital > _COMMON_LEVEL + 10)
    unigrams, bigrams = ngrams[:2]
    first, second = bigrams.rows.T
    joint = 10 ** (np.maximum(unigrams.logprobs, -9)[first] + bigrams.logprobs)
    pairs = sparse.csr_array((joint, (first, second)), (len(small), len(small)))
    common = np.argsort(-unigrams.logprobs)[:_NEIGHBOURS]
    kinds = sparse.csr_array(np.column_stack([is_name, is_ordinary]).astype(float))
    columns = [sparse.csr_array(np.ones((len(small), 1)))]
    for side in (pairs, pairs.T.tocsr()):
        shares = sparse.diags_array(1 / np.maximum(side.sum(axis=1), 1e-30)) @ side
        columns += [shares[:, common].sqrt(), (shares @ kinds).sqrt()]
    features = sparse.hstack(columns).tocsr()
    examples, labels = features[is_name | is_ordinary], is_name[is_name | is_ordinary]

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = examples @ weights
        loss = np.logaddexp(0, odds).sum() - odds @ labels + _PENALTY * weights @ weights
        return loss, (special.expit(odds) - labels) @ examples + 2 * _PENALTY * weights

    start = np.zeros(features.shape[1])
    return features @ optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
