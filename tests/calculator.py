"""Asking the calculator as its page does, without a browser."""

import io
import json
import re

import lxml.html
import openpyxl

H = "the red boat left the dock\nwe ate warm soup at noon\n"
R = "the red boat left the port\nwe ate warm bread at noon\n"
# What only the command or Python could act on, and the folder that uploads pass through.
LEAK = re.compile(r"(?<![\w-])--?[a-z]{1,2}\b|--[a-z]|\w=\w|COLUMN|ENCODING|\btmp")


def upload(name, content, **described):
    """`described` has its sheet and its encoding, and by role its columns."""
    return name, content.encode() if isinstance(content, str) else content, described


def ref(content=R, name="ref.txt", **described):
    return upload(name, content, **{"reference": [""], **described})


def hyp(content=H, name="hyp.txt", **described):
    return upload(name, content, **{"system": [""], **described})


def both(name, content, **described):
    return ref(content, name, **{"system": [""], **described})


def form(files, **choices):
    return {
        "choices": json.dumps({"files": [described for _, _, described in files], **choices}),
        "file": [(io.BytesIO(content), name) for name, content, _ in files],
    }


def ask(client, job, *files, **choices):
    """Its events as one, with those that have a text under `remarks`, and any file's bytes."""
    with client.post(f"/files/{job}", data=form(files, **choices)) as response:
        assert response.status_code == 200
        body, answer = io.BytesIO(response.data), {"remarks": [], "stages": []}
    for line in body:
        event = json.loads(line) if line.strip() else {}
        answer["remarks"] += [event] * ("text" in event)
        answer["stages"] += [event] * ("stage" in event)
        answer |= event
        if "download" in event:
            answer["content"] = body.read()
    return answer


def table(html, name):
    rows = lxml.html.fromstring(html).xpath(
        f'//table[@id="{name}" or contains(@class, "{name}")]/tr'
    )
    return [[" ".join(cell.text_content().split()) for cell in row] for row in rows[1:]]


def bleu(answer):
    return [row[1].split()[0] for row in table(answer["scores"], "totals")]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def records(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
