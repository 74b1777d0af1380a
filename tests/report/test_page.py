import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from stories import stories

import burstlm

pytest.importorskip("matplotlib")

HOSTILE = [
    "</script><script>window.hit=1</script>",
    "<!--<script>",
    "$\\frac$",
    "=SUM(A1)",
    "\x01東京",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    texts = [f"{' '.join(HOSTILE)} {text}" for text in stories(0, 60)]
    burstlm.write_report(
        burstlm.Study(texts, tokens="whitespace"),
        folder / "report.html",
        words=HOSTILE[2:],
        title="<b>$title</b>",
        figures=folder / "figures",
        figure_format="svg",
    )
    return folder


def test_the_page_refers_to_nothing_outside_and_words_stay_text(folder):
    page = (folder / "report.html").read_text("utf-8")
    assert all(re.match("data:|#", link) for link in re.findall('(?:src|href)="([^"]*)', page))
    assert (page.count("<script"), page.count("</script"), page.count("<b>")) == (2, 2, 0)
    data = json.loads(re.search('application/json">(.*?)</script>', page)[1])
    assert set(HOSTILE) <= {row[0] for row in data["rows"]}


def test_figures_are_saved_with_words_as_written(folder):
    figures = {path.stem: ElementTree.parse(path) for path in (folder / "figures").iterdir()}
    assert len(figures) == 7
    assert "“$\\frac$”: 60 times" in "".join(figures["bursts"].getroot().itertext())


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
def test_the_smallest_corpus_gets_a_page_and_pictures(cli, tmp_path):
    (tmp_path / "two.txt").write_text("a\nb\n")
    outputs = ["-o", tmp_path / "r.html", "--figures", tmp_path / "figures"]
    assert cli("report", tmp_path / "two.txt", "--documents", "line", *outputs).status == 0
    assert "too little text" in (tmp_path / "r.html").read_text("utf-8")
    assert (tmp_path / "figures" / "bursts.png").read_bytes().startswith(b"\x89PNG")


def test_a_bad_destination_is_refused_before_reading(cli, tmp_path):
    assert ".html" in cli("report", tmp_path / "missing.txt", "-o", tmp_path / "r.pdf").err


def test_the_table_searches_and_sorts_in_a_browser(folder):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        requests, problems = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.goto((folder / "report.html").as_uri())

        def column(number):
            return page.locator(f"#words td:nth-child({number})").all_text_contents()

        page.get_by_role("button", name="df").click()
        highest = list(map(int, column(2)))
        assert highest == sorted(highest, reverse=True) and highest[0] == 60
        page.get_by_role("button", name="Next").click()
        assert page.locator("#status").text_content().startswith("16 to 30")
        page.get_by_role("button", name="df").click()
        assert set(column(2)) == {"1"}
        page.fill("#search", "<SCRIPT")
        assert sorted(column(1)) == sorted(HOSTILE[:2])
        assert page.evaluate("window.hit") is None
        with page.expect_download() as download:
            page.get_by_role("link", name="PNG").first.click()
        assert download.value.path().read_bytes().startswith(b"\x89PNG")
        assert (
            page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7
        )
        assert ([url for url in requests if not url.startswith(("file:", "data:"))], problems) == (
            [],
            [],
        )
