"""The calculator in Chromium, from `parbleu serve`, used as a person would."""

import re
from pathlib import Path

import openpyxl
import pytest
from calculator import LEAK, H, R, records, workbook
from support import REFERENCE, SYSTEMS, peer_score

CASES = Path(__file__).with_name("cases")
(H1, H2), (R1, R2) = H.splitlines(), R.splitlines()


@pytest.fixture(scope="module")
def address(browser, start):
    return start("--no-browser").address


@pytest.fixture
def visit(browser, address):
    """Every test also checks that the page logs nothing, and asks no one else for anything."""
    contexts, complaints, requests = [], [], []

    def visit(view="", locale="en-GB", **options):
        contexts.append(context := browser.new_context(locale=locale, **options))
        context.set_default_timeout(30_000)
        context.on("console", lambda message: complaints.append(message.text))
        context.on("weberror", lambda error: complaints.append(str(error.error)))
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        page.goto(address + view)
        return settled(page)

    yield visit
    for context in contexts:
        context.close()
    assert complaints == []
    assert [url for url in requests if not url.removeprefix("blob:").startswith(address)] == []


def settled(page):
    page.wait_for_selector("#app")
    page.wait_for_selector("[aria-busy=true]", state="detached")
    return page


def add(page, zone, *files):
    """Each is a path, or a name with its content."""
    named = [(one.name, one.read_bytes()) if isinstance(one, Path) else one for one in files]
    payloads = [
        {"name": name, "mimeType": "", "buffer": text.encode() if type(text) is str else text}
        for name, text in named
    ]
    if payloads:
        page.set_input_files(f"[data-zone={zone}] [type=file]", payloads)
    return settled(page)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settled(page)


def scores(page):
    return page.locator("#totals td:nth-child(2) b:visible").all_text_contents()


def check_remarks(page):
    """In Chinese, with no flag, and an error beside its file."""
    for text in page.locator(".remark:visible p").all_text_contents():
        assert re.search("[一-鿿]", text)
        assert "暂无中文" not in text
        assert not LEAK.search(text)
    assert page.locator("#results .error").count() == 0


def test_the_score_follows_the_typing(visit):
    page = visit()
    assert page.text_content("#score") == "37.99"
    press(page, "Clear")
    assert page.is_visible("#no-answer")
    page.keyboard.type("the cat sat on the mat")
    page.keyboard.press("Tab")
    page.keyboard.type("the cat is on the mat")
    assert settled(page).text_content("#score") == "37.99"
    matched = page.locator("#result [dir=auto]").first.locator(".matched")
    assert matched.all_text_contents() == ["the", "cat", "on", "the", "mat"]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # Add a reference
    page.keyboard.type("the cat sat on the mat")
    assert settled(page).text_content("#score") == "100.00"
    press(page, "Remove Reference 2")
    page.locator("#tool-nltk").press("Enter")
    assert settled(page).text_content("#score") == "0.00"
    assert page.evaluate("document.activeElement.id") == "tool-nltk"


def test_examples_and_copying(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    press(page, "Clipping")
    assert (page.text_content("#score"), page.is_visible("#lesson")) == ("28.57", True)
    press(page, "5/6")
    assert page.text_content("#score") == "0.00"
    page.select_option("#sentence-settings [name=smooth]", "")
    assert settled(page).text_content("#score") == "37.99"
    page.click("#copy-command")
    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith('parbleu explain "the cat')


def test_the_language_follows_the_browser_and_a_switch_loses_nothing(visit):
    page = visit(locale="zh-TW")
    assert (page.title(), page.get_attribute("html", "lang")) == (
        "BLEU 计算器 · parbleu",
        "zh-Hans",
    )
    assert page.locator("[data-say]:empty").count() == 0
    page.fill("#hypothesis", "the cat</s>")
    page.click("text=文件")
    add(add(page, "reference", ("猫.txt", "猫坐在垫子上".encode("gbk"))), "system", ("a.txt", "猫"))
    press(page, "English")
    assert "is not UTF-8 text" in page.text_content(".upload .remark")
    page.go_back()
    assert page.input_value("#hypothesis") == "the cat</s>"
    assert "control tokens" in page.text_content("#texts .remark")
    assert "Cut the text into tokens" in page.text_content("#steps")


def test_pasted_lines_can_be_scored_as_a_corpus(visit):
    page = visit()
    page.fill("#hypothesis", H)
    page.fill("#references textarea", R)
    press(settled(page), "Score line by line")
    assert scores(page) == ["55.84"]


def pair(extension):
    return [CASES / f"ref.{extension}"], [CASES / f"hyp.{extension}"]


def texts(references, hypotheses, extension="txt"):
    return [(f"ref.{extension}", references)], [(f"hyp.{extension}", hypotheses)]


PIECES = "the inter@@ nation@@ al sum@@ mit "
KEYED = (
    records({"qid": "a", "ref": R1}, {"qid": "b", "ref": R2}),
    records({"qid": "b", "hyp": H2}, {"qid": "a", "hyp": H1}),
)
SHIFTED = f"id,ref\n0,{R1}\n1,{R2}\n", f"id,hyp\n1,{H1}\n2,{H2}\n"
# References, systems, the way on that the page offers, and the score from sacreBLEU on clean text.
JOURNEYS = {
    **{extension: (*pair(extension), None, "55.84") for extension in ("po", "srt", "tmx", "xlf")},
    **{
        name: ([CASES / name], [], None, score)
        for name, score in {
            "fairseq-generate.txt": "55.84",
            "opencompass.json": "55.84",
            "llamafactory.jsonl": "55.84",
            "lm-eval.jsonl": "81.33",
            "equals.xlsx": "69.58",
            "unquoted.tsv": "42.41",
            "quoted.tsv": "66.27",
        }.items()
    },
    "fairseq twice": (*[[CASES / "fairseq-generate.txt"]] * 2, None, "55.84"),
    "partial": ([CASES / "partial-ref.jsonl"], [CASES / "partial-sys.jsonl"], "只评", "55.84"),
    "karpathy": ([CASES / "karpathy.json"], [CASES / "karpathy-results.json"], "只评", "85.99"),
    "GBK": (
        *texts("今天下午我们去公园散步。".encode("gbk"), "今天下午我们去学校散步。"),
        *("编码：GBK", "63.40"),
    ),
    "subwords": (*texts(PIECES + "closed today", PIECES + "ended early"), "合并子词", "39.76"),
    "join": (*texts(*KEYED, "jsonl"), "按此列配对：qid", "55.84"),
    "shared column": (
        *texts(f"mr,ref\nx,{R1}\nx,{R1}\ny,{R2}\n", f"MR,hyp\nx,{H1}\ny,{H2}\n", "csv"),
        *("按此列配对：mr", "55.84"),
    ),
    "position": (*texts(*SHIFTED, "csv"), "按位置配对", "55.84"),
    "references": (*texts(f"{R1}\t{R1}\n{R2}\t{R2}\n", H), "每行参考译文数：2", "55.84"),
    "line ids": (*texts(f"u1 {R1}\nu2 {R2}\n", f"u2 {H2}\nu1 {H1}\n"), "每行带有编号", "55.84"),
    "records": (*texts(R, records({"hyp": H1}, {"hyp": H2})), "表格，有表头", "55.84"),
}


@pytest.mark.parametrize("name", JOURNEYS)
def test_following_the_cure_gives_the_right_number(visit, name):
    references, systems, cure, score = JOURNEYS[name]
    page = add(add(visit("#files", "zh-CN"), "reference", *references), "system", *systems)
    if cure:
        assert (scores(page), page.locator(".upload .error").count()) == ([], 1)
        check_remarks(page)
        page.locator(".remark button", has_text=cure).click()
    check_remarks(settled(page))
    assert scores(page) == [score]


def test_a_way_of_pairing_goes_with_its_files(visit):
    page = visit("#files")
    for _ in range(2):
        add(add(page, "reference", ("a.csv", SHIFTED[0])), "system", ("b.csv", SHIFTED[1]))
        assert scores(page) == []
        press(page, "Pair by position")
        assert scores(page) == ["55.84"]
        press(page, "Remove a.csv")
        press(page, "Remove b.csv")


def test_choosing_a_sheet(visit):
    page = add(visit("#files", "zh-CN"), "reference", CASES / "sheets.xlsx")
    check_remarks(page)
    press(page, "工作表…")
    page.locator(":focus").select_option("test")
    assert scores(settled(page)) == ["55.84"]


def test_choosing_columns(visit):
    rows = [["甲", "乙", "丙"], [H1, R1, R1], [H2, R2, R2]]
    page = add(visit("#files"), "reference", ("a.xlsx", workbook(one=rows)))
    assert "mark a column as Reference" in page.text_content("#no-results")
    for column, role in {"乙": "reference", "甲": "system", "丙": "system"}.items():
        page.get_by_label(f"What {column} holds").select_option(role)
    assert scores(settled(page)) == ["55.84", "100.00"]


def test_unequal_lengths_and_the_mended_file(visit):
    page = add(add(visit("#files", "zh-CN"), "reference", ("a.txt", R)), "system", ("b.txt", H1))
    check_remarks(page)
    assert page.text_content(".remark").startswith("a.txt 有 2 行，而 b.txt 有 1 行。")
    assert scores(add(page, "system", ("b.txt", H))) == ["55.84"]
    assert scores(add(page, "system", ("b.txt", R))) == ["100.00"]
    press(page, "两个都保留")
    assert scores(page) == ["100.00", "55.84"]


def test_dropping_files_and_both_downloads(visit):
    page = add(visit("#files"), "system", *SYSTEMS)
    script = """text => { const carried = new DataTransfer();
        carried.items.add(new File([text], "<i>.txt")); return carried; }"""
    carried = page.evaluate_handle(script, REFERENCE.read_text(encoding="utf-8"))
    page.dispatch_event("[data-zone=reference]", "drop", {"dataTransfer": carried})
    assert scores(settled(page)) == [f"{peer_score(system):.2f}" for system in SYSTEMS]
    assert page.text_content(".upload b") == "<i>.txt"
    with page.expect_download() as download:
        page.click("#table")
    with open(download.value.path(), "rb") as file:
        assert openpyxl.load_workbook(file).active.max_row == 25
    press(page, "Make the report")
    with page.context.expect_page() as tab:
        page.keyboard.press("Enter")
    tab.value.wait_for_selector("#list > li")  # which the report's own script makes
    with page.expect_download() as download:
        page.click("#download-report")
    assert "fluent.txt" in download.value.path().read_text(encoding="utf-8")


def test_the_downloads_stay_in_view_under_long_results(visit):
    page = visit("#files", viewport={"width": 1200, "height": 600})
    add(add(page, "reference", REFERENCE), "system", *SYSTEMS)
    page.check("[name=ter]")
    assert settled(page).evaluate("results.scrollHeight > results.clientHeight")
    card, button = (page.locator(one).bounding_box() for one in ("#results", "#table"))
    assert button["y"] + button["height"] < card["y"] + card["height"]


@pytest.mark.parametrize("locale", ["en", "zh"])
def test_a_phone_needs_no_sideways_scrolling(visit, locale):
    page = visit("", locale, viewport={"width": 340, "height": 640}, color_scheme="dark")
    fits = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
    press(page, "2/7")  # whose result is below the screen's edge
    assert page.locator("#running-score").evaluate("it => getComputedStyle(it).clipPath") == "none"
    page.fill("#hypothesis", "the cat " + "x" * 200)
    assert settled(page).evaluate(fits)
    page.click("[href='#files']")
    add(page, "reference", CASES / "lm-eval.jsonl")
    add(page, "system", ("a" * 90 + ".txt", H), ("b.txt", R))
    assert (len(scores(page)), page.evaluate(fits)) == (2, True)
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(231, 235, 242)"
