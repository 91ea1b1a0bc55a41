"""Headless Chromium, driven through its DevTools pipe with real input events."""
import base64
import fcntl
import json
import os
import pathlib
import subprocess
import tempfile

FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self, program, width=1280, height=720):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        commands_out, commands_in = os.pipe()
        replies_out, replies_in = os.pipe()

        def place_pipes():  # Chromium reads descriptor 3 and writes descriptor 4.
            spares = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands_out, replies_in)]
            for number, spare in enumerate(spares, 3):
                os.dup2(spare, number)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium will not start otherwise.
        self.process = subprocess.Popen([program, *FLAGS, *as_root, f"--user-data-dir={self.folder.name}"],
                                        preexec_fn=place_pipes, close_fds=False, stderr=subprocess.DEVNULL)
        os.close(commands_out)
        os.close(replies_in)
        self.commands, self.replies = commands_in, replies_out
        self.unread, self.events, self.serial, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def close(self):
        os.close(self.commands)  # which Chromium takes as the order to quit
        self.process.wait()
        self.folder.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            if not more:
                raise RuntimeError("the browser has gone")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.serial += 1
        message = {"id": self.serial, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.serial:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def resize(self, width, height, scale=1):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale,
                  mobile=False)

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=pathlib.Path(path).resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)
        self.settle()

    def click(self, x, y, count=1):
        for click in range(1, count + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.mouse(kind, x, y, button="left", clickCount=click)

    def screenshot(self, path):
        pathlib.Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
