"""Whom the calculator answers, what it reads, what it keeps, and how it starts and stops."""

import gzip
import http.client
import io
import lzma
import signal
import socket
import sys
import time
import zipfile
from itertools import product
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from calculator import H, R, ask, bleu, both, form, hyp, ref, table, upload
from werkzeug.test import EnvironBuilder

from parbleu.web import files, uploads
from parbleu.web.app import MAX_REQUEST_BYTES

SENTENCE = {"hypothesis": "a b", "references": ["a b"]}
TABLE = "ref,hyp\n" + "".join(map("{},{}\n".format, R.splitlines(), H.splitlines()))


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:9", "Origin": "http://127.0.0.1:9"}, 200),
        ({"Host": "localhost:9"}, 200),
        ({"Host": "rebound.example:9", "Origin": "http://rebound.example:9"}, 400),
        ({"Host": "localhost.example"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:8"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_hosts_and_origins(client, headers, status):
    assert client.post("/sentence", json=SENTENCE, headers=headers).status_code == status
    for path in ("/", "/static/main.js"):
        with client.get(path, headers=headers) as response:
            assert response.status_code == status


@pytest.fixture(scope="module")
def opened():
    """The paths that this process opens, and the hosts that it looks for, while a test listens."""
    seen, is_listening = [], [True]

    def hook(event, arguments):
        if is_listening and event in ("open", "socket.getaddrinfo", "socket.connect"):
            seen.append(str(arguments[0]) if event == "open" else "the network")

    sys.addaudithook(hook)
    yield seen
    is_listening.clear()


@pytest.fixture
def secret(tmp_path, monkeypatch, opened):
    """A file of this test's own, which no request may cause to be opened."""
    path = tmp_path / "secret.txt"
    path.write_text(R)
    assert opened[-1] == str(path)
    monkeypatch.chdir(tmp_path)
    opened.clear()
    yield path
    outside = [one for one in opened if "secret" in one and "scratch" not in one]
    assert (outside, "the network" in opened, path.read_text()) == ([], False, R)


def test_a_files_name_is_never_a_path_or_a_pattern(client, secret):
    names = [str(secret), f"../../{secret.parent.name}/secret.txt", "secret.txt", "sec*", "-", ".."]
    names += [
        "{set}.txt",
        "{system}",
        "[a].txt",
        "a.txt:2",
        "a.txt：2",
        "a=gbk",
        "猫" * 200,
        "ref.txt",
    ]
    answer = ask(client, "scores", ref(), *(hyp(name=name) for name in names))
    assert bleu(answer) == ["55.84"] * len(names)
    assert len(table(answer["comparison"], "ranking")) == len(names)


def test_a_column_sheet_or_key_is_never_a_path(client, secret):
    for name in (str(secret), "secret.txt", f"../../../{secret}", "*", "{set}", "../{system}", "-"):
        asked = [{role: [name]} for role in files.ROLES] + [{"sheet": name}, {"encoding": name}]
        for job, described in product(("scores", "report", "table"), asked):
            assert ask(client, job, both("a.csv", TABLE, **described))["kind"] == "error"
        assert ask(client, "scores", both("a.csv", TABLE), key=name)["kind"] == "error"
        ask(client, "preview", upload("a.csv", TABLE, sheet=name))


def test_only_the_listed_tokenizers_and_no_test_sets(client, secret):
    for name in (f"jieba:{secret}", f"{secret}.model", "flores200", "spm"):
        assert client.post("/sentence", json=SENTENCE | {"tokenize": name}).status_code == 400
        assert ask(client, "scores", ref(), hyp(), tokenize=name)["kind"] == "error"
    unheeded = {"test_set": "wmt22", "lang": "de-en", "source": str(secret), "signature": "tok:spm"}
    assert bleu(ask(client, "scores", ref(), hyp(), **unheeded)) == ["55.84"]
    assert client.get(f"/static/../../../../../../../..{secret}").status_code == 404


def test_a_file_cannot_name_another(client, secret):
    entity = f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{secret}">]><tmx><tu><tuv lang="en"><seg>&e;</seg>'
    assert (
        "never expanded" in ask(client, "preview", upload("a.tmx", entity + "</tuv></tu>"))["text"]
    )
    assert ask(client, "preview", upload("a.po", str(secret)))["kind"] == "error"


@pytest.mark.parametrize(
    "body", ["", "[1]", "{}", '{"references": [1]}', '{"references": [], "locale": "fr"}']
)
def test_a_request_that_the_page_would_not_send(client, body):
    assert client.post("/sentence", data=body).status_code == 400


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", content)
    return packed.getvalue()


def parquet(content):
    packed = io.BytesIO()
    pq.write_table(pa.table({"ref": [content]}), packed, compression="zstd")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.txt", bytes),
        ("a.txt.gz", gzip.compress),
        ("a.txt.XZ", lzma.compress),
        ("a.xlsx", zipped),
        ("a.xlsx.gz", lambda content: gzip.compress(zipped(content))),
        ("a.parquet", parquet),
    ],
)
def test_the_limit_is_of_all_files_unpacked(client, monkeypatch, name, pack):
    monkeypatch.setattr(uploads, "MAX_MEGABYTES", 1)
    packed = pack(b"a b c d\n" * 100_000)
    assert "limit of 1 MB" in ask(client, "scores", ref(packed, name), hyp(packed, name))["text"]
    assert "limit" not in ask(client, "preview", upload(name, packed)).get("text", "")


def test_nothing_is_kept_after_an_answer_or_an_error(client, scratch, monkeypatch, caplog):
    for job in ("scores", "report", "table"):
        assert "kind" not in ask(client, job, ref(), hyp())
        assert ask(client, job, ref(), hyp(H * 2))["kind"] == "error"
    monkeypatch.setattr(files, "score", None)
    assert "in parbleu itself" in ask(client, "scores", ref(), hyp())["text"]
    assert "TypeError" in caplog.text
    assert list(scratch.iterdir()) == []


def connect(server):
    return http.client.HTTPConnection(urlsplit(server.address).netloc, timeout=60)


def kept(server):
    return [path.name for path in server.temporary.glob("parbleu-*/*/*")]


def start_long_work(server):
    text = "".join(f"w{n % 97} " + "\n" * (n % 300 == 299) for n in range(1_200_000))
    data = form([ref(text), hyp(text.replace("w1", "v1").replace("w5 w6", "w6 w5"))], ter="yes")
    request = EnvironBuilder(method="POST", data=data).get_request()
    connection = connect(server)
    headers = {"Content-Type": request.content_type}
    connection.request("POST", "/files/scores", request.get_data(), headers)
    response = connection.getresponse()
    assert b"scoring" in response.readline()
    assert sorted(kept(server)) == ["hyp.txt", "ref.txt"]
    return connection, response


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_nothing_is_kept_after_a_closed_tab_or_ctrl_c(start):
    server = start("--no-browser")
    for one in start_long_work(server):
        one.close()
    assert soon(lambda: not kept(server))
    still_open = start_long_work(server)
    server.send_signal(signal.SIGINT)
    assert (server.wait(), server.stderr.read()) == (130, "")
    assert list(server.temporary.glob("parbleu-*")) == []
    for one in still_open:
        one.close()


def test_it_opens_a_browser_on_loopback_and_refuses_a_large_body_unread(start, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    server = start(BROWSER=str(browser))
    assert urlsplit(server.address).hostname == "127.0.0.1"
    connection = connect(server)
    connection.request("POST", "/files/scores", b"", {"Content-Length": MAX_REQUEST_BYTES + 1})
    assert connection.getresponse().status == 413
    connection.close()
    record = tmp_path / "opened"
    assert soon(lambda: record.exists() and record.read_text().strip() == server.address)


def test_a_busy_port(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = run("serve", "--port", port, "--no-browser", code=1).err
    assert error.startswith(f"parbleu: error: Port {port} is in use.")


def test_a_missing_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    assert 'pip install ".[web]"' in run("serve", "--no-browser", code=1).err
