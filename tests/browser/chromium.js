// Headless Chromium, driven through the DevTools protocol on a pipe. It is the `chromium` on PATH,
// or the program that $CHROMIUM names.
"use strict";
const { spawn } = require("node:child_process");
const { EventEmitter, once } = require("node:events");

const FLAGS = [
    "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
];

// Emits each event under the id of the session that it belongs to, as (method, parameters).
class Chromium extends EventEmitter {
    constructor(profileFolder) {
        super();
        const flags = [...FLAGS, `--user-data-dir=${profileFolder}`];
        if (process.getuid() === 0) {
            flags.push("--no-sandbox"); // it refuses to start as root otherwise
        }
        this.waiting = new Map();
        this.lastId = 0;
        this.log = "";
        this.child = spawn(process.env.CHROMIUM || "chromium", [...flags, "about:blank"],
            { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
        this.child.stderr.on("data", (text) => (this.log += text));
        this.child.stdio[3].on("error", (error) => (this.log += error.message));
        this.ended = once(this.child, "exit").catch((error) => (this.log += error.message));

        let unread = "";
        this.child.stdio[4].setEncoding("utf8").on("data", (text) => {
            const messages = (unread + text).split("\0");
            unread = messages.pop();
            messages.forEach((message) => this.receive(JSON.parse(message)));
        });
    }

    receive(message) {
        if (message.id) {
            this.waiting.get(message.id)(message);
            this.waiting.delete(message.id);
        } else if (message.sessionId) {
            this.emit(message.sessionId, message.method, message.params);
        }
    }

    async send(method, params = {}, sessionId = undefined) {
        const id = ++this.lastId;
        const { result, error } = await Promise.race([
            new Promise((resolve) => {
                this.waiting.set(id, resolve);
                this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
            }),
            this.ended.then(() => ({ error: { message: `Chromium is not running: ${this.log}` } })),
        ]);
        if (error) {
            throw new Error(`${method}: ${error.message}`);
        }
        return result;
    }

    async close() {
        // It may exit before it answers.
        await this.send("Browser.close").catch(() => {});
        await this.ended;
    }
}

module.exports = { Chromium };
