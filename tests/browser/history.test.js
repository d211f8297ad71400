// The history.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { browserTest, writeFile, logLine } = require("./helpers");

const SUBJECT = "<script>alert(1)</script> ]]> \"quoted\"";

// Three commits, of which the second is unmeasured and the third is four times slower.
function drawHistory() {
    const cwd = `${writeFile("txt", "")}.repo`;
    const run = (program, ...words) =>
        execFileSync(program, words, { cwd, encoding: "utf8", stdio: "pipe" });
    fs.mkdirSync(path.join(cwd, ".perf"), { recursive: true });
    fs.writeFileSync(path.join(cwd, ".perf/config.yml"),
        "jobs: {work: {command: cp times profile.log, collectors: {macro-log: {runs: 1}}}}");
    run("git", "init");
    for (const [subject, cost] of [["First", 1000], ["Second", 1000], [SUBJECT, 4000]]) {
        fs.writeFileSync(path.join(cwd, "times"), logLine("main", 0) + logLine("END", cost));
        run("git", "add", "times");
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit",
            "--allow-empty", "-m", subject);
    }
    run("perf", "collect", "HEAD~2");
    run("perf", "collect", "HEAD");
    return run("perf", "show", "history", "-o", "-");
}

const PICTURE = drawHistory();

async function pointAt(page, commit) {
    const at = await page.evaluate((share) => {
        const box = document.querySelector(".hover-area").getBoundingClientRect();
        return { x: box.x + box.width * share, y: box.y + box.height / 2 };
    }, (commit + 0.5) / 3);
    await page.mouse("mouseMoved", at);
    return (await page.texts(".tooltip text")).join("\n");
}

browserTest("history: hovering gives the subject and the value", async (page) => {
    await page.open(writeFile("svg", PICTURE));
    assert.match(await pointAt(page, 0), /First\n1\.00 ms/);
    assert.match(await pointAt(page, 1), /Second\nnot measured/);
    assert.ok((await pointAt(page, 2)).includes(`${SUBJECT}\n4.00 ms\nlikely step: looks worse`));
});

browserTest("history: a click follows the commit's link, if it has one", async (page) => {
    await page.open(writeFile("svg", PICTURE.replace("null],[", "\"#first\"],[")
        .replace(/("#first"\],\[[^\]]*)null\]/, "$1\"#second\"]")));
    await page.click(".hover-area");
    assert.equal(await page.evaluate(() => document.location.hash), "#second");
    await pointAt(page, 2);
    assert.equal(await page.evaluate(() => document.querySelector("a").getAttribute("href")), null);
});
