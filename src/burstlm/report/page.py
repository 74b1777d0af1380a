"""The report as one HTML file that loads nothing else."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, Literal

import numpy as np

from burstlm.base.errors import BurstlmError, import_extra
from burstlm.base.files import PathLike, atomic_write, require_writable
from burstlm.base.messages import progress
from burstlm.burstiness.study import Study
from burstlm.burstiness.table import Table
from burstlm.report.findings import Findings
from burstlm.text.sources import Source

MOST_WORDS = 50_000

_HEADINGS = {
    "word": "Word",
    "df1": "df",
    "a": "a",
    "b": "b",
    "c": "c",
    "d": "d",
    "prior": "Prior",
    "positive": "+adapt",
    "positive_low": "Low",
    "positive_high": "High",
    "negative": "−adapt",
    "positive2": "Method 2",
    "asymmetry_p": "Asymmetry p",
    "keyword": "Keyword",
}
_METHODS = {
    "method": "Retrieval",
    "size": "Words in a neighbourhood",
    "gain": "Bits gained at k = 10",
    "best_k": "Best k",
    "best_gain": "Bits gained at best",
}
_DOCUMENTS = {"document": "Document", "types": "Types", "score": "Score", "opening": "Opening"}
_LOSSES = {
    "loss_baseline": "df/D",
    "loss_prior": "the prior",
    "loss_history": "the history",
    "loss": "history and neighbourhood",
}


def write_report(
    corpus: Source | Study,
    path: PathLike,
    *,
    words: Iterable[str] | None = None,
    title: str = "Adaptation report",
    figures: PathLike | None = None,
    figure_format: Literal["png", "svg"] = "png",
) -> None:
    """Write the page for a corpus or a `Study`, and its figures into the folder `figures`.

    `words` are those to feature. The page quotes the corpus: its words, and some openings.
    """
    check_destination(path, figures, figure_format)
    from burstlm.report.figures import DRAWINGS, rendered

    study = corpus if isinstance(corpus, Study) else Study(corpus)
    featured = [words] if isinstance(words, str) else None if words is None else list(words)
    findings = Findings.of(study, featured)
    extras = {
        "bursts": _table(findings.featured, _HEADINGS),
        "neighbourhood-size": _table(findings.methods, _METHODS),
        "scores": _experiment(findings),
    }
    sections, saved = [], {}
    with progress("Drawing", len(DRAWINGS)) as advance:
        for name, (heading, caption, _) in DRAWINGS.items():
            image = rendered(name, findings, "svg")
            sections.append(_section(name, heading, caption, image, extras.get(name, "")))
            if figures is not None and image is not None:
                picture = image if figure_format == "svg" else rendered(name, findings, "png")
                saved[Path(figures, f"{name}.{figure_format}")] = picture or image
            advance(1)
    if figures is not None:
        Path(figures).mkdir(exist_ok=True)
    page = _page(findings, title, sections).encode(errors="replace")
    for target, content in {Path(path): page, **saved}.items():
        with atomic_write(target) as file:
            file.write(content)


def check_destination(path: PathLike, figures: PathLike | None, figure_format: str) -> None:
    """Refuse, before any text is read, a report that could not be written."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise BurstlmError(f"{path}: the report is a web page. Give a name that ends in .html.")
    if figure_format not in ("png", "svg"):
        raise BurstlmError(f"Figures cannot be saved as {figure_format!r}. Use png or svg.")
    require_writable(path)
    if figures is not None and not Path(figures).is_dir():
        if Path(figures).exists():
            raise BurstlmError(f"{figures} is a file. Give a folder for the figures.")
        require_writable(figures)
    import_extra("matplotlib", "plot", "The report")


def _page(findings: Findings, title: str, sections: list[str]) -> str:
    assets = files("burstlm.report")
    script = assets.joinpath("page.js").read_text("utf-8")
    words = findings.words
    listed = np.sort(np.argsort(-words["df1"], kind="stable")[:MOST_WORDS])
    rows = [list(map(_short, row.values())) for row in words.select(*_HEADINGS).take(listed).rows()]
    data = {"headings": list(_HEADINGS.values()), "rows": rows, "total": words.height}
    return Template(assets.joinpath("page.html").read_text("utf-8")).substitute(
        title=escape(title),
        summary=escape(_summary(findings)),
        unit=findings.study.unit,
        sections="\n".join(sections),
        # With no "<" in it, no word can end the element that holds the data.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _summary(findings: Findings) -> str:
    study, units = findings.study, findings.study.units
    kind = "words" if study.order == 1 else f"{study.order}-grams"
    other = "a separate collection" if study.texts.reference else "the other half of the corpus"
    text = (
        f"{len(units):,} {study.unit}s, {len(units.words):,} tokens and "
        f"{findings.words.height:,} different {kind}. The first {study.history:.0%} of each "
        f"{study.unit} is its history, and the rest its test part. “Other text” is {other}."
    )
    if findings.searched < len(units):
        text += f" Neighbours and the experiment use {findings.searched:,} of the {study.unit}s."
    return text


def _section(name: str, heading: str, caption: str, image: bytes | None, extra: str) -> str:
    body = "<p>This corpus has too little text for the figure.</p>"
    if image is not None:
        source = f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}"
        body = (
            f'<figure><img src="{source}" alt="{escape(heading)}">'
            f'<figcaption>{escape(caption)} Save as <a href="#" download="{name}.svg">SVG</a> '
            f'or <a href="#" download="{name}.png">PNG</a>.</figcaption></figure>'
        )
    return f'<section id="{name}"><h2>{escape(heading)}</h2>{body}{extra}</section>'


def _experiment(findings: Findings) -> str:
    if findings.experiment is None:
        return ""
    result, summary = findings.experiment, findings.experiment.summary
    losses = ", ".join(f"{summary[name]:.2f} under {label}" for name, label in _LOSSES.items())
    return (
        f"<p>Over {summary['documents']:,} {findings.study.unit}s, Church's score averages "
        f"{summary['score']:.2f} bits per word type, with {summary['big_winners']:.1%} big winners "
        f"and {summary['big_losers']:.1%} big losers. The log loss is {losses}.</p>"
        f"<h3>Highest scores</h3>{_table(result.winners(5), _DOCUMENTS)}"
        f"<h3>Lowest scores</h3>{_table(result.losers(5), _DOCUMENTS)}"
    )


def _table(table: Table, headings: Mapping[str, str]) -> str:
    def cell(tag: str, name: str, value: Any) -> str:
        kind = ' class="text"' if table[name].dtype == object else ""
        text = "–" if value is None else value if isinstance(value, str) else f"{_short(value):,}"
        return f"<{tag}{kind}>{escape(text)}</{tag}>"

    head = "".join(cell("th", name, heading) for name, heading in headings.items())
    body = "".join(
        f"<tr>{''.join(cell('td', name, row[name]) for name in headings)}</tr>"
        for row in table.rows()
    )
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def _short(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return round(value) if abs(value) >= 100 or value.is_integer() else float(f"{value:.3g}")
