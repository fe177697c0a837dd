"""A running viewer, a plain HTTP client for it, and Chromium."""

import http.client
import shutil
import threading
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import pytest

from holdtrue.surfaces.web.app import Viewer
from tests.web.hands import Chromium, running_firefox


@pytest.fixture
def viewer(repo, monkeypatch):
    """Serves the test's store on a free port, for the project `repo`."""
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "20000")
    monkeypatch.setenv("HOLDTRUE_DEBUG", "1")
    running = Viewer(0)
    thread = running.thread = threading.Thread(target=running.run)
    thread.start()
    yield running
    running.stop()
    thread.join()


@pytest.fixture
def ask(viewer):
    """ask(path, form=None, headers={}) makes a request as the viewer's own page would. None drops a header."""
    address = urlsplit(viewer.url)
    usual = {"Host": address.netloc, "Cookie": address.query.replace("token=", "holdtrue=")}

    def request(path, form=None, headers=()):
        sent = {**usual, **({} if form is None else {"Origin": f"http://{address.netloc}"}), **dict(headers)}
        connection = http.client.HTTPConnection(address.netloc, timeout=60)
        body = None if form is None else urlencode(form)
        connection.request("GET" if form is None else "POST", path, body, {k: v for k, v in sent.items() if v})
        response = connection.getresponse()
        reply = SimpleNamespace(status=response.status, headers=response.headers, text=response.read().decode())
        connection.close()
        assert reply.status < 500
        return reply

    request.cookie = usual["Cookie"]
    return request


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH, so the viewer's browser tests did not run")
    from playwright.sync_api import sync_playwright

    offline = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def tab(browser, viewer):
    """A tab that has opened the viewer's address. `tab.visit(path)` goes to a page. Script errors fail the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.goto(viewer.url)
    root = page.locator("body").get_attribute("data-root")
    page.visit = lambda path: page.goto(f"http://{urlsplit(viewer.url).netloc}{root}{path}")
    yield page
    page.context.close()
    assert not faults


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not on the PATH, so the form tests ran in Chromium only")
    with running_firefox(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def hands(request, viewer):
    """Pointer and keys in each browser, on the running viewer."""
    is_chromium = request.param == "chromium"
    hands = Chromium(request.getfixturevalue("tab")) if is_chromium else request.getfixturevalue("firefox")
    hands.open(viewer.url)
    return hands
