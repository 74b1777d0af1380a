"""The page, used in headless Chromium as a person would use it."""

import shutil

import pytest

import burstlm

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")

VOICES = """
window.spoken = [];
window.voices = [{name: "Cloud", voiceURI: "cloud", lang: "en-US", default: true}];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => voices;
speechSynthesis.speak = (it) => { spoken.push([it.text, it.voice.name]); it.onend(); };
"""


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Every test also checks that no script fails and that nothing else is contacted."""
    contexts, problems = [], []

    def open_page(address, **device):
        own = "/".join(address.split("/")[:3]) + "/"
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
        page.add_init_script(VOICES)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(server, visit):
    return visit(server.page)


def write(page, text=""):
    """Type, and return the suggestions once they have caught up."""
    page.locator("#text").press_sequentially(text)
    page.wait_for_selector("#suggestions[aria-busy=false]")
    return [word for word in page.locator("#suggestions .word").all_text_contents() if word]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def holds(page, text):
    expect(page.locator("#text")).to_have_value(text)


def choose(page, label, option):
    button(page, "Settings").click()
    page.get_by_role("combobox", name=label).select_option(option)
    page.keyboard.press("Escape")


def test_words_are_taken_by_key_and_click_and_the_keys_saved_are_counted(page):
    assert write(page, "I wa")[0] == "want"
    page.keyboard.press("F1")  # Three characters for one key.
    page.keyboard.press(f"Alt+{write(page).index('some') + 1}")  # Five for one.
    button(page, "water").click()  # Six for one.
    expect(page.locator("#savings")).to_have_text("11 keys saved (61%)")
    write(page, ". At 3 thank ")
    holds(page, "I want some water. At 3 thank ")
    page.keyboard.press("Shift+F1")
    holds(page, "I want some water. At 3 thank you very much ")
    page.keyboard.press("Control+z")
    holds(page, "I want some water. At 3 thank ")
    expect(page.locator("#saved")).to_have_text("10")  # The space after the stop was not needed.


def test_a_word_goes_in_at_the_cursor_even_after_emoji(page):
    page.fill("#text", "😀👩‍👩‍👧 I wa to go 😀")
    for _ in " to go 😀":
        page.keyboard.press("ArrowLeft")
    expect(page.locator("#suggestions .word").first).to_have_text("want")
    page.keyboard.press("F1")
    holds(page, "😀👩‍👩‍👧 I want to go 😀")
    page.fill("#text", "a👩‍👩‍👧")
    button(page, "Delete").click()
    holds(page, "a")


@pytest.mark.parametrize(
    ("before", "after", "result"),
    [
        ("go to Lon", "don now", "go to London now"),
        ("go to Lon", "now", "go to London now"),
        ("go to Lon", ". Now", "go to London. Now"),
    ],
)
def test_a_word_taken_in_the_middle_fits_what_follows(page, before, after, result):
    page.locator("#text").fill(after)
    page.keyboard.press("Home")
    assert write(page, before)[0] == "London"
    page.keyboard.press("F1")
    holds(page, result)


@pytest.mark.parametrize(("width", "height"), [(360, 640), (740, 360)])
def test_a_small_phone_shows_every_key_either_way_up(server, visit, width, height):
    page = visit(server.page, viewport={"width": width, "height": height}, is_mobile=True)
    for name in "Speak", "Learn & clear", "q", "Delete word":
        expect(button(page, name)).to_be_in_viewport(ratio=1)


def test_a_long_text_is_sent_only_in_part(page):
    text, sizes = "I want to go home. " * 15_000 + "I w", []
    page.on("request", lambda sent: sizes.append(len(sent.post_data)))
    page.fill("#text", text)
    assert write(page, "a")[0] == "want"
    page.keyboard.press("F1")
    assert page.input_value("#text") == f"{text}ant " and max(sizes) < len(text) / 2


def test_a_phone_is_used_by_touch_alone(server, visit):
    page = visit(server.page, viewport={"width": 360, "height": 700}, has_touch=True)
    for name in "Shift", "L", "o", "London", "full stop":
        button(page, name).tap()
    holds(page, "London. ")
    boxes = [each.bounding_box() for each in page.locator(".offer, #actions button").all()]
    assert all(min(box["width"], box["height"]) >= 44 for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_keys_alone_reach_everything_and_a_screen_reader_is_told(page):
    first = write(page, "I wa")
    expect(page.locator("#announcement")).to_contain_text(f"1 {first[0]}, 2 {first[1]}")
    for key in ["Tab"] * 7 + ["ArrowRight", "Enter"]:
        page.keyboard.press(key)
    holds(page, f"I {first[1]} ")
    expect(page.locator(".offer").nth(1)).to_be_focused()
    button(page, "q").focus()
    for key in "ArrowDown", "ArrowRight", "Enter", "Escape":
        page.keyboard.press(key)
    holds(page, f"I {first[1]} s")
    expect(page.locator("#text")).to_be_focused()


def test_words_are_explained_learned_reviewed_and_forgotten(server, page, visit):
    write(page, "Call Zorblat and Z")
    expect(page.locator("#reasons li").first).to_contain_text("from this text. Used once here.")
    page.fill("#text", "call zorblat")
    button(page, "Learn & clear").click()
    holds(page, "")
    page.reload()
    assert write(page, "call z") == ["zorblat"]
    assert write(visit(server.page), "call z") == []
    assert "zorblat" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    button(page, "My words").click()
    button(page, "Forget zorblat").click()
    expect(page.locator("#learned bdi")).to_have_text(["call"])
    page.keyboard.press("Escape")
    expect(page.locator("#suggestions .word").first).to_have_text("")
    page.fill("#text", "I wa")
    button(page, "Block want").click()
    expect(page.locator("#suggestions .word").first).to_have_text("water")


def test_markup_stays_text(serve, visit):
    word, markup = "x<script>hit=1</script><b>", "<img src=x onerror=hit=1> <script>"
    model = burstlm.train([f"{word} {word}"], order=2, tokens="whitespace", static=True)
    page = visit(serve(burstlm.Language(model)).page)
    assert write(page, "x") == [word]
    expect(page.locator("#reasons .title b")).to_have_text([word])
    page.route("**/words", lambda route: route.fulfill(json=listed))
    listed = {
        "words": [{"word": markup, "uses": 1}],
        "total": 1,
        "blocked": [markup],
        "abbreviations": {markup: markup},
    }
    button(page, "My words").click()
    expect(page.locator(".entries bdi")).to_have_text([markup] * 3)
    assert page.locator("body img, body script").count() == 0 and not page.evaluate("window.hit")


def test_only_a_voice_on_the_device_speaks(page):
    write(page, "Hello")
    button(page, "Speak").click()
    expect(page.locator("#status")).to_contain_text("no voice of its own")
    page.evaluate("voices.push({name: 'Own', voiceURI: 'own', lang: 'fr', localService: true})")
    page.keyboard.press("Control+Enter")
    assert page.evaluate("spoken") == [["Hello", "Own"]]


def test_corrections_are_proposed_and_can_be_turned_down(page):
    page.fill("#text", "Teh cat.\n😀 I wnat some watre.")
    button(page, "Correct").click()
    button(page, "Change watre to water").click()
    button(page, "Use this").click()
    holds(page, "Teh cat.\n😀 I want some watre.")


def test_the_keypad_types_words_however_fast_the_keys_come(page):
    choose(page, "Keyboard", "Phone keypad")
    page.reload()
    page.locator("#text").press_sequentially("843 228047 4663.")
    holds(page, "the cat is good. ")
    for name in "9 wxyz", "2 abc", "2 abc", "Delete", "8 tuv":
        button(page, name).click()
    expect(page.locator("#status")).to_have_text("Keys: 928")
    assert "water" in write(page)
    button(page, "water").click()
    holds(page, "the cat is good. water ")


def test_trouble_with_the_server_is_shown_and_loses_no_text(serve, visit):
    server = serve(token="t" * 20)
    page = visit(server.page.partition("#")[0])
    expect(page.get_by_role("alert")).to_contain_text("needs its token")
    page.goto(server.page)
    assert write(page, "I wa")[0] == "want"
    page.route("**/*", lambda route: route.abort())
    button(page, "Learn & clear").click()
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    holds(page, "I wa")


def test_the_reference_lists_the_requests_and_sends_them(server, visit):
    section = visit(f"{server.page}docs").locator("#score")
    expect(section).to_contain_text("tokens[].unknown")
    section.get_by_role("button").click()
    expect(section.locator("pre")).to_contain_text('"log10": -')
