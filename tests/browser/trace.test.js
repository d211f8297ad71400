// The views graph and scheme.
"use strict";
const assert = require("node:assert/strict");
const { browserTest, writeFile, show } = require("./helpers");

const MARKUP = "<script>alert(1)</script> & ]]>";
const SITES = [
    ["main", 1, "int main(void)"], ["main", 2, "PCall(Split, &all);"], ["main", 3, "Wait();"],
    ["Split", 7, "parallel(Split, Range)"], ["Split", 8, `if (small) // ${MARKUP}`],
    ["Split", 9, "PCall(Split, &half);"], ["Split", 10, "Wait();"],
].map(([name, line, text]) => ({ function: name, file: "src/split.c", line, text }));

function writeTrace(...traces) {
    const profiles = traces.map((vertices, i) => ({
        job: `job${i}`, collector: "parallel", outcome: "ok", series: [],
        task_graph: { sites: SITES, root: 0, vertices: ["segment 0 100", ...vertices, "end 0"] },
    }));
    return writeFile("json", JSON.stringify({ version: 1, profiles }));
}

// Splits in two `depth` times. The very first leaf takes 9 µs, and the others 1 µs.
function split(depth, isFirst = true) {
    return depth ? ["choice 4 0", "fork 5 3", ...split(depth - 1, isFirst), "fork 5 3",
        ...split(depth - 1, false), "wait 6", "end 3"]
        : ["choice 4 1", `segment 4 ${isFirst ? 9000 : 1000}`, "end 3"];
}
const round = (depth) => ["fork 1 3", ...split(depth), "wait 2"];
const repeat = (count, vertices) => Array(count).fill(vertices).flat();
const SMALL = writeTrace(round(2));

const count = (page, selector) =>
    page.evaluate((text) => document.querySelectorAll(text).length, selector);
const heightOf = (page) => page.evaluate(() => document.documentElement.viewBox.baseVal.height);
// Every box, vertex and edge, in an order that does not depend on that of drawing.
const shapesOf = (page) => page.evaluate(() => [...document.querySelectorAll(".trace .part")]
    .map((part) => [part, ...part.querySelectorAll(".frame, .vertex, .edge")].map((element) =>
        ["class", "transform", "width", "height", "d"].map((name) => element.getAttribute(name))
            .join("|").replace(" button", "")
            .replace(/[\d.]+/g, (number) => Number(number).toFixed(1))).join("\n")).sort());

browserTest("graph: boxes collapse and expand", async (page) => {
    await page.open(show(SMALL, "graph"));
    const start = await shapesOf(page);
    assert.equal(await count(page, ".part.open"), 8);
    await page.click(".head", "Split");
    assert.deepEqual(await page.texts(".part.closed .head"), ["Split12.0 µs · 6 inside"]);
    assert.equal(await count(page, ".part"), 2);
    await page.press("Enter");
    await page.press("Escape");
    assert.deepEqual(await shapesOf(page), start);
});

browserTest("graph: a vertex shows its source line as text; the critical path", async (page) => {
    await page.open(show(SMALL, "graph"), { scheme: "dark" });
    assert.deepEqual(await page.texts(".segment.critical"), ["", "9.00 µs"]);
    assert.equal(await count(page, ".part.critical"), 4);
    await page.click(".segment", "9.00 µs");
    assert.deepEqual(await page.texts(".details text"), [
        "segment of 9.00 µs · vertex 7 in activation 3 · on the critical path · 98.9% of the span",
        "Split at src/split.c:8", SITES[4].text]);
});

browserTest("graph: the script draws what the still picture shows", async (page) => {
    const orphans = ["fork 1 3", "fork 5 3", ...split(1), "end 3", "group-wait 2 1"];
    const file = show(writeTrace([...repeat(40, round(1)), ...orphans],
        orphans, [...repeat(50, ["fork 1 3", ...split(0, false)]), "wait 2"]),
    "graph", "--height", "3000");
    await page.open(file, { scripts: false });
    const still = await shapesOf(page);
    for (const kind of [/dotted/, /stretch.* open/, /stretch.* closed/, /group-wait/]) {
        assert.match(still.join(), kind);
    }
    await page.open(file);
    assert.equal(await count(page, ".live"), 3);
    assert.deepEqual(await shapesOf(page), still);
});

browserTest("graph: a large one starts collapsed, grows, and leads to the rest", async (page) => {
    const trace = writeTrace(round(9));
    await page.open(show(trace, "graph", "--limit", "300"));
    const [shown, height] = [await count(page, ".part"), await heightOf(page)];
    await page.click(".link", "expand all");
    assert.ok(await count(page, ".part") > 2 * shown && await heightOf(page) > 2 * height);
    await page.evaluate(() => document.querySelector(".part.closed")
        .scrollIntoView({ block: "center", inline: "center" }));
    await page.click(".part.closed .head");
    const [facts] = await page.texts(".facts");
    const [, number] = facts.match(/not in this file: draw it with --activation (\d+)/);
    const [closed] = await page.texts(".part.selected .head");
    await page.click(".link", "reset"); // The bar has followed the scrolling.
    assert.equal(await heightOf(page), height);

    await page.open(show(trace, "graph", "--activation", number));
    assert.equal((await page.texts(".part.open .head"))[0], closed);
});

browserTest("scheme: a selection on one side is highlighted on the other", async (page) => {
    await page.open(show(SMALL, "scheme"));
    await page.click(".node.call text", "PCall(Split, &half);");
    assert.equal(await count(page, ".related"), 6);
    assert.equal(await count(page, ".vertex.fork.related"), 6);
    assert.deepEqual(await page.texts(".facts"), ["call, 6 times"]);
    await page.click(".node.start text", "Split");
    assert.equal(await count(page, ".part.related"), 7);
    await page.click(".segment", "9.00 µs");
    assert.deepEqual(await page.texts(".related text"), ["×4 · 12.0 µs"]);
    await page.press("Escape");
    assert.equal(await count(page, ".related, .selected"), 0);
});

browserTest("scheme: closed boxes show what they hold, even if it is left out", async (page) => {
    await page.open(show(SMALL, "scheme", "--limit", "1"));
    await page.click(".node.choice");
    assert.deepEqual(await page.texts(".holds .head"), ["Split12.0 µs · 6 inside"]);
    await page.click(".node.sync");
    assert.equal(await count(page, ".holds"), 0);
});
