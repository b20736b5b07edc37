# SPDX-License-Identifier: GPL-2.0
"""browser.py FILE[#FRAGMENT]: opens the page in headless Chromium, and runs the script on stdin in it.

Prints what the script passes to say(), and any error of the page. The script may await the functions
in PRELUDE, whose clicks and keys come from outside the page, as a user's do.
"""
import base64
import json
import os
import subprocess
import sys
import tempfile
from typing import Any

PRELUDE = """
const say = (...words) => outside(JSON.stringify(["say", words.join(" ")]));
const all = selector => [...document.querySelectorAll(selector)];
const one = selector => document.querySelector(selector);
const visible = selector => all(selector).filter(each => each.checkVisibility());
const ask = (...request) => new Promise(done => { resume = done; outside(JSON.stringify(request)); })
    .then(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));
const spot = (element, along = 0.5) => {
    element.scrollIntoView({ block: "nearest" });
    const { left, top, width, height } = element.getClientRects()[0];
    return { x: left + along * width, y: top + height / 2 };
};
const mouse = (type, at) => ask("Input.dispatchMouseEvent", { type, ...at, button: "left", clickCount: 1 });
const hover = (element, along) => ask("Input.dispatchMouseEvent", { type: "mouseMoved", ...spot(element, along) });
const drag = async (element, from, to) => {
    const [start, end] = [spot(element, from), spot(element, to)];
    await mouse("mousePressed", start);
    if (from !== to)
        await mouse("mouseMoved", end);
    await mouse("mouseReleased", end);
};
const click = element => drag(element, 0.5, 0.5);
const CODES = { Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };
const press = async (...keys) => {
    for (const key of keys) {
        const event = { key, windowsVirtualKeyCode: CODES[key] };
        const text = key === "Enter" ? "\\r" : key.length === 1 ? key : "";
        await ask("Input.dispatchKeyEvent", { type: "keyDown", text, ...event });
        await ask("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    }
};
// The first letter is typed, and the rest pasted.
const type = async (input, text) => {
    await click(input);
    input.select();
    await press(text[0]);
    await ask("Input.insertText", { text: text.slice(1) });
};
const picture = (name, height) => ask("picture", name, height);
addEventListener("securitypolicyviolation", () => say("blocked"));
"""

# No name resolves, so nothing leaves the machine. It speaks the DevTools protocol on 3 and 4.
CHROMIUM = """exec timeout 300 chromium --headless --no-sandbox --disable-gpu --user-data-dir="$0" \\
    --disable-background-networking --disable-component-update --no-proxy-server \\
    --host-resolver-rules='MAP * ~NOTFOUND' --remote-debugging-pipe 3<&0 4>&1 <&- >"$0/log" 2>&1"""
WIDTH, HEIGHT = 1280, 900

Message = dict[str, Any]


class Browser:
    def __init__(self, profile: str) -> None:
        self.process = subprocess.Popen(["sh", "-c", CHROMIUM, profile], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.backlog: list[Message] = []
        self.last_id = 0
        self.session: Message = {}

    def send(self, method: str, **params: Any) -> int:
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        return self.last_id

    def receive(self) -> Message:
        while b"\0" not in self.unread:
            self.unread += self.process.stdout.read(1 << 20) or sys.exit("Chromium has ended")
        text, self.unread = self.unread.split(b"\0", 1)
        return json.loads(text)

    def call(self, method: str, **params: Any) -> Message:
        wanted = self.send(method, **params)
        while (message := self.receive()).get("id") != wanted:
            self.backlog.append(message)
        return message["result"] if "result" in message else sys.exit(f"{method}: {message}")

    def next(self) -> Message:
        message = self.backlog.pop(0) if self.backlog else self.receive()
        if message.get("method") == "Runtime.exceptionThrown":
            print(message["params"]["exceptionDetails"]["exception"]["description"])
        return message

    def resize(self, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=WIDTH, height=height,
                  deviceScaleFactor=1, mobile=False)

    def open(self, url: str) -> None:
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.call("Runtime.addBinding", name="outside")
        self.resize(HEIGHT)
        self.backlog.clear()
        self.call("Page.navigate", url=url)
        while self.next().get("method") != "Page.loadEventFired":
            pass

    def serve(self, what: str, *arguments: Any) -> None:
        if what == "say":
            print(*arguments)
            return
        if what == "picture":
            self.resize(arguments[1] or HEIGHT)
            with open(arguments[0], "wb") as file:
                file.write(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
            self.resize(HEIGHT)
        else:
            self.call(what, **arguments[0])
        self.send("Runtime.evaluate", expression="resume()")

    def run(self, script: str) -> None:
        wanted = self.send("Runtime.evaluate", expression=f"(async () => {{{PRELUDE}{script}}})()",
                           awaitPromise=True)
        while (message := self.next()).get("id") != wanted:
            if message.get("method") == "Runtime.bindingCalled":
                self.serve(*json.loads(message["params"]["payload"]))
        if "exceptionDetails" in message["result"]:
            sys.exit(message["result"]["result"]["description"])


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    browser = Browser(folder)
    try:
        browser.open("file://" + os.path.abspath(sys.argv[1]))
        browser.run(sys.stdin.read())
    finally:
        browser.process.stdin.close()
        browser.process.wait()
