// The site, from file://.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { browserTest, writeFile, writeLog } = require("./helpers");

const SUBJECT = '<script>console.error("run")</script> ]]> Slow the parser';
const CONFIG = `jobs:
  parse: {command: cp parse.log profile.log, collectors: {macro-log: {}}}
  sort: {command: cp sort.log profile.log, collectors: {macro-log: {}}}
`;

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

async function follow(page, click) {
    const loaded = new Promise((resolve) => (page.onLoad = resolve));
    await click();
    await loaded;
}

// Pictures are documents of their own. This scrolls to the first one of a view, and gives a page
// that looks into it, and whose mouse is moved by the picture's place.
async function enterPicture(page, view) {
    const { url, left, top } = await page.evaluate((name) => {
        const object = document.querySelector(`object.${name}`);
        object.scrollIntoView();
        const box = object.getBoundingClientRect();
        return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() =>
            resolve({ url: object.data, left: box.left, top: box.top }))));
    }, view);
    const { frameTree } = await page.send("Page.getFrameTree");
    const frameId = frameTree.childFrames.find(({ frame }) => frame.url === url).frame.id;
    const { executionContextId } = await page.send("Page.createIsolatedWorld", { frameId });
    return Object.assign(Object.create(page), {
        send: (method, params) => page.send(method, { ...params, contextId: executionContextId }),
        mouse: (type, at) => page.mouse(type, { ...at, x: at.x + left, y: at.y + top }),
    });
}

const shownRows = async (page, table) => (await page.texts(`.${table} tr:not([hidden]) .name`))
    .map((text) => text.trim().replace(/\s+/g, " "));

siteTest("clicks from the overview through a history to a treemap", {}, async (page) => {
    await follow(page, () => page.click(".series a"));
    assert.deepEqual(await page.texts("h1"), ["parse"]);
    const history = await enterPicture(page, "history");
    await follow(page, () => history.click(".hover-area"));
    assert.deepEqual(await page.texts("h1"), [SUBJECT]);
    const treemap = await enterPicture(page, "treemap");
    await treemap.click(".cell text", "parse");
    assert.deepEqual(await treemap.texts(".crumb"), ["main", "parse"]);
});

siteTest("searches series and commits", { scheme: "dark" }, async (page) => {
    await page.click("input");
    await page.type("SWAP wall");
    assert.deepEqual(await shownRows(page, "series"), ["sort: swap wall"]);
    await page.evaluate(() => document.querySelector("input").select());
    await page.type("slow");
    await follow(page, () => page.click(".search a"));
    assert.deepEqual(await page.texts("h1"), ["Commits"]);
    assert.deepEqual(await shownRows(page, "commits"), [SUBJECT]);
});

siteTest("reads without scripts", { scripts: false }, async (page) => {
    assert.equal(await page.evaluate(() => document.querySelector("input").offsetParent), null);
    await follow(page, () => page.click(".series a"));
    await follow(page, () => page.click(".values a"));
    assert.deepEqual(await page.texts("h1"), ["Change 8"]);
});
