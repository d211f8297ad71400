// The site, from file://.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { browserTest, firefoxTests, writeFile, writeLog } = require("./helpers");

const SUBJECT = '<script>console.error("run")</script> ]]> Slow the parser';
const CONFIG = `jobs:
  parse: {command: cp parse.log profile.log, collectors: {macro-log: {}}}
  sort: {command: cp sort.log profile.log, collectors: {macro-log: {}}}
`;

// Expanded, its graph is several windows tall.
function writeTrace() {
    const sites = Array.from({ length: 40 }, (_, i) =>
        ({ function: `f${i}`, file: "f.c", line: i + 1 }));
    const vertices = [...sites.flatMap((_, i) => [`fork ${i} ${i}`, `segment ${i} 9`, `end ${i}`,
        `wait ${i}`]), "segment 0 100", "end 0"];
    const profile = {
        job: "trace", collector: "parallel", outcome: "ok", series: [],
        task_graph: { sites, root: 0, vertices },
    };
    return writeFile("json", JSON.stringify({ version: 1, profiles: [profile] }));
}

// The step is at the middle commit. Nine are enough for several processes to draw the pages.
function makeSite() {
    const cwd = `${writeFile("txt", "")}.repo`;
    const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: "1" };
    const run = (program, ...words) => execFileSync(program, words, { cwd, env, stdio: "pipe" });
    fs.mkdirSync(path.join(cwd, ".perf"), { recursive: true });
    fs.writeFileSync(path.join(cwd, ".perf/config.yml"), CONFIG);
    run("git", "init", "-q");
    for (let number = 0; number < 9; number++) {
        const parse = ["parse", (number < 4 ? 100 : 500) + number, ["read", 50]];
        fs.copyFileSync(writeLog(["main", 100, parse]), path.join(cwd, "parse.log"));
        fs.copyFileSync(writeLog(["main", 100, ["swap", 300]]), path.join(cwd, "sort.log"));
        run("git", "add", ".");
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qm",
            number === 4 ? SUBJECT : `Change ${number}`);
    }
    run("perf", "collect", "HEAD~8..HEAD");
    run("perf", "collect", "HEAD~8");
    run("perf", "import", writeTrace());
    run("perf", "site", "--title", "Parser");
    return path.join(cwd, "perf-site");
}

const SITE = makeSite();

// A page may ask for the site's own files, and for nothing else.
function siteTest(name, options, body) {
    browserTest(`site: ${name}`, async (page) => {
        const notice = page.notice.bind(page);
        page.notice = (method, params) => {
            if (!(params.request && params.request.url.startsWith(`${pathToFileURL(SITE)}/`))) {
                notice(method, params);
            }
        };
        await page.open(path.join(SITE, "index.html"), options);
        await body(page);
    });
}

async function follow(page, action) {
    const loaded = new Promise((resolve) => (page.onLoad = resolve));
    await action();
    await loaded;
}

const reach = (page, heading) => page.until((wanted) => document.readyState === "complete" &&
    document.querySelector("h1").textContent === wanted, heading);

const scrollTo = (page, selector, start = "") => page.evaluate((wanted, prefix) => {
    [...document.querySelectorAll(wanted)].find((node) => node.textContent.startsWith(prefix))
        .scrollIntoView({ block: "nearest" });
    return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}, selector, start);

async function click(page, selector, start) {
    await scrollTo(page, selector, start);
    await page.click(selector, start);
}

// A frame gets its height once its picture has started.
async function enterPicture(page, view) {
    const selector = `figure.${view} iframe[height]`;
    await page.until((wanted) => document.querySelector(wanted) !== null, selector);
    await scrollTo(page, selector);
    return page.enter(selector);
}

const count = (page, selector) =>
    page.evaluate((wanted) => document.querySelectorAll(wanted).length, selector);
const shownRows = async (page, table) => (await page.texts(`.${table} tr:not([hidden]) .name`))
    .map((text) => text.trim().replace(/\s+/g, " "));

async function openRegression(page) {
    await click(page, "#worse .cause a");
    await reach(page, SUBJECT);
}

const IN_BOTH_BROWSERS = {
    async "clicks from the overview through a history to a treemap"(page) {
        await click(page, "#worse a");
        await reach(page, "parse wall");
        await (await enterPicture(page, "history")).click(".hover-area");
        await reach(page, SUBJECT);
        await click(page, "summary", "Treemap");
        const treemap = await enterPicture(page, "treemap");
        await treemap.click(".cell text", "parse");
        assert.deepEqual(await treemap.texts(".crumb"), ["main", "parse"]);
    },

    async "after Back, the search box and the rows agree"(page) {
        await page.click("input");
        await page.type("slow");
        await click(page, ".search a");
        await reach(page, "Commits");
        await page.click("input");
        await page.evaluate(() => document.querySelector("input").select());
        await page.type("change 7");
        const rows = await shownRows(page, "commits");
        assert.ok(rows.includes("Change 7") && !rows.includes(SUBJECT));
        await click(page, "tbody tr:not([hidden]) a");
        await reach(page, rows[0]);
        const query = () => page.evaluate(() => document.querySelector("input").value);
        await page.back();
        await reach(page, "Commits");
        assert.deepEqual([await query(), await shownRows(page, "commits")], ["change 7", rows]);
        await page.back();
        await reach(page, "Parser");
        assert.deepEqual([await query(), await shownRows(page, "commits")], ["slow", [SUBJECT]]);
    },

    async "a commit's page loads one picture, and Escape reaches it"(page) {
        await openRegression(page);
        const scatter = await enterPicture(page, "scatter");
        assert.equal(await count(page, "iframe"), 1);
        assert.ok(await page.evaluate(() => document.body.scrollHeight < 2500));
        const ticks = () => scatter.texts(".y-axis .muted");
        const whole = await ticks();
        await page.evaluate(() => document.querySelector("summary").focus({ preventScroll: true }));
        const from = await scatter.hover(".panel");
        const button = { button: "left", buttons: 1, clickCount: 1 };
        const to = { x: from.x + 60, y: from.y + 60 };
        await scatter.mouse("mousePressed", { ...from, ...button });
        await scatter.mouse("mouseMoved", { ...to, ...button });
        await scatter.mouse("mouseReleased", { ...to, ...button });
        assert.notDeepEqual(await ticks(), whole);
        await page.press("Escape");
        await scatter.until((first) =>
            document.querySelector(".y-axis .muted").textContent === first, whole[0]);
        assert.deepEqual(await ticks(), whole);
    },

    async "the details of a vertex far down a trace are in the window"(page) {
        await click(page, ".commits a");
        await reach(page, "Change 8");
        await click(page, "summary b", "trace");
        await enterPicture(page, "timeline");
        await click(page, ".job[open] summary", "Trace graph");
        const graph = await enterPicture(page, "graph");
        await graph.click(".link", "expand all");
        await page.until(() => document.querySelector("figure.graph iframe").height > 2000);
        await graph.evaluate(() => {
            const vertex = [...document.querySelectorAll(".trace .vertex")].pop();
            vertex.id = "last";
            vertex.scrollIntoView({ block: "center" });
        });
        await scrollTo(page, "figure.graph iframe");
        await graph.click("#last");
        const frame = await page.evaluate(() => ({
            top: document.querySelector("figure.graph iframe").getBoundingClientRect().top,
            bottom: innerHeight,
        }));
        await graph.until(({ top, bottom }) => {
            const details = document.querySelector(".details");
            const box = details.getBoundingClientRect();
            return scrollY > 500 && /f\.c/.test(details.textContent) && box.top >= 0 &&
                top + box.top >= 0 && top + box.bottom < bottom;
        }, frame);
    },
};

for (const [name, body] of Object.entries(IN_BOTH_BROWSERS)) {
    siteTest(name, {}, body);
}

siteTest("searches series", { scheme: "dark" }, async (page) => {
    await page.click("input");
    await page.type("SWAP wall");
    assert.deepEqual(await shownRows(page, "series"), ["sort: swap wall"]);
    assert.equal(await count(page, "section:not([hidden])"), 1);
});

siteTest("at 390 px no cell is off screen, and a picture keeps its size", {}, async (page) => {
    const hiddenCells = () => page.evaluate(() => [...document.querySelectorAll("td, h1, nav a")]
        .filter((cell) => cell.getBoundingClientRect().right > innerWidth).length);
    await page.resize(390, 844);
    assert.equal(await hiddenCells(), 0);
    await openRegression(page);
    assert.equal(await hiddenCells(), 0);
    const scatter = await enterPicture(page, "scatter");
    assert.ok(await scatter.evaluate(() =>
        document.querySelector("text.small").getBoundingClientRect().height >= 11));
    assert.ok(await page.evaluate(() => document.querySelector(".cue").offsetWidth > 0));
    await click(page, ".events a");
    await reach(page, "parse wall");
    assert.equal(await hiddenCells(), 0);
    const history = await enterPicture(page, "history");
    await history.until(() => scrollX > 500);
    await history.until(() => {
        const label = document.querySelector(".pinned text");
        const box = label && label.getBoundingClientRect();
        return box && box.left >= 0 && box.right < 100;
    });
    assert.equal(await history.evaluate(() => document.documentElement.style.colorScheme),
        "light dark");
});

siteTest("reads without scripts", { scripts: false }, async (page) => {
    assert.equal(await page.evaluate(() => document.querySelector("input").offsetParent), null);
    await follow(page, () => page.click(".series a"));
    assert.ok(await page.evaluate(() => document.querySelector("object").offsetHeight > 200));
    await follow(page, () => page.click(".values a"));
    assert.deepEqual(await page.texts("h1"), ["Change 8"]);
});

firefoxTests(Object.fromEntries(Object.entries(IN_BOTH_BROWSERS).map(([name, body]) =>
    [`site: ${name}`, async (page) => {
        await page.open(path.join(SITE, "index.html"));
        await body(page);
    }])));
