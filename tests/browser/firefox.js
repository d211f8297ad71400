// Headless Firefox, driven through Marionette, which is WebDriver on a plain socket. It is the
// `firefox-esr` on PATH, or the program that $FIREFOX names. It has one tab, with the methods of
// Page, and does not report console errors or requests.
"use strict";
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");
const { Page } = require("./page");

// With port 0 it takes a free one, and writes that into its profile.
const PREFERENCES = { "marionette.port": 0, "network.dns.disabled": true };
const KEYS = { Enter: "\uE007", Escape: "\uE00C" };
const MOUSE_ACTIONS =
    { mouseMoved: "pointerMove", mousePressed: "pointerDown", mouseReleased: "pointerUp" };

class FirefoxPage extends Page {
    static async start(profileFolder) {
        fs.mkdirSync(profileFolder);
        fs.writeFileSync(path.join(profileFolder, "user.js"), Object.entries(PREFERENCES)
            .map(([name, value]) => `user_pref("${name}", ${value});\n`).join(""));
        const page = new FirefoxPage();
        page.child = spawn(process.env.FIREFOX || "firefox-esr",
            ["--headless", "--marionette", "--no-remote", "--profile", profileFolder],
            { stdio: "ignore", env: { ...process.env, HOME: profileFolder } });
        page.ended = once(page.child, "exit")
            .then(() => Promise.reject(new Error("Firefox is not running")));
        const portFile = path.join(profileFolder, "MarionetteActivePort");
        while (!fs.existsSync(portFile) || !fs.statSync(portFile).size) {
            await Promise.race([sleep(50), page.ended]);
        }
        page.connect(Number(fs.readFileSync(portFile, "utf8")));
        await page.send("NewSession");
        await page.resize(1280, 900);
        return page;
    }

    // Each message is its length in bytes, a colon, and JSON. An answer is [1, id, error, result].
    connect(port) {
        let unread = Buffer.alloc(0);
        this.waiting = [];
        this.socket = net.connect(port, "127.0.0.1").on("error", () => this.child.kill());
        this.socket.on("data", (bytes) => {
            unread = Buffer.concat([unread, bytes]);
            for (let start; (start = unread.indexOf(":") + 1);) {
                const end = start + Number(unread.toString("utf8", 0, start - 1));
                if (end > unread.length) {
                    return;
                }
                const message = JSON.parse(unread.toString("utf8", start, end));
                unread = unread.subarray(end);
                if (Array.isArray(message)) {
                    this.waiting[message[1]](message.slice(2));
                }
            }
        });
    }

    async send(command, parameters = {}) {
        const text = JSON.stringify([0, this.waiting.length, `WebDriver:${command}`, parameters]);
        const answer = new Promise((resolve) => this.waiting.push(resolve));
        this.socket.write(`${Buffer.byteLength(text)}:${text}`);
        const [error, result] = await Promise.race([answer, this.ended]);
        if (error) {
            throw new Error(`${command}: ${error.message}`);
        }
        return result && result.value;
    }

    async close() {
        this.socket.destroy();
        this.child.kill();
        await this.ended.catch(() => {});
    }

    open(file) {
        return this.send("Navigate", { url: pathToFileURL(file).href });
    }

    back() {
        return this.send("Back");
    }

    resize(width, height) {
        return this.send("SetWindowRect", { width, height });
    }

    async evaluate(action, ...args) {
        await this.send("SwitchToFrame", { id: null });
        if (this.frame) {
            await this.send("SwitchToFrame", { element: this.frame });
        }
        return this.send("ExecuteScript", { script: `return (${action})(...arguments)`, args });
    }

    async enter(selector) {
        const element = await this.evaluate((wanted) => document.querySelector(wanted), selector);
        return Object.assign(Object.create(this), { frame: Object.values(element)[0] });
    }

    // The place is in the frame that was last looked into.
    mouse(type, { x, y }) {
        const action = { type: MOUSE_ACTIONS[type], x: Math.round(x), y: Math.round(y), button: 0 };
        return this.send("PerformActions",
            { actions: [{ type: "pointer", id: "mouse", actions: [action] }] });
    }

    // Keys go in at the top, as a user's do, so that they reach only a frame that has the focus.
    async type(text) {
        const actions = [...text]
            .flatMap((value) => [{ type: "keyDown", value }, { type: "keyUp", value }]);
        await this.send("SwitchToFrame", { id: null, focus: false });
        await this.send("PerformActions", { actions: [{ type: "key", id: "keys", actions }] });
    }

    press(key) {
        return this.type(KEYS[key]);
    }

    async screenshot(file) {
        fs.writeFileSync(file, await this.send("TakeScreenshot", { full: false }), "base64");
    }
}

module.exports = { FirefoxPage };
