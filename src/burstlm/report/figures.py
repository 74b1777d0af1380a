"""The figures of Church's talk, redrawn from a study. This module needs Matplotlib."""

import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from burstlm.base.arrays import Array
from burstlm.burstiness import formulas
from burstlm.burstiness.experiment import BIG
from burstlm.report.findings import Findings

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_BLUE, _ORANGE, _GREEN, _RED, _GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"
_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 10,
    "legend.frameon": False,
    "lines.markersize": 4,
    "svg.fonttype": "none",  # The viewer's fonts cover more scripts than Matplotlib's.
    "svg.hashsalt": "burstlm",
    "text.parse_math": False,  # A word may have dollar signs.
    "text.usetex": False,
}
_MOST_POINTS = 1500
_STEADY_DF = 20
_DF_LABEL = "Document frequency in other text"


class Drawing(NamedTuple):
    title: str
    caption: str
    draw: Callable[[Findings], Figure | None]


def rendered(name: str, findings: Findings, format: str) -> bytes | None:
    """A figure as PNG or SVG, or None if the study has nothing to put in it."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        if format == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = DRAWINGS[name].draw(findings)
        if figure is None:
            return None
        image = io.BytesIO()
        undated = {"Date": None} if format == "svg" else None
        figure.savefig(image, format=format, dpi=130, metadata=undated)
    return image.getvalue()


def _panels(columns: int = 1, rows: int = 1, height: float = 3.9) -> tuple[Figure, list[Axes]]:
    figure = Figure((9.5, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def _label(word: str) -> str:
    visible = "".join(letter if letter.isprintable() else "\ufffd" for letter in word)
    return visible if len(visible) <= 30 else f"{visible[:29]}…"


def _line(axes: Axes, x: Array, y: Array, label: str, colour: Any, style: str = "o-") -> None:
    shown = (x > 0) & (y > 0)
    axes.plot(x[shown], y[shown], style, color=colour, label=label)


def _logarithmic(axes: Axes, which: str = "xy") -> None:
    """With plain numbers on the ticks. An axis with nothing above zero stays linear."""
    for name in which:
        if np.isfinite(getattr(axes.dataLim, f"minpos{name}")):
            axes.set(**{f"{name}scale": "log"})
            axis = getattr(axes, f"{name}axis")
            plain = FuncFormatter(lambda value, _: f"{value:,.10f}".rstrip("0").rstrip("."))
            axis.set_major_formatter(plain)
            low, high = axis.get_view_interval()
            axis.set_minor_formatter(plain if high < 6 * low else NullFormatter())


def _bursts(findings: Findings) -> Figure | None:
    if not findings.occurrences:
        return None
    figure, panels = _panels(2, len(findings.occurrences), 2.6)
    unit = findings.study.unit
    for row, (word, counts) in enumerate(findings.occurrences.items()):
        across, spread = panels[2 * row : 2 * row + 2]
        starts = np.arange(0, len(counts), len(counts) // _MOST_POINTS + 1)
        peaks = np.maximum.reduceat(counts, starts)
        across.vlines(starts[peaks > 0] + 1, 0, peaks[peaks > 0], color=_BLUE, linewidth=1)
        title = f"“{_label(word)}”: {counts.sum():,} times in {np.count_nonzero(counts):,} {unit}s"
        across.set(title=title, xlabel=unit.capitalize(), ylabel="Instances")
        across.set(xlim=(0, len(counts) + 1), ylim=(0, max(counts.max() * 1.05, 4)))
        k = np.arange(min(max(counts.max(), 4), 40) + 1)
        mean, present = np.array([counts.mean()]), np.array([np.mean(counts > 0)])
        observed = np.bincount(counts, minlength=len(k))[k]
        spread.bar(k, observed, color=_BLUE, alpha=0.55, label="Counted")
        for label, colour, tails in [
            ("Poisson", _RED, formulas.poisson_tails(mean, len(k))),
            ("Negative binomial", _GREEN, formulas.negative_binomial_tails(mean, present, len(k))),
        ]:
            spread.plot(k, -np.diff(np.append(1, tails)) * len(counts), color=colour, label=label)
        _logarithmic(spread, "y")
        spread.set(xlabel=f"Instances in a {unit}", ylabel=f"{unit.capitalize()}s")
        spread.set_ylim(0.1, 2 * len(counts))
        for axis in across.xaxis, across.yaxis, spread.xaxis:
            axis.set_major_locator(MaxNLocator(6, integer=True))
    panels[1].legend()
    return figure


def _neighbourhoods(findings: Findings) -> Figure:
    figure, (axes,) = _panels()
    table = findings.neighbourhoods
    for name, colour in [
        ("history", _BLUE),
        ("neighbourhood", _ORANGE),
        ("prior", _GREY),
        ("otherwise", _GREEN),
    ]:
        _line(axes, table["df"], table[name], name.capitalize(), colour)
    _logarithmic(axes)
    axes.set(xlabel=_DF_LABEL, ylabel="Pr(word in test)")
    axes.legend()
    return figure


def _methods(findings: Findings) -> Figure:
    figure, (scatter, curves) = _panels(2)
    words = findings.words
    steady = np.flatnonzero(words["df1"] >= min(_STEADY_DF, words["df1"].max() // 2))
    words = words.take(steady[:: len(steady) // _MOST_POINTS + 1])
    scatter.plot(words["positive"], words["positive2"], ".", color=_BLUE, alpha=0.35, mew=0)
    scatter.plot([0, 1], [0, 1], color=_GREY, linewidth=1, label="Equal")
    scatter.plot([0.5, 0, 1], [1, 0, 0.5], "--", color=_GREY, linewidth=1, label="Factor of two")
    scatter.set(xlabel="Method 1: Pr(test | history)", ylabel="Method 2: Pr(k ≥ 2 | k ≥ 1)")
    scatter.legend(loc="lower right")
    table = findings.by_frequency
    for name, label, colour in [
        ("positive3", "Pr(k ≥ 3 | k ≥ 2)", _GREEN),
        ("positive2", "Pr(k ≥ 2 | k ≥ 1)", _ORANGE),
        ("positive", "Pr(test | history)", _BLUE),
    ]:
        _line(curves, table["df1"], table[name], label, colour)
    _line(curves, table["df1"], table["poisson2"], "Poisson Pr(k ≥ 2 | k ≥ 1)", _RED, "--")
    _logarithmic(curves)
    curves.set(xlabel=_DF_LABEL, ylabel="Probability")
    curves.legend()
    return figure


def _shares(findings: Findings) -> Figure:
    figure, (axes,) = _panels()
    shares = np.unique(findings.shares["history"])
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 0.85, len(shares)))
    for share, colour in zip(shares, colours, strict=True):
        table = findings.shares.take(findings.shares["history"] == share)
        _line(axes, table["df1"], table["positive"], f"{share:.0%}", colour)
    _logarithmic(axes)
    axes.set(xlabel=_DF_LABEL, ylabel="Pr(test | history)")
    figure.legend(title="History", loc="outside right center")
    return figure


def _repeats(findings: Findings) -> Figure | None:
    table = findings.bins.take(findings.bins["words"] >= 5)
    figure, (axes,) = _panels(height=3.2)
    for df, colour in (2, _GREY), (3, _GREEN), (5, _BLUE), (6, _ORANGE):
        rows = table.take(table["df1"] == df)
        if rows.height:
            axes.plot(rows["df2"], rows["positive"], "o-", color=colour, label=f"df1 = {df}")
    if not axes.lines:
        return None
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="df2: how many hold the word twice", ylabel="Pr(test | history) in other text")
    axes.set_ylim(bottom=0)
    axes.legend()
    return figure


def _sizes(findings: Findings) -> Figure:
    figure, (sweep, strata) = _panels(2, height=3.4)
    sweep.plot(findings.sizes["k"], findings.sizes["gain"], color=_ORANGE)
    _logarithmic(sweep, "x")
    sweep.set(xlabel="Near documents, k", ylabel="Bits gained about each test part")
    sweep.set_ylim(bottom=0)
    table = findings.holders
    _line(strata, table["holders"], table["neighbourhood"], "Counted", _ORANGE)
    _line(strata, table["holders"], table["expected"], "From frequency alone", _GREY)
    strata.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    strata.set(xlabel="Near documents that hold the word", ylabel="Pr(word in test)")
    strata.legend()
    return figure


def _scores(findings: Findings) -> Figure | None:
    if findings.experiment is None:
        return None
    figure, (church, proper) = _panels(2, height=3.4)
    table = findings.experiment.documents
    saved = (table["loss_prior"] - table["loss"]) * table["types"]
    for axes, values, title, measure in [
        (church, table["score"], "Church's score, against df/D", "Bits per word type"),
        (proper, saved, "Log loss saved, against the prior", "Bits"),
    ]:
        axes.hist(values, 50, color=_BLUE)
        axes.axvline(0, color="black", linewidth=1)
        _logarithmic(axes, "y")
        axes.set(title=title, xlabel=measure)
        axes.set_ylabel(f"{findings.study.unit.capitalize()}s")
    for limit in -BIG, BIG:
        church.axvline(limit, color=_GREY, linewidth=1, linestyle="--")
    return figure


DRAWINGS = {
    "bursts": Drawing(
        "Counts against a Poisson",
        "On the left, where a word occurs. On the right, how often it occurs at a time. A Poisson "
        "with the same mean scatters it evenly, so bars above the red line are bursts.",
        _bursts,
    ),
    "neighbourhoods": Drawing(
        "History, neighbourhood and prior",
        "The chance that a word is in the test part if it is in the history, if it is only in "
        "the ten documents nearest to the history, with nothing known, and if it is in neither.",
        _neighbourhoods,
    ),
    "methods": Drawing(
        "Method 1 against method 2",
        "Method 1 splits the text in two, and method 2 counts second instances anywhere. On the "
        "left a dot is a word. On the right words are pooled by frequency.",
        _methods,
    ),
    "history-share": Drawing(
        "The length of the history",
        "A longer history leaves a shorter test part, in which a word has less room to recur.",
        _shares,
    ),
    "repeats": Drawing(
        "Words of equal frequency",
        "Words with the same document frequency, df1, set apart by how often they were repeated. "
        "Enhanced smoothing rests on these bins.",
        _repeats,
    ),
    "neighbourhood-size": Drawing(
        "The size of the neighbourhood",
        "What neighbours tell beyond a word's frequency as more are taken, and how much better a "
        "word does when several of the ten nearest documents hold it.",
        _sizes,
    ),
    "scores": Drawing(
        "The experiment",
        "Rates learnt from other text predict each test part. Church's score counts only words "
        "that occur, which favours df/D, an overestimate. The log loss counts absent words too. "
        "Beyond the dashed lines are the big winners and losers.",
        _scores,
    ),
}
