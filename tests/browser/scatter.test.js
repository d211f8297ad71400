// The scatter view.
"use strict";
const assert = require("node:assert/strict");
const { browserTest, writeFile, show } = require("./helpers");

const SHIFT = 8;

function writeSamples(count, sampleAt, name = "") {
    const rows = Array.from({ length: count }, (_, i) => `${name && `${name},`}${sampleAt(i)}\n`);
    return writeFile("csv", `${name && "name,"}size,time_ns\n${rows.join("")}`);
}

// 2 µs for each item, at sizes from 1,000 to 2,048,000.
const LINEAR = writeSamples(12, (i) => [1000 * 2 ** i, 2e6 * 2 ** i]);

const ticksOf = (page, axis) => page.texts(`.${axis}-axis .muted`);
const modelsOf = (page) => page.evaluate(() =>
    [...document.querySelectorAll(".curve")].map((curve) => curve.dataset.model));

// The pixels of the dots, and of both ends of each curve.
const shapesOf = (page) => page.evaluate(() => [
    ...[...document.querySelectorAll(".dots circle")].map((dot) =>
        ({ x: dot.cx.baseVal.value, y: dot.cy.baseVal.value })),
    ...[...document.querySelectorAll(".curve .strong")].flatMap((path) =>
        [0, path.getTotalLength()].map((length) => path.getPointAtLength(length))),
].map(({ x, y }) => ({ x, y })));

async function drag(page, from, to, modifiers = 0) {
    const held = { button: "left", clickCount: 1, modifiers };
    await page.mouse("mousePressed", { ...from, ...held });
    await page.mouse("mouseMoved", { ...to, ...held, buttons: 1 });
    await page.mouse("mouseReleased", { ...to, ...held });
}

browserTest("scatter: hover tells of samples and curves", async (page) => {
    await page.open(show(LINEAR, "scatter", "--models", "class"));
    const [first, second] = await shapesOf(page);
    await page.mouse("mouseMoved", second);
    const [value, size] = await page.texts(".tooltip text");
    assert.match(value, /: 4\.00 ms$/);
    assert.equal(size, "size n: 2,000");
    await page.mouse("mouseMoved", { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 });
    assert.deepEqual(await page.texts(".tooltip text"), ["linear: 2.83 ms", "size n: 1.41 k"]);
});

browserTest("scatter: a switched scale is drawn as the program draws it", async (page) => {
    // The margins follow the labels, so places count as thousandths of the plot.
    const look = async () => {
        const [left, top, width, height] = await page.evaluate(() => ["x", "y", "width", "height"]
            .map((name) => Number(document.querySelector(".surface").getAttribute(name))));
        const places = (await shapesOf(page))
            .flatMap(({ x, y }) => [1000 * (x - left) / width, 1000 * (y - top) / height]);
        return { ticks: [await ticksOf(page, "x"), await ticksOf(page, "y")], places };
    };
    await page.open(show(LINEAR, "scatter", "--x-scale", "linear", "--y-scale", "linear"));
    await page.click(".control text", "log x");
    await page.click(".control text", "log y");
    const switched = await look();
    await page.open(show(LINEAR, "scatter", "--x-scale", "log", "--y-scale", "log"));
    const { ticks, places } = await look();
    assert.deepEqual(switched.ticks, ticks);
    assert.equal(switched.places.length, places.length);
    places.forEach((place, i) => assert.ok(Math.abs(place - switched.places[i]) < 1));
});

browserTest("scatter: zooms, pans and resets, with the residuals", async (page) => {
    await page.open(show(LINEAR, "scatter", "--residuals"));
    const dots = await shapesOf(page);
    const sizes = async () => (await ticksOf(page, "x")).join(" ");
    const whole = await sizes();
    await drag(page, { x: dots[2].x - 9, y: 200 }, { x: dots[6].x + 9, y: 200 });
    assert.equal(await sizes(), "5k 10k 20k 50k 5k 10k 20k 50k");
    await drag(page, { x: 500, y: 200 }, { x: 300, y: 200 }, SHIFT);
    assert.equal(await sizes(), "10k 20k 50k 100k 10k 20k 50k 100k");
    await page.click(".control text", "reset");
    assert.equal(await sizes(), whole);
    await page.click(".control text", "pan");
    await drag(page, { x: 500, y: 200 }, { x: 300, y: 200 });
    assert.match(await sizes(), /10M$/);
});

browserTest("scatter: a click shows or hides any listed model", async (page) => {
    await page.open(show(LINEAR, "scatter", "--models", "class"));
    await page.click(".entry text", "constant");
    assert.deepEqual(await modelsOf(page), ["constant", "linear"]);
    await page.click(".entry text", "linear");
    assert.deepEqual(await modelsOf(page), ["constant"]);
    await page.press("Escape");
    assert.deepEqual(await modelsOf(page), ["linear"]);
});

browserTest("scatter: density keeps its outlier on another scale", async (page) => {
    const samples = writeSamples(30000, (i) =>
        (i ? [100 + (i % 200), 1000 + Math.floor(i / 200)] : [200, 1777]));
    await page.open(show(samples, "scatter", "--models", "none"));
    await page.click(".control text", "log y");
    assert.equal((await shapesOf(page)).length, 1);
    const { x, y } = await page.hover(".dots circle");
    assert.match((await page.texts(".tooltip text")).join("|"), /: 1\.78 µs\|size n: 200$/);
    await page.mouse("mouseMoved", { x, y: y + 300 });
    assert.match((await page.texts(".tooltip text"))[0], /^about \d+ samples$/);
});

browserTest("scatter: one point with an odd name, with and without scripts", async (page) => {
    const name = "<script>alert(1)</script>]]>&";
    const file = show(writeSamples(1, () => [5, 7], name), "scatter", "--title", name);
    await page.open(file);
    await page.click(".control text", "log y");
    assert.deepEqual(await page.texts("text.title"), [name]);
    assert.equal((await page.texts(".dots circle")).length, 1);
    await page.open(file, { scripts: false });
    assert.deepEqual(await page.texts(".control, .hint, .surface"), []);
});
