// What every .test.js file shares. `perf` is the first one on PATH.
//
//     browserTest("a click zooms", async (page) => {
//         await page.open(show(writeLog(["main", 10, ["work", 30]]), "flame"));
//         await page.click(".cell text", "work");
//     });
//
// A test fails on any console error or request. With $SCREENSHOTS set to a folder, each test
// leaves its last screen there.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { Chromium } = require("./chromium");
const { FirefoxPage } = require("./firefox");
const { Page } = require("./page");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "perf-browser-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
let browser;
let closing;
let fileCount = 0;

// Runs when no further test starts. Node 18 would call an `after` hook only once Chromium is gone.
function closeBrowser() {
    browser.close();
    browser = undefined;
}

function browserTest(name, body) {
    test(name, { timeout: 120000 }, async (context) => {
        clearTimeout(closing);
        browser = browser || new Chromium(path.join(folder, "chromium"));
        context.after(() => (closing = setTimeout(closeBrowser, 200)));
        const page = await Page.create(browser);
        try {
            await body(page);
            if (process.env.SCREENSHOTS) {
                const file = `${name.replace(/\W+/g, "-")}.png`;
                await page.screenshot(path.join(process.env.SCREENSHOTS, file));
            }
        } finally {
            await page.close();
        }
        assert.deepEqual(page.problems, []);
    });
}

// Firefox is slow to start, so all of `bodies`, which are by name, share one.
function firefoxTests(bodies) {
    test("Firefox", { timeout: 600000 }, async (context) => {
        const page = await FirefoxPage.start(path.join(folder, "firefox"));
        try {
            for (const [name, body] of Object.entries(bodies)) {
                await context.test(name, () => body(page));
            }
        } finally {
            await page.close();
        }
    });
}

function writeFile(extension, text) {
    const file = path.join(folder, `${++fileCount}.${extension}`);
    fs.writeFileSync(file, text);
    return file;
}

// A line of a profile.log.
function logLine(name, microseconds) {
    return `${name} -- time : ${(1000 + microseconds / 1e6).toFixed(6)}s\n`;
}

// Each call is [name, its own microseconds, ...callees].
function writeLog(...roots) {
    let now = 0;
    const linesOf = ([name, self, ...callees]) =>
        logLine(name, now) + callees.map(linesOf).join("") + logLine("END", now += self);
    return writeFile("log", roots.map(linesOf).join(""));
}

// Runs `perf show`, and returns the picture's path.
function show(...words) {
    return writeFile("svg", execFileSync("perf", ["show", ...words, "-o", "-"],
        { cwd: folder, maxBuffer: 1e8 }));
}

module.exports = { browserTest, firefoxTests, writeFile, logLine, writeLog, show };
