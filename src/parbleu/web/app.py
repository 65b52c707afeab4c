"""The calculator's addresses, and whom it answers."""

from __future__ import annotations

import json
import mimetypes
from functools import partial
from typing import Any

from flask import Flask, Response, abort, request

from parbleu.errors import InputError, MissingExtraError
from parbleu.report.explanation import html_parts
from parbleu.report.messages import LOCALES, Messages
from parbleu.version import __version__
from parbleu.web import files, settings
from parbleu.web.pages import rendered
from parbleu.web.rewording import remark_on
from parbleu.web.sentences import EXAMPLES, sentence_parts
from parbleu.web.streaming import Events
from parbleu.web.uploads import MAX_FILES, MAX_MEGABYTES, Uploads

MAX_REQUEST_BYTES = (MAX_MEGABYTES + 1) << 20
_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": f"{_NOTHING_ELSE}; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# A report opens under this policy and its own, which names its one script.
_FOR_REPORTS = (
    f"{_NOTHING_ELSE}; script-src 'self' 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
)


def create_app(scratch: str) -> Flask:
    """`scratch` is a private folder, for each request's files while it is answered."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app = Flask(__name__, template_folder=None)
    app.config.update(
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_PARTS=MAX_FILES + 1,
    )
    app.before_request(_refuse_other_origins)
    app.after_request(_with_headers)
    app.get("/")(_page)
    app.get("/explanation.css")(_explanation_style)
    app.get("/report")(_report_opener)
    app.post("/sentence")(_sentence)
    app.post("/files/<job>", endpoint="files")(partial(_files, scratch))
    return app


def _refuse_other_origins() -> None:
    if request.origin not in (None, f"http://{request.host}"):
        abort(403, "The calculator answers only its own page.")


def _with_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _page() -> str:
    data = {
        "messages": {locale: Messages("calculator", locale).under("page") for locale in LOCALES},
        "tags": LOCALES,
        "examples": EXAMPLES,
        "roles": files.ROLES,
        "limits": {"megabytes": MAX_MEGABYTES, "files": MAX_FILES},
    }
    lists = {"encodings": files.ENCODINGS, "layouts": files.LAYOUTS}
    return rendered(
        "page.html", "en", data=data, version=__version__, options=settings.OPTIONS, **lists
    )


def _explanation_style() -> Response:
    return Response(html_parts().style(), mimetype="text/css")


def _report_opener() -> tuple[str, dict[str, str]]:
    """A blank page that goes on to the report, which the calculator's tab holds as a blob.

    A blob inherits the security policy of the page that opens it, and the calculator's own
    policy would block the report's script.
    """
    page = '<!doctype html><title>parbleu</title><script src="/static/open.js"></script>'
    return page, {"Content-Security-Policy": _FOR_REPORTS}


def _sentence() -> dict[str, Any]:
    choices, locale = _choices(request.get_data())
    notices: list[str] = []
    try:
        parts = sentence_parts(choices, locale, notices.append)
        remarks = [("notice", remark_on(notice, locale)) for notice in notices]
    except (InputError, MissingExtraError) as error:
        parts, remarks = {}, [("error", remark_on(error, locale))]
    told = [{"kind": kind, "text": one.text, "offers": one.offers} for kind, one in remarks]
    return {**parts, "remarks": told}


def _files(scratch: str, job: str) -> Response:
    if job not in files.JOBS:
        abort(404)
    choices, locale = _choices(request.form.get("choices", ""))
    uploads = Uploads(scratch)
    try:
        uploads.save(request.files.getlist("file"))
    except BaseException:
        uploads.remove()
        raise
    return Events(uploads, locale).respond(partial(files.JOBS[job], choices))


def _choices(text: str | bytes) -> tuple[settings.Choices, str]:
    try:
        choices = dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        abort(400, "The page's choices come as an object of JSON.")
    return choices, settings.chosen(choices, "locale", LOCALES) or "en"
