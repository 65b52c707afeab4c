"""The report in Chromium."""

import re
import shutil
import subprocess
import warnings

import lxml.html
import pytest
import sacrebleu
from support import ROOT, A, X, Z, lines, ngrams

from parbleu import BLEU, InputWarning, compare
from parbleu.report import html_breakdown, html_segments
from parbleu.report.comparison import comparison_tables
from parbleu.report.html import render_report

SYSTEMS = {path.stem: lines(path) for path in sorted((ROOT / "examples/systems").iterdir())}
REFERENCES = lines(ROOT / "examples/reference.txt")
SOURCES = lines(ROOT / "examples/source.de.txt")
LABELS = lines(ROOT / "examples/domains.txt")
LONG = {name: column * 4 for name, column in SYSTEMS.items()}, REFERENCES * 4
PHONE = {"width": 360, "height": 700}


def page_of(systems=SYSTEMS, references=REFERENCES, metrics=("bleu", "ter"), **settings):
    about = {name: settings.pop(name, None) for name in ("sources", "ids", "locale")}
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        comparison = compare(systems, references, list(metrics), **settings)
    about |= {"labels": settings.get("groups"), "documents": settings.get("documents")}
    return render_report(comparison, systems, references, **about)


def wmt(folder):
    systems = {path.name: lines(path) for path in sorted((folder / "systems").iterdir())}
    return systems, lines(min(folder.glob("ref.*.txt")))


def checkpoints(count):
    name, outputs = "transformer-big.checkpoint_{}0000.de-en.txt", list(SYSTEMS.values())
    return {name.format(n + 1): [*outputs[n % 3][: 24 - n], *[X] * n] for n in range(count)}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report. Every test also checks that the page logs nothing and asks for nothing."""
    path, contexts, complaints, requests = tmp_path / "visited.html", [], [], set()

    def open_report(html, address="", **settings):
        permissions = ["clipboard-read", "clipboard-write"]
        contexts.append(browser.new_context(offline=True, permissions=permissions, **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        for event in ("console", "pageerror"):
            page.on(event, lambda what: complaints.append(str(what)))
        page.on("request", lambda request: requests.add(request.url))
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri() + address)
        return settled(page.frames[-1]).page

    yield open_report
    for context in contexts:
        context.close()
    assert complaints == []
    assert requests == {path.as_uri() for _ in contexts}  # a test that skips opens none


def settled(page):
    page.wait_for_selector("#report[aria-busy=false]")
    return page


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def prose(page):
    """What the page says of itself."""
    return " ".join(texts(page, "header, .verdict, .note, footer"))


def table(page, name):
    rows = page.locator(f"#{name} .scrolls tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(it => it.textContent))")


def listed(page):
    return page.locator("#list > li").evaluate_all("items => items.map(item => item.value - 1)")


def found(page, query):
    page.fill("#search", query)
    return int(page.inner_text("#count").split()[0].replace(",", ""))


def highlighted(page):
    return page.evaluate("[...CSS.highlights.get('found')].map(String)")


def top(page, selector):
    return page.locator(selector).first.bounding_box()["y"]


def scroll_to(page, selector):
    page.locator(selector).first.evaluate("node => node.scrollIntoView()")


def choose_metric(page, name):
    """With the mouse, where it is. Playwright's own click would scroll."""
    box = page.locator("#metric label", has_text=name).bounding_box()
    page.mouse.click(box["x"] + 10, box["y"] + 10)


def choose_set(page, name):
    page.select_option("#set", name)
    settled(page)


def copied(page, name, how):
    page.locator(f"#{name} .tools button").nth(["shown", "latex"].index(how)).click()
    return page.evaluate(
        """async () => {
            const [item] = await navigator.clipboard.read();
            const read = async (type) => [type, await (await item.getType(type)).text()];
            return Object.fromEntries(await Promise.all(item.types.map(read)));
        }"""
    )


def is_uncovered(page):
    """Whether each corner of what has the focus is on top, and on the screen."""
    return page.evaluate(
        """() => {
            const node = document.activeElement, box = node.getBoundingClientRect();
            const [xs, ys] = [[box.left + 4, box.right - 4], [box.top + 4, box.bottom - 4]];
            return xs.every(x => ys.every(y => node.contains(document.elementFromPoint(x, y))));
        }"""
    )


# The segments


@pytest.mark.parametrize(
    ("metric", "peer", "sign"),
    [("BLEU", sacrebleu.sentence_bleu, 1), ("TER", sacrebleu.sentence_ter, -1)],
)
def test_sorting(visit, metric, peer, sign):
    page = visit(page_of())
    choose_metric(page, metric)
    assert metric in page.inner_text(".verdict")
    a, b = (
        [sign * round(peer(h, [r]).score, 1) for h, r in zip(one, REFERENCES, strict=True)]
        for one in (SYSTEMS["fluent"], SYSTEMS["terse"])
    )
    keys = {"a-worst": lambda i: a[i], "b-best": lambda i: -b[i], "a-ahead": lambda i: b[i] - a[i]}
    for order, key in keys.items():
        page.select_option("#sort", order)
        assert listed(page) == sorted(range(24), key=key)


def test_choice_of_systems(visit):
    page = visit(page_of())
    page.select_option("#sort", "position")
    page.select_option("#system-b", "literal")
    assert texts(page, ".side.a p") == SYSTEMS["fluent"]
    assert texts(page, ".side.b p") == SYSTEMS["literal"]
    assert texts(page, "#ngrams h3 bdi") == ["fluent", "literal"]


def test_tokens_are_marked_by_their_longest_clipped_match(visit):
    outputs = ["😀 שלום\x1fעולם, 𠀀 x", "the cat sat on the mat, the end"]
    page = visit(
        page_of({"a": outputs}, ["שלום עולם! x", "the cat is on the mat"]), "#sort=position"
    )
    marked = [[texts(page, f"#list > :nth-child({i}) .m{n}") for n in range(4)] for i in (1, 2)]
    assert marked[0] == [["😀", ", 𠀀"], ["x"], ["שלום\x1fעולם"], []]
    assert marked[1] == [["sat", ", the end"], [], ["the cat"], ["on the mat"]]
    assert page.locator(".side p").first.evaluate("p => getComputedStyle(p).direction") == "rtl"


def test_one_system_and_a_long_list(visit):
    page = visit(page_of({"only": SYSTEMS["terse"] * 2}, REFERENCES * 2))
    assert page.locator("#system-a, #ngrams, .matrix").filter(visible=True).count() == 0
    assert len(listed(page)) == page.locator(".side").count() == 25
    page.click("#more")
    assert sorted(listed(page)) == list(range(48))
    assert page.is_hidden("#more")


def test_search(visit):
    outputs = [
        "The cat (sat).",
        "a category",
        "猫坐在垫子上",
        "don't",
        "don’t",
        "मत करो",
        "सहमत मतलब",
    ]
    outputs += ["मतों", 'say "no" #2', "say “no”"]
    ids, labels = [f"Key{n}" for n in range(10)], ["cat"] * 5 + ["dog"] * 5
    page = visit(page_of({"a": outputs, "b": ["x"] * 10}, ["a b"] * 10, groups=labels, ids=ids))
    expected = {
        "CAT": [0, 1],
        '"cat"': [0],
        "(sat": [0],
        "z": [],
        "dog": [],
        "key": [],
        **{query: [2] for query in ('"垫子"', "“垫子”", "「垫子」")},
        **{query: [0] for query in ("“cat”", "„cat“", "« cat »")},
        "don't": [3, 4],
        "don’t": [3, 4],
        '"मत"': [5],
        'y "no': [8, 9],
        "#2": [1],
        "＃10": [9],
        "#11": [],
        '"#2"': [8],
        "id:key3": [3],
    }
    for query, rows in expected.items():
        page.fill("#search", query)
        assert sorted(listed(page)) == rows, query
    page.fill("#search", "don't")
    assert sorted(highlighted(page)) == ["don't", "don’t"]
    choose_set(page, "dog")
    assert (listed(page), page.inner_text("#count")) == ([], "0 of 5 segments")


def test_search_in_wmt24(visit, data):
    folder = data / "wmt24" / "en-zh"
    (systems, references), sources = wmt(folder), lines(folder / "source.txt")
    labels = [line.split("\t")[0] for line in lines(folder / "documents.tsv")]
    page = visit(page_of(systems, references, ["bleu"], groups=labels, sources=sources))
    columns = sources, references, systems["ONLINE-B.txt"], systems["GPT-4.txt"]
    rows = [" ".join(row).lower() for row in zip(*columns, strict=True)]
    assert found(page, "social") == 12
    assert found(page, "“政府”") == found(page, '"政府"') == sum("政府" in row for row in rows)
    assert found(page, "don't") == sum("don't" in row or "don’t" in row for row in rows)
    assert (found(page, "#12"), listed(page)) == (1, [11])
    folder = data / "wmt24" / "en-hi"
    page = visit(page_of(*wmt(folder), ["bleu"], sources=lines(folder / "source.txt")))
    assert found(page, '"मत"') == 5


def test_ngrams_that_only_one_system_gets_right(visit):
    systems = {"a": ["Yes, sir", "Yes, no"], "b": ["Yeah sir", "Yes no"]}
    page = visit(page_of(systems, ["Yes, sir", "Yes, madam"]), "#a=a&b=b")
    assert table(page, "leads-a")[1:] == [
        [",", "2", "0", "Yes,", "2", "0", "Yes, sir", "1", "0"],
        ["Yes", "2", "1", ", sir", "1", "0", "", "", ""],
    ]
    assert "It matches no n-gram more often" in prose(page)


def test_an_ngram_leads_to_where_it_was_counted(visit):
    # Written in three ways, clipped once, unmatched in one row, and only in the source of another.
    ours = ["Yes, sir; yes, sir", "YES , madam", "yes, no", "no", "yes,no"]
    references = ["yes, sir", "yes, madam", "no", "no", "yes, no"]
    columns = {"a": ours, "b": ["yes sir madam no"] * 5}, references, [BLEU(lowercase=True)]
    page = visit(page_of(*columns, sources=["", "", "", "yes,", ""]), "#a=a&b=b")
    page.get_by_role("button", name="Yes,", exact=True).click()
    assert sorted(listed(page)) == [0, 1, 4]
    assert sorted(highlighted(page)) == ["YES ,", "Yes,", "yes,"]
    page.click(".chip")
    assert len(listed(page)) == 5


def test_each_listed_ngram_of_wmt24_is_counted_and_found_as_in_the_textbook(visit, data):
    systems, references = wmt(data / "wmt24" / "en-zh")
    page = visit(page_of(systems, references, ["bleu"]))
    cut = sacrebleu.BLEU(tokenize="zh").tokenizer
    rows = zip(systems["ONLINE-B.txt"], systems["GPT-4.txt"], references, strict=True)
    rows = [[cut(text.strip()).split() for text in row] for row in rows]
    cells = table(page, "leads-a")[1]
    for n in range(1, 5):
        phrase, *counts = cells[3 * n - 3 : 3 * n]
        ngram = tuple(cut(phrase).split())
        uses = [[ngrams(tokens, n)[ngram] for tokens in row] for row in rows]
        matches = [(min(a, most), min(b, most)) for a, b, most in uses]
        assert list(map(int, counts)) == list(map(sum, zip(*matches, strict=True)))
        page.locator("#leads-a tbody tr:first-child button").nth(n - 1).click()
        while page.is_visible("#more"):
            page.click("#more")
        assert sorted(listed(page)) == [row for row, both in enumerate(matches) if any(both)]


# The address, and the reader's place


def view_of(page):
    controls = [
        page.input_value(it) for it in ("#set", "#system-a", "#system-b", "#sort", "#search")
    ]
    return [page.input_value("#metric :checked"), *controls, listed(page)]


def test_the_address_holds_the_view_and_back_steps_within_it(visit):
    html = page_of(groups=LABELS)
    page = visit(html)
    steps = [
        lambda: choose_metric(page, "TER"),
        lambda: page.select_option("#system-b", "literal"),
        lambda: choose_set(page, "recipe"),
        lambda: page.select_option("#sort", "b-worst"),
        lambda: page.locator("#search").press_sequentially("the "),
    ]
    views = [view_of(page)]
    for step in steps:
        step()
        views.append(view_of(page))
    assert views[-1][:6] == ["TER", "recipe", "fluent", "literal", "b-worst", "the "]
    assert view_of(visit(html, page.url[page.url.index("#") :])) == views[-1]
    page.reload()
    for view in reversed(views):
        assert view_of(settled(page)) == view
        page.go_back()
    assert page.url == "about:blank"


def test_an_address_that_names_nothing_gives_the_first_view(visit):
    html = page_of(groups=LABELS)
    names = ("set", "metric", "a", "b", "sort", "lang", "at")
    address = "#" + "&".join(f"{name}=constructor" for name in names)
    assert view_of(visit(html, address)) == view_of(visit(html))


def test_back_and_reload_return_to_the_same_place(visit):
    page = visit(page_of(*LONG))
    page.click("#more")
    scroll_to(page, "#list > :nth-child(40)")
    place = top(page, "#list > :nth-child(40)")
    page.select_option("#system-b", "literal")
    for step in (page.go_back, page.reload):
        step()
        assert top(settled(page), "#list > :nth-child(40)") == pytest.approx(place, abs=1)


@pytest.mark.parametrize("part", ["#by-frequency", "#ngrams", "#list > :nth-child(30)"])
def test_changing_the_metric_keeps_the_place(visit, part):
    page = visit(page_of(*LONG), "#sort=position")
    page.click("#more")
    scroll_to(page, part)
    place = top(page, part)
    choose_metric(page, "TER")
    assert page.locator("#by-order").count() == 0  # so the page above is shorter
    assert top(page, part) == pytest.approx(place, abs=1)


def test_changing_a_system_goes_to_the_top_of_the_new_list(visit):
    page = visit(page_of(*LONG))
    page.click("#more")
    page.select_option("#system-b", "literal")
    assert len(listed(page)) == 25
    assert top(page, ".choice") < top(page, "#search") < top(page, "#list > li") < 400


def test_it_works_in_a_sandboxed_frame(visit):
    frame = lxml.html.Element("iframe", sandbox="allow-scripts", srcdoc=page_of(), width="900")
    page = visit('<meta charset="utf-8">' + lxml.html.tostring(frame, encoding="unicode")).frames[1]
    page.select_option("#system-b", "literal")
    assert texts(page, "#ngrams h3 bdi") == ["fluent", "literal"]


# Copying


def test_a_copied_table_keeps_its_columns_and_has_no_colours(visit):
    page = visit(page_of(groups=LABELS), color_scheme="dark")
    for name in page.locator("figure").evaluate_all("all => all.map(one => one.id)"):
        forms = copied(page, name, "shown")
        rows = [line.split("\t") for line in forms["text/plain"].split("\n")]
        pasted = lxml.html.fromstring(forms["text/html"])
        assert [[it.text_content() for it in row] for row in pasted.iter("tr")] == rows
        shown = [row[:3] if name == "by-system" else row for row in table(page, name)]
        assert rows == [[cell.replace("−", "-") for cell in row] for row in shown]
        assert rows[0][0]
        assert "color" not in forms["text/html"]


def test_a_copied_name_is_no_formula(visit):
    page = visit(page_of({"=1+1": SYSTEMS["fluent"], 'a\t"b"': SYSTEMS["terse"]}))
    rows = copied(page, "by-length", "shown")["text/plain"].split("\n")
    assert [row.split("\t")[0] for row in rows] == ["System", "'=1+1", '"a ""b"""']


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_every_table_copies_as_latex_that_compiles(visit, tmp_path):
    names = ["[a]_1 & 5%", "*b #2 {\\x}", "c^~$<é>"]
    labels = [f"[{row // 2}]&_" for row in range(96)]
    page = visit(page_of(dict(zip(names, LONG[0].values(), strict=True)), LONG[1], groups=labels))
    figures = page.locator("figure").evaluate_all("all => all.map(one => one.id)")
    tables = {name: copied(page, name, "latex")["text/plain"] for name in figures}
    best = sacrebleu.corpus_bleu(LONG[0]["fluent"], [LONG[1]]).score
    assert rf"1 & {{[}}a]\_1 \& 5\% & \textbf{{{best:.2f} $\pm$ " in tables["by-system"]
    assert r"\begin{longtable}" in tables["by-set"]
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    paper = "\n\n".join([start, *tables.values(), r"\end{document}"])
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]


# Paper, the keyboard and a phone


@pytest.mark.parametrize("count", [6, 9, 20, "wmt22"])
def test_paper_has_every_column_under_a_name_of_its_own(visit, request, count):
    if count == "wmt22":
        systems, references = wmt(request.getfixturevalue("data") / "wmt22" / "de-en")
    else:
        systems, references = checkpoints(count), REFERENCES
    page = visit(page_of(systems, references, ["bleu"]), viewport={"width": 700, "height": 990})
    page.emulate_media(media="print")
    headings = page.locator(".matrix thead bdi:visible").all_inner_texts()
    assert len(set(headings)) == len(headings) == len(systems)
    cut_off = page.locator("table:visible :is(th, td, bdi)").evaluate_all(
        """nodes => nodes
            .filter(it => it.getBoundingClientRect().right > 700
                || it.scrollWidth > it.clientWidth + 1)
            .map(it => it.textContent)"""
    )
    assert cut_off == []
    assert page.locator("nav, .tools, .hint").filter(visible=True).count() == 0


def test_long_names_lose_what_they_share(visit):
    page = visit(page_of(checkpoints(6)))
    short = {f"…{n}0000…" for n in range(1, 7)}
    assert set(table(page, "by-pair")[0][1:]) == set(texts(page, "#system-a option")) == short
    assert set(texts(page, ".ranking tbody bdi")) == checkpoints(6).keys()


@pytest.mark.parametrize("keys", [["/"], ["Tab", "Enter"]])
def test_a_short_way_to_search(visit, keys):
    page = visit(page_of())
    for key in keys:
        page.keyboard.press(key)
    assert is_uncovered(page)
    page.keyboard.type("a/b")
    assert page.input_value("#search") == "a/b"


def test_the_keyboard_leads_from_the_matrix_to_an_ngrams_segments(visit):
    page = visit(page_of())
    page.locator(".matrix button").first.focus()
    for key in ("ArrowDown", "Enter", "Tab", "Tab", "Tab"):  # down skips the diagonal
        page.keyboard.press(key)
    assert texts(page, "#ngrams h3 bdi") == ["literal", "terse"]
    phrase = page.text_content("#leads-a :focus")
    page.keyboard.press("Enter")
    assert set(highlighted(page)) == {phrase}


def test_the_focused_cell_is_never_hidden(visit):
    page = visit(page_of(checkpoints(12)), viewport=PHONE)
    page.locator("#by-pair .tools button").last.focus()
    for key in ["Tab", *["ArrowRight"] * 10, *["ArrowDown"] * 10, *["ArrowLeft", "ArrowUp"] * 10]:
        page.keyboard.press(key)
        assert is_uncovered(page), key


def test_nothing_overflows_a_phone(visit):
    systems, labels = SYSTEMS | {"long" * 30: ["word" * 50] * 24}, [it * 20 for it in LABELS]
    page = visit(
        page_of(systems, groups=labels), f"#b={'long' * 30}&set={labels[0]}", viewport=PHONE
    )
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_markup_stays_text(visit):
    markup = "</script></noscript><!--<script>console.log(1)</script>\"'><img src=x>{count}$&"
    column = [markup, markup + " b"]
    about = dict.fromkeys(["sources", "groups", "ids", "documents"], column)
    html = page_of({markup: column, "b": ["a", "b"]}, column, baseline=markup, **about)
    page = visit(html)
    assert "<img" not in html
    assert page.locator("img").count() == 0
    for place in (".ranking bdi", "#system-a option", "#set option", "#list dd", ".side p"):
        assert markup in texts(page, place)
    assert markup in page.text_content(".verdict")


# What the page says


@pytest.mark.parametrize("baseline", [None, "terse"])
def test_each_test_is_in_view_as_the_command_prints_it(visit, baseline):
    page = visit(page_of(baseline=baseline), viewport=PHONE)
    shown = page.inner_text("#by-pair").replace("−", "-")
    _, pairs = comparison_tables(compare(SYSTEMS, REFERENCES, baseline=baseline), "text", 2)
    for _, _, _, *figures, _ in pairs.rows:
        assert re.search(r"\s+(?:p = )?".join(re.escape(it.text) for it in figures), shown)


def test_the_notes_describe_the_page(visit):
    page = visit(page_of())
    assert [row[0] for row in table(page, "by-system")[1:]] == ["1", "2–3", "2–3"]
    assert "resamples of 24 segments" in prose(page)
    assert "Holm’s correction for the 3 pairs" in prose(page)
    assert not re.search(r"\*|baseline|training|block", prose(page).split("BLEU|")[0])

    page = visit(page_of(baseline="terse"))
    assert "baseline, terse, in BLEU: 1 significantly better, 0 significantly worse" in prose(page)
    assert [row[0] for row in table(page, "by-system")[1:3]] == ["fluent", "terse (baseline)"]
    assert page.input_value("#system-b") == "terse"
    assert not re.search("rank|a line", prose(page))

    page = visit(page_of(test=None))
    assert not re.search("significant|rank|Holm", prose(page))


def test_labels_that_were_not_compared_as_groups_get_their_scores(visit, monkeypatch):
    monkeypatch.setattr(html_breakdown, "_MOST_LABELS", 2)
    page = visit(render_report(compare(SYSTEMS, REFERENCES), SYSTEMS, REFERENCES, labels=LABELS))
    head, *rows = table(page, "by-label")
    groups = [cell.split()[0] for cell in head[1:]]
    assert (sorted(groups), len(rows)) == (["chat", "news"], 3)
    assert "Only the 2 largest groups" in prose(page)
    for name, *scores in rows:
        for group, score in zip(groups, scores, strict=True):
            ours, theirs = (
                [text for text, label in zip(column, LABELS, strict=True) if label == group]
                for column in (SYSTEMS[name], REFERENCES)
            )
            assert score == f"{sacrebleu.corpus_bleu(ours, [theirs]).score:.1f}"


def test_an_excerpt_says_that_it_is_one(visit, monkeypatch):
    monkeypatch.setattr(html_segments, "MAX_SEGMENTS", 5)
    page = visit(page_of())
    assert "keeps 5 of the 24 segments" in prose(page)
    assert "Counted on the 5 of the 24 segments" in prose(page)
    monkeypatch.setattr(html_segments, "MAX_BYTES", 0)
    assert listed(visit(page_of())) == []


@pytest.mark.parametrize(
    ("browsers", "ours", "address", "tag"),
    [
        ("zh-CN", None, "", "zh-Hans"),
        ("de-DE", None, "", "en"),
        ("en-US", "zh", "", "zh-Hans"),
        ("zh-TW", "en", "", "en"),
        ("en-US", "zh", "#lang=en", "en"),
    ],
)
def test_the_language_that_it_opens_in(visit, browsers, ours, address, tag):
    page = visit(page_of(locale=ours), address, locale=browsers)
    assert page.get_attribute("html", "lang") == tag


def test_the_switch_leaves_no_english(visit):
    names = {"甲": "fluent", "乙": "literal", "丙": "terse"}
    systems = {name: SYSTEMS[own] for name, own in names.items()}
    labels = [{"news": "新闻", "recipe": "菜谱", "chat": "聊天"}[it] for it in LABELS]
    page = visit(page_of(systems, groups=labels, sources=SOURCES))
    page.click("#language")
    assert page.inner_text(".verdict") == "甲 的 BLEU 显著优于其余系统。"
    words = page.evaluate(
        """() => {
            for (const node of document.querySelectorAll(".text, code, .leads bdi")) node.remove();
            const nodes = [...document.querySelectorAll("#report *")];
            const labels = nodes.flatMap(it => [it.ariaLabel, it.title, it.placeholder]);
            return [document.title, document.body.innerText, ...labels].join(" ");
        }"""
    )
    terms = {"BLEU", "TER", "LaTeX", "gram", "Holm", "bootstrap", "parbleu", "English"}
    assert set(re.findall("[A-Za-z]{2,}", words)) == terms


# Sets, given scores, runs and documents


def test_systems_against_sets_come_first_and_lead_into_one(visit):
    rows = {"news": slice(10), "recipe": slice(10, 16), "chat": slice(16, 24)}
    systems = {name: {it: one[rows[it]] for it in rows} for name, one in SYSTEMS.items()}
    references = {name: REFERENCES[own] for name, own in rows.items()}
    del systems["terse"]["chat"]
    page = visit(page_of(systems, references))
    (_, *names), *shown = table(page, "by-set")
    assert [row[0] for row in shown] == ["(mean)", *rows]
    for column, name in enumerate(names, 1):
        peers = [sacrebleu.corpus_bleu(one, [references[it]]) for it, one in systems[name].items()]
        scores = [peer.score for peer in peers]
        expected = [f"{score:.2f}" for score in (sum(scores) / 3, *scores)]
        expected = ["", *expected[1:], ""] if name == "terse" else expected
        assert [row[column].split(" ")[0] for row in shown] == expected
    assert "There is no mean for terse" in prose(page)
    assert top(page, "#sets") < top(page, "#ranking")
    assert (page.inner_text("#ranking h2"), page.is_hidden("#segments")) == ("Ranking (mean)", True)
    page.locator("#by-set").get_by_role("button", name="chat").click()
    settled(page).select_option("#sort", "position")
    assert texts(page, "#list dd") == references["chat"]
    assert texts(page, "#system-a option") == ["fluent", "literal"]


def test_all_of_wmt22(visit, data):
    systems, references = {}, {}
    for folder in sorted((data / "wmt22").iterdir()):
        own, references[folder.name] = wmt(folder)
        for name, column in own.items():
            systems.setdefault(name, {})[folder.name] = column
    html = page_of(systems, references, ["bleu"], test=None)
    page = visit(html)
    assert len(html) < 12_000_000
    assert table(page, "by-set")[0] == ["System", *references]
    assert "There is no mean" in prose(page)
    for name, tokenizer in (("en-zh", "zh"), ("uk-en", "13a")):
        choose_set(page, name)
        assert found(page, "") == len(references[name])
        assert f"by the tokenizer {tokenizer}" in prose(page)


def test_two_hundred_sets(visit):
    references = {f"set{n}": [A, Z] for n in range(200)}
    systems = {"a": references, "b": dict.fromkeys(references, (X, Z))}
    page = visit(page_of(systems, references, ["bleu"], resamples=10, trials=100))
    assert len(table(page, "by-set")) == 202
    assert top(page, "#ranking") < 1200
    assert "and 197 more, there is too little evidence" in prose(page)
    page.locator("#by-set").get_by_role("button", name="set199").click()
    assert settled(page).inner_text("#ranking h2") == "Ranking set199"


def test_given_scores_with_no_text(visit):
    errors = {"old": [5, 1, 6, 2, None, 5, 1, 8], "new": [1, 0, 5, 0, 5, 1, 0, 0]}
    comet = {"old": [0.5] * 8, "new": [0.8125] * 8, "other": [0.25] * 8}
    page = visit(page_of(None, None, [], scores={"mqm": errors, "comet": comet}))
    assert [row[2][:4] for row in table(page, "by-system")[1:]] == ["1.00", "4.00"]
    assert "Lower is better" in prose(page)
    assert "mqm is on 7 of the 8 segments" in prose(page)
    assert listed(page) == [7, 0, 5, 3, 1, 2, 6, 4]
    assert texts(page, "#list > :first-child .side.b .values > *") == ["mqm 8.0", "comet 0.500"]
    assert page.locator("#breakdown, #ngrams, #list dl").filter(visible=True).count() == 0
    page.select_option("#system-b", "other")
    assert texts(page, "#list > :first-child .side.b .values > *") == ["mqm –", "comet 0.250"]
    choose_metric(page, "comet")
    assert table(page, "by-system")[1][2] == "0.8125 ± 0.0000"


def test_given_scores_with_text_but_no_references(visit):
    scores = {"qe": {name: list(map(len, column)) for name, column in SYSTEMS.items()}}
    page = visit(
        page_of(SYSTEMS, None, [], scores=scores, sources=SOURCES), "#a=terse&sort=position"
    )
    assert (texts(page, ".side.a p"), texts(page, "#list dd")) == (SYSTEMS["terse"], SOURCES)
    assert found(page, "Zwiebeln") == 1


def test_a_metric_that_one_set_lacks(visit):
    scores = {"human": {name: [None] * 10 + [50] * 14 for name in SYSTEMS}}
    page = visit(page_of(groups=LABELS, scores=scores), "#set=news&metric=human")
    assert "This set has no human scores." in prose(page)
    assert ["news", "", "", ""] in table(page, "by-set")
    assert listed(page) == list(range(10))


def test_runs(visit):
    page = visit(page_of(runs={"pair": ["literal", "terse"]}))
    x, y = (sacrebleu.corpus_bleu(SYSTEMS[it], [REFERENCES]).score for it in ("literal", "terse"))
    _, name, score, sd, _ = table(page, "by-system")[2]
    assert (name, score[:5]) == ("pair", f"{(x + y) / 2:.2f}")
    assert sd == f"{abs(x - y) / 2**0.5:.2f} (2 runs)"
    assert table(page, "by-run")[1:] == [
        ["pair", "literal", f"{x:.2f}"],
        ["pair", "terse", f"{y:.2f}"],
    ]
    assert texts(page, "#system-b optgroup[label=pair] option") == ["literal", "terse"]
    assert "too few runs of fluent and pair" in prose(page)
    assert "p is by a t-test" in prose(page)


def test_documents(visit):
    documents = [f"story{row // 3}" for row in range(24)]
    page = visit(page_of(documents=documents))
    assert "resamples of 8 documents" in prose(page)
    assert (found(page, "id:story2"), sorted(listed(page))) == (3, [6, 7, 8])

    page = visit(page_of(documents=documents, level="document", sources=SOURCES), "#q=%232")
    assert page.inner_text("#count") == "1 of 8 documents"
    assert texts(page, "#list dd") == [" ".join(column[3:6]) for column in (SOURCES, REFERENCES)]
    assert texts(page, "#list .about span") == ["#2 · story1"]
