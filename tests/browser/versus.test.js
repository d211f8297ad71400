// The pictures that compare.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { browserTest, writeFile, writeLog, show } = require("./helpers");

const TIMES = writeFile("csv", `name,size,time (ns)\n${[10, 20, 30, 40]
    .map((size) => `steep,${size},${10 * size}\nflat,${size},250\n`).join("")}`);

const tooltipOf = async (page) => (await page.texts(".tooltip text")).join("|");

browserTest("absolute: a point has a tooltip, and the legend hides a series", async (page) => {
    const countHidden = () => page.evaluate(() => [...document.querySelectorAll(".medians, .ring")]
        .filter((element) => !element.getBoundingClientRect().width).length);
    await page.open(show(TIMES, "absolute"));
    await page.hover(".medians .fill");
    assert.equal(await tooltipOf(page), "steep|size 10|100 ns");
    await page.click(".switch text", "flat");
    assert.equal(await countHidden(), 3);
    await page.click(".switch text", "flat");
    assert.equal(await countHidden(), 0);
});

browserTest("relative: a point's tooltip has both figures", async (page) => {
    await page.open(show(TIMES, "relative"));
    await page.hover(".duel .fill");
    assert.match(await tooltipOf(page), /^flat against steep\|size 10\|250 ns against 100 ns/);
});

browserTest("flame: a comparison keeps its colours and figures when zoomed", async (page) => {
    const logs = [100, 300].map((cost) => writeLog(["main", 100, ["sort", 10, ["swap", cost]]]));
    const graph = execFileSync("perf", ["compare", ...logs, "flame", "-o", "-"]);
    await page.open(writeFile("svg", graph));
    await page.click(".cell text", "sort");
    assert.deepEqual(await page.texts(".cell.grade6 text"), ["sort", "swap"]);
    await page.hover(".cell text", "swap");
    assert.match(await tooltipOf(page), /total 300 µs.*\|was 100 µs/);
});
