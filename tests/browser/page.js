// One tab, used with a real mouse and keyboard. Console errors, exceptions and requests for
// anything but the opened file gather in `problems`.
"use strict";
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");

const KEY_CODES = { Enter: 13, Escape: 27 };

class Page {
    static async create(browser) {
        const page = new Page();
        const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
        const { sessionId } =
            await browser.send("Target.attachToTarget", { targetId, flatten: true });
        page.problems = [];
        page.send = (method, params) => browser.send(method, params, sessionId);
        page.close = () => browser.send("Target.closeTarget", { targetId });
        browser.on(sessionId, (method, params) => page.notice(method, params));
        await Promise.all(["Page", "Runtime", "Log", "Network"]
            .map((domain) => page.send(`${domain}.enable`)));
        await page.resize(1280, 1400);
        return page;
    }

    resize(width, height) {
        return this.send("Emulation.setDeviceMetricsOverride",
            { width, height, deviceScaleFactor: 1, mobile: false });
    }

    notice(method, params) {
        if (method === "Page.loadEventFired" && this.onLoad) {
            this.onLoad();
        } else if (method === "Runtime.exceptionThrown") {
            const { exception, text } = params.exceptionDetails;
            this.problems.push(exception ? exception.description : text);
        } else if (method === "Runtime.consoleAPICalled" && params.type === "error") {
            this.problems.push(params.args.map(({ value }) => value).join(" "));
        } else if (method === "Log.entryAdded" && params.entry.level === "error") {
            this.problems.push(params.entry.text);
        } else if (method === "Network.requestWillBeSent" && params.request.url !== this.url) {
            this.problems.push(`requested ${params.request.url}`);
        }
    }

    async open(file, { scripts = true, scheme = "light" } = {}) {
        this.url = pathToFileURL(file).href;
        await this.send("Emulation.setScriptExecutionDisabled", { value: !scripts });
        await this.send("Emulation.setEmulatedMedia",
            { features: [{ name: "prefers-color-scheme", value: scheme }] });
        const loaded = new Promise((resolve) => (this.onLoad = resolve));
        await this.send("Page.navigate", { url: this.url });
        await loaded;
    }

    back() {
        return this.evaluate(() => history.back());
    }

    // Gives a page that looks into a frame, and whose mouse is moved by the frame's place.
    async enter(selector) {
        const url = await this.evaluate((wanted) => document.querySelector(wanted).src, selector);
        const { frameTree } = await this.send("Page.getFrameTree");
        const frameId = frameTree.childFrames.find(({ frame }) => frame.url === url).frame.id;
        const { executionContextId: contextId } =
            await this.send("Page.createIsolatedWorld", { frameId });
        return Object.assign(Object.create(this), {
            send: (method, params) => this.send(method, { ...params, contextId }),
            mouse: async (type, at) => {
                const { x, y } = await this.evaluate((wanted) =>
                    document.querySelector(wanted).getBoundingClientRect().toJSON(), selector);
                await this.mouse(type, { ...at, x: at.x + x, y: at.y + y });
            },
        });
    }

    // Waits until `action` gives something true, also across the loading of another page.
    async until(action, ...values) {
        for (let tries = 0; tries < 300; tries++) {
            if (await this.evaluate(action, ...values).catch(() => false)) {
                return;
            }
            await sleep(50);
        }
        throw new Error(`never true: ${action} for ${values}`);
    }

    // Calls `action` inside the page. The arguments and the result travel as JSON.
    async evaluate(action, ...values) {
        const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
            expression: `(${action})(...${JSON.stringify(values)})`,
            returnByValue: true,
            awaitPromise: true,
        });
        if (exceptionDetails) {
            throw new Error(exceptionDetails.exception.description);
        }
        return result.value;
    }

    texts(selector) {
        return this.evaluate((wanted) =>
            [...document.querySelectorAll(wanted)].map((node) => node.textContent), selector);
    }

    // Moves to the middle of the first element that matches and whose text starts with `start`.
    async hover(selector, start = "") {
        const point = await this.evaluate((wanted, prefix) => {
            const element = [...document.querySelectorAll(wanted)]
                .find((node) => node.textContent.startsWith(prefix));
            if (!element) {
                throw new Error(`no ${wanted} starts with '${prefix}'`);
            }
            const { x, y, width, height } = element.getBoundingClientRect();
            return { x: x + width / 2, y: y + height / 2 };
        }, selector, start);
        await this.mouse("mouseMoved", point);
        return point;
    }

    async click(selector, start = "") {
        const point = { ...await this.hover(selector, start), button: "left", clickCount: 1 };
        await this.mouse("mousePressed", point);
        await this.mouse("mouseReleased", point);
    }

    mouse(type, details) {
        return this.send("Input.dispatchMouseEvent", { type, ...details });
    }

    type(text) {
        return this.send("Input.insertText", { text });
    }

    async press(key) {
        for (const type of ["keyDown", "keyUp"]) {
            await this.send("Input.dispatchKeyEvent",
                { type, key, windowsVirtualKeyCode: KEY_CODES[key] });
        }
    }

    async screenshot(file) {
        const { data } = await this.send("Page.captureScreenshot");
        fs.writeFileSync(file, data, "base64");
    }
}

module.exports = { Page };
