"""Onboard's and presage's predictors, from Debian's packages, as `suggest(text, k)`."""

import ctypes
import sys
from xml.etree import ElementTree

sys.path.append("/usr/lib/python3/dist-packages/Onboard")
import pypredict

START = "<s>"


def marked(text):
    return text.replace("\n", f" {START} ").split()


def distinct(words, k):
    return list(dict.fromkeys(word.lower() for word in words if not word.startswith("<")))[:k]


def stock_onboard():
    """Its English model alone, which does better on short messages than with a cache."""
    model, flags = pypredict.DynamicModel(), pypredict.LanguageModel
    model.load("/usr/share/onboard/models/en_US.lm")
    model.smoothing = "abs-disc"
    # Unless control words are asked for, a next word must have been seen in a bigram.
    options = flags.CASE_INSENSITIVE | flags.INCLUDE_CONTROL_WORDS

    def suggest(text, k):
        *before, prefix = text.rpartition("\n")[2].split(" ")
        return distinct(model.predict([START, *before, prefix][-4:], 2 * k + 4, options=options), k)

    return suggest


class TrainedOnboard:
    """A 4-gram mixed with Onboard's recency cache of the document, at weights tuned on dev."""

    def __init__(self, training_text):
        trained = pypredict.DynamicModel(4)
        trained.learn_tokens([START, *marked(training_text)])
        self._cache = cache = pypredict.CachedDynamicModel(3)
        trained.smoothing = cache.smoothing = "abs-disc"
        cache.recency_ratio = 0.5
        # As Onboard's WPEngine.py sets them.
        cache.recency_smoothing, cache.recency_halflife = "jelinek-mercer", 96
        cache.recency_lambdas = [0.404, 0.831, 0.444]
        self._mixture = pypredict.linint([trained, cache], [0.8, 0.2])
        self._finished, self._sentence = "", [START]

    def __call__(self, text, k):
        prefix = text[-100:].replace("\n", " ").rpartition(" ")[2]
        finished = text[: len(text) - len(prefix)]
        if not finished.startswith(self._finished):
            self._cache.clear()
            self._finished, self._sentence = "", [START]
        for token in marked(finished[len(self._finished) :]):
            self._sentence = [START] if token == START else [*self._sentence[-2:], token]
            for start in reversed(range(len(self._sentence))):
                self._cache.count_ngram(self._sentence[start:], 1, True)
        self._finished = finished
        return distinct(self._mixture.predict([*self._sentence, prefix], 2 * k + 4), k)


def stock_presage(work):
    """Its English model, set to learn nothing and to repeat suggestions."""
    settings = ElementTree.parse("/etc/presage.xml")
    settings.find("PredictorRegistry/PREDICTORS").text = "DefaultSmoothedNgramPredictor"
    settings.find("Selector/REPEAT_SUGGESTIONS").text = "yes"
    settings.find("Predictors/DefaultSmoothedNgramPredictor/DELTAS").text = "0.05 0.45 0.5"
    settings.write(work / "presage.xml")
    library, engine = ctypes.CDLL("libpresage.so.1"), ctypes.c_void_p()
    before, after = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1)
    read = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(lambda buffer: buffer)
    streams = (read, before, read, after)
    if library.presage_new_with_config(*streams, bytes(work / "presage.xml"), ctypes.byref(engine)):
        sys.exit("presage did not start.")

    def suggest(text, k, _kept_alive=streams):
        before.value = text.encode()[-1000:]
        found, words = ctypes.POINTER(ctypes.c_char_p)(), []
        if library.presage_predict(engine, ctypes.byref(found)):
            sys.exit("presage failed.")
        while word := found[len(words)]:
            words.append(word.decode(errors="replace"))
        library.presage_free_string_array(found)
        # It takes an apostrophe for the end of a word.
        stem = "".join(text.replace("\n", " ").rpartition(" ")[2].rpartition("'")[:2])
        return [stem + word for word in words[:k]]

    return suggest
