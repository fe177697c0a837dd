"""Reading the viewer's pages and sending their forms, without a browser."""

import html
import json
import re


def fields(reply):
    """The first value of each named input."""
    found = re.findall(r'<input(?![^>]*"radio")[^>]* name="([\w:]+)" value="([^"]*)"', reply.text)
    return {name: html.unescape(value) for name, value in reversed(found)}


def submit(ask, path, form):
    """The page that an accepted form leads to."""
    reply = ask(path, form)
    assert reply.status == 303, reply.text
    return ask(reply.headers["location"])


def notice(page):
    return html.unescape(re.search(r'<p role="status">(.*?)</p>', page.text)[1])


def undo(ask, page):
    return ask("/undo", {"step": re.search(r'name="step" value="(\w+)"', page.text)[1]})


def titles(text):
    return [html.unescape(title) for title in re.findall(r'class="title"[^>]*>([^<]*)', text)]


def load(store, tmp_path, memories):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, memories)))
    store.import_path(tmp_path / "in.jsonl")
