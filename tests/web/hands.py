"""A person's hands on a browser: real pointer movement and keys, the same in Chromium and Firefox."""

import itertools
import json
import subprocess
import time
from contextlib import contextmanager, suppress

from websockets.sync.client import connect

OFFLINE = {
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "toolkit.telemetry.enabled": False,
}

# The pages' clock stands still until `rest`, so a double click is one however slow the machine is.
STOP_THE_CLOCK = "() => { Date.now = () => Number(sessionStorage.clock ??= new Date().getTime()) }"


class Hands:
    """Subclasses give `go`, `run`, `click_at` and `keys`."""

    def open(self, url):
        self.go(url)
        self.base = url.partition("/?")[0] + self.until("document.body.dataset.root")

    def visit(self, path):
        self.go(self.base + path)

    def until(self, script):
        """The script's value, once the page has loaded and that is true."""
        for _ in range(600):
            with suppress(Exception):  # the page is being replaced
                if value := self.run(f"document.readyState === 'complete' && ({script})"):
                    return value
            time.sleep(0.1)
        raise AssertionError(f"Never true: {script}\n{self.run('document.body.innerText')}")

    def sees(self, selector, words=""):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.until(f"{found}.map(e => e.value || e.innerText).find(text => text.includes({json.dumps(words)}))")

    def click(self, selector, times=1, gap=0.0):
        element = f"document.querySelector({json.dumps(selector)})"
        self.until(f"({element}.scrollIntoView({{block: 'center'}}), true)")
        box = json.loads(self.run(f"JSON.stringify({element}.getBoundingClientRect())"))
        self.click_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2), times, gap)

    def type(self, selector, text):
        self.click(selector)
        self.run("document.activeElement.select()")
        self.keys(text)

    def back(self):
        self.run("setTimeout(() => history.back())")

    def rest(self):
        """Let the page settle. The next gesture is no repeat of the last."""
        time.sleep(0.3)
        self.until("sessionStorage.clock = Date.now() + 1000")


class Chromium(Hands):
    def __init__(self, page):
        self.page, self.go, self.run = page, page.goto, page.evaluate
        page.add_init_script(f"({STOP_THE_CLOCK})()")

    def click_at(self, x, y, times, gap):
        self.page.mouse.move(x, y, steps=4)
        for count in range(times):
            time.sleep(gap * count)
            self.page.mouse.down(click_count=count + 1)
            self.page.mouse.up(click_count=count + 1)

    def keys(self, text, gap=0.0):
        self.page.keyboard.type(text, delay=gap * 1000)


class Firefox(Hands):
    """One tab, over WebDriver BiDi."""

    def __init__(self, socket):
        self.socket, self.numbers = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("script.addPreloadScript", functionDeclaration=STOP_THE_CLOCK, contexts=[self.context])

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(120))).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def go(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def run(self, script):
        reply = self.send("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)
        return reply["result"].get("value")

    def click_at(self, x, y, times, gap):
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        pause = {"type": "pause", "duration": round(gap * 1000)}
        try:
            self.act("pointer", [{"type": "pointerMove", "x": x, "y": y, "duration": 40}, *[*press, pause] * times])
        except AssertionError as error:
            # Firefox has nowhere to deliver a click that comes just as the page is replaced.
            if times == 1 or "NS_ERROR_FAILURE" not in str(error):
                raise
            self.send("input.releaseActions", context=self.context)

    def keys(self, text, gap=0.0):
        pause = {"type": "pause", "duration": round(gap * 1000)}
        strokes = [[{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}, pause] for key in text]
        self.act("key", list(itertools.chain(*strokes)))

    def act(self, device, actions):
        self.send(
            "input.performActions", context=self.context, actions=[{"type": device, "id": device, "actions": actions}]
        )


@contextmanager
def running_firefox(program, folder):
    (folder / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in OFFLINE.items()))
    command = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env={"HOME": str(folder), "PATH": "/usr/bin:/bin"}, **quiet) as process:
        try:
            while not (server := folder / "WebDriverBiDiServer.json").exists() or not server.read_text():
                assert process.poll() is None
                time.sleep(0.2)
            with connect(
                "ws://127.0.0.1:{ws_port}/session".format(**json.loads(server.read_text())), proxy=None
            ) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
