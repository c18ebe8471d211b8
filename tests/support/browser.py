"""Drives headless Chromium over its DevTools pipe, with real clicks and keys."""

import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
import unittest

from harness import Case

CHROMIUM = shutil.which("chromium")

# Chromium reads commands from descriptor 3 and answers on 4.
LAUNCHER = """import os, sys
os.dup2(0, 3); os.dup2(1, 4); os.dup2(2, 1)
os.execv(sys.argv[1], sys.argv[1:])"""
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # CI runs as root
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27}


class Browser:
    def __init__(self):
        self.home = tempfile.mkdtemp()
        self.process = subprocess.Popen(
            [sys.executable, "-c", LAUNCHER, CHROMIUM, *FLAGS, f"--user-data-dir={self.home}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.unread = b""
        self.sent = 0
        self.events = []
        self.session = None
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.terminate()
        self.process.communicate()
        shutil.rmtree(self.home, ignore_errors=True)

    def receive(self):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.process.stdout], [], [], 180)
            piece = os.read(self.process.stdout.fileno(), 1 << 20) if ready else b""
            if not piece:
                raise RuntimeError("Chromium stopped answering")
            self.unread += piece
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": params}
        if self.session:
            request["sessionId"] = self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.sent:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def heard(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, width=1400, height=1000, theme="light"):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        scheme = {"name": "prefers-color-scheme", "value": theme}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()
        self.settle()

    def complaints(self):
        return self.heard("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self):
        urls = [sent["request"]["url"] for sent in self.heard("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]

    def evaluate(self, code):
        answer = self.call(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{code}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def settle(self):
        self.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def each(self, selector, expression):
        """The expression's value for every element `e` that the selector finds."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
        )

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def find(self, selector, holding=""):
        """The middle of the first such element whose text or title holds these words."""
        return self.evaluate(f"""{{
            const found = [...document.querySelectorAll({json.dumps(selector)})]
                .find(e => (e.textContent + e.title).includes({json.dumps(holding)}));
            found.scrollIntoView({{block: "nearest"}});
            const box = found.getBoundingClientRect();
            ({{x: box.x + Math.min(box.width / 2, 100), y: box.y + box.height / 2}})
        }}""")

    def mouse(self, kind, **details):
        self.call("Input.dispatchMouseEvent", type=kind, button="left", **details)

    def click(self, selector, holding="", times=1):
        point = self.find(selector, holding)
        for count in range(1, times + 1):
            self.mouse("mousePressed", clickCount=count, **point)
            self.mouse("mouseReleased", clickCount=count, **point)
        self.settle()

    def drag(self, selector, distance):
        point = self.find(selector)
        self.mouse("mousePressed", clickCount=1, **point)
        point["x"] += distance
        self.mouse("mouseMoved", buttons=1, **point)
        self.mouse("mouseReleased", clickCount=1, **point)
        self.settle()

    def press(self, *keys):
        for key in keys:
            details = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            text = key if len(key) == 1 else "\r" if key == "Enter" else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **details)
            self.call("Input.dispatchKeyEvent", type="keyUp", **details)
        self.settle()


class PageCase(Case):
    """Its tests share one browser, and fail where a page complains or loads another file."""

    @classmethod
    def setUpClass(cls):
        if not CHROMIUM:
            raise unittest.SkipTest("chromium is not installed")
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def open(self, *words, status=0, **window):
        """Opens the page that this command writes."""
        path = self.folder / "page.html"
        self.dhmap(*words, "--format", "html", "-o", path, status=status)
        self.browser.open(path, **window)
        self.assertEqual(self.browser.requests(), [path.as_uri()])
        self.assertEqual(self.browser.complaints(), [])
        return self.browser
