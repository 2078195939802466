"""Drives headless Chromium through the DevTools protocol, over a pipe."""

import base64
import fcntl
import json
import os
import select
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Containers seldom allow the sandbox, and only the program's own pages are opened.
    "--no-sandbox",
]

KEY_CODES = {" ": 32, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


class Browser:
    """One tab. `problems` and `requests` are those of the page opened last."""

    def __init__(self) -> None:
        program = find_chromium()
        if program is None:
            raise FileNotFoundError("chromium is not on PATH; install it with apt-get")
        self.problems: list[str] = []
        self.requests: list[str] = []
        self._loaded = False
        self._last_id = 0
        self._unread = b""
        self._session: dict[str, str] = {}
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._start(program)
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def _start(self, program: str) -> None:
        commands, self._commands = os.pipe()
        self._replies, replies = os.pipe()
        # Chromium wants the pipes as descriptors 3 and 4, so they must not be those already.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, replies)]
        actions = [
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, 1, 2),
            (os.POSIX_SPAWN_DUP2, ends[0], 3),
            (os.POSIX_SPAWN_DUP2, ends[1], 4),
        ]
        arguments = [program, *FLAGS, f"--user-data-dir={self._profile.name}"]
        environment = {**os.environ, "HOME": self._profile.name}
        self._process = os.posix_spawn(
            program, arguments, environment, file_actions=actions, setpgroup=0
        )
        for end in (commands, replies, *ends):
            os.close(end)

    def close(self) -> None:
        os.killpg(self._process, signal.SIGKILL)
        os.waitpid(self._process, 0)
        os.close(self._commands)
        os.close(self._replies)
        self._profile.cleanup()

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._unread:
            if not select.select([self._replies], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            chunk = os.read(self._replies, 1 << 20)
            if not chunk:
                raise ConnectionError("Chromium has ended")
            self._unread += chunk
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params", {})
        if event == "Page.loadEventFired":
            self._loaded = True
        elif event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        elif event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(json.dumps(details))
        return message

    def call(self, method: str, **parameters: Any) -> dict[str, Any]:
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": parameters, **self._session}
        os.write(self._commands, json.dumps(command).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._last_id:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def _navigate(self, address: str) -> None:
        self._loaded = False
        self.call("Page.navigate", url=address)
        while not self._loaded:
            self._receive()

    def open(self, page: Path, fragment: str = "", size=(1440, 900), dark: bool = False) -> None:
        """Returns once the page has been painted."""
        if fragment:
            self._navigate("about:blank")  # A change of fragment alone loads nothing.
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=size[0],
            height=size[1],
            deviceScaleFactor=1,
            mobile=False,
        )
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.problems.clear()
        self.requests.clear()
        self._navigate(page.resolve().as_uri() + fragment)
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def evaluate(self, expression: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['exceptionDetails']}")
        return reply["result"].get("value")

    def each(self, selector: str, function: str) -> list[Any]:
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map({function})"
        )

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "(element) => element.textContent")

    def text(self, selector: str) -> str:
        (text,) = self.texts(selector)
        return text

    def point_at(self, selector: str) -> dict[str, float]:
        """Moves the mouse to the middle of the first element that matches."""
        x, y = self.evaluate(f"""{{
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "center", inline: "center"}});
            new Promise((done) => requestAnimationFrame(() => {{
                const box = element.getBoundingClientRect();
                done([box.x + box.width / 2, box.y + box.height / 2]);
            }}));
        }}""")
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        return {"x": x, "y": y}

    def click(self, selector: str) -> None:
        point = self.point_at(selector)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def press(self, key: str) -> None:
        for kind in ("rawKeyDown", "keyUp"):
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES[key]
            )

    def screenshot(self, selector: str = "html") -> bytes:
        """A PNG of one element."""
        (box,) = self.each(selector, "(element) => element.getBoundingClientRect().toJSON()")
        clip = {"x": box["x"], "y": box["y"] + self.evaluate("scrollY"), "scale": 1}
        clip |= {"width": box["width"], "height": box["height"]}
        reply = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        return base64.b64decode(reply["data"])
