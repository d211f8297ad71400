// What the reader sees of a picture: on a phone, in a low window, and inside a taller page.
"use strict";
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { browserTest, writeFile, writeLog, show } = require("./helpers");

const PHONE = { width: 390, height: 700, mobile: true };
const LAPTOP = { width: 1280, height: 600, mobile: false };
const LONG_NAME = "parse(const std::string &text, std::vector<Token> &tokens, Options options)";

const SAMPLES = writeFile("csv", "size,time_ns\n"
    + Array.from({ length: 12 }, (_, i) => `${1000 * 2 ** i},${2e6 * 2 ** i}\n`).join(""));
const CALLS = writeLog(["main", 1, [LONG_NAME, 50], ["sort", 40]]);
const chain = (depth) => [`level_${depth}`, 1, ...(depth < 80 ? [chain(depth + 1)] : [])];
const split = (depth) => (depth
    ? ["fork 0 0", ...split(depth - 1), "fork 0 0", ...split(depth - 1), "wait 0", "end 0"]
    : ["segment 0 1000", "end 0"]);
const TRACE = writeFile("json", JSON.stringify({
    version: 1,
    profiles: [{
        job: "split", collector: "parallel", outcome: "ok", series: [],
        task_graph: {
            sites: [{ function: "Split", file: "split.c", line: 7, text: "work(range);" }],
            root: 0, vertices: split(7),
        },
    }],
}));

// Opens a picture by itself or in a page, and gives positions in the pixels of the screen.
async function openOn(page, device, file, isEmbedded = false) {
    await page.send("Emulation.setDeviceMetricsOverride", { ...device, deviceScaleFactor: 1 });
    await page.send("Emulation.setTouchEmulationEnabled", { enabled: device.mobile });
    const url = pathToFileURL(file).href;
    const filler = '<div style="height: 3000px"></div>';
    await page.open(!isEmbedded ? file : writeFile("html", `<!doctype html>
        <meta name="viewport" content="width=device-width, initial-scale=1">${filler}
        <div style="overflow-x: auto"><object data="${url}"></object></div>${filler}`));
    const others = page.problems.splice(0).filter((problem) => problem !== `requested ${url}`);
    assert.deepEqual(others, []);
    const { frameTree } = await page.send("Page.getFrameTree");
    const { executionContextId: contextId } = await page.send("Page.createIsolatedWorld",
        { frameId: (isEmbedded ? frameTree.childFrames[0] : frameTree).frame.id });

    // Calls `action` on the elements that match, and whose text starts with `start`.
    const on = async (selector, action, start = "") => {
        const { result, exceptionDetails } = await page.send("Runtime.evaluate", {
            contextId, returnByValue: true,
            expression: `(${action})([...document.querySelectorAll(${JSON.stringify(selector)})]
                .filter((node) => node.textContent.startsWith(${JSON.stringify(start)})))`,
        });
        assert.equal(exceptionDetails, undefined);
        return result.value;
    };
    const boxOf = async (selector, start) => {
        const box = await on(selector,
            ([node]) => node && node.getBoundingClientRect().toJSON(), start);
        return box && page.evaluate(({ x, y, width, height }) => {
            const object = document.querySelector("object");
            const frame = object ? object.getBoundingClientRect() : { x: 0, y: 0 };
            const { offsetLeft, offsetTop, scale } = window.visualViewport;
            return { x: (frame.x + x - offsetLeft) * scale, y: (frame.y + y - offsetTop) * scale,
                width: width * scale, height: height * scale };
        }, box);
    };
    const eventually = async (what, isTrue) => {
        for (const end = Date.now() + 10000; !await isTrue();) {
            assert.ok(Date.now() < end, what);
            await new Promise((resolve) => setTimeout(resolve, 50));
        }
    };
    // Input finds its target in the last frame that was painted.
    const paint = () => page.evaluate(() => new Promise((resolve) =>
        window.requestAnimationFrame(() => window.requestAnimationFrame(resolve))));
    const sees = (selector, start) => eventually(`${selector} is on screen`, async () => {
        await paint();
        const box = await boxOf(selector, start);
        return box && box.x > -1 && box.y > -1 && box.x + box.width < device.width + 1
            && box.y + box.height < device.height + 1;
    });
    return {
        boxOf, sees, eventually,
        texts: (selector) => on(selector, (nodes) => nodes.map((node) => node.textContent)),
        async scrollTo(selector, start) {
            await on(selector,
                ([node]) => node.scrollIntoView({ block: "center", inline: "center" }), start);
            await paint();
        },
        async press(selector, start) {
            const { x, y, width, height } = await boxOf(selector, start);
            const point = { x: x + width / 2, y: y + height / 2 };
            if (device.mobile) {
                await page.send("Input.dispatchTouchEvent",
                    { type: "touchStart", touchPoints: [point] });
                await page.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
            } else {
                await page.mouse("mouseMoved", point);
                for (const type of ["mousePressed", "mouseReleased"]) {
                    await page.mouse(type, { ...point, button: "left", clickCount: 1 });
                }
            }
            await paint();
        },
    };
}

browserTest("phone: a picture keeps the size of its text", async (page) => {
    for (const [file, view] of [[SAMPLES, "scatter"], [CALLS, "treemap"], [TRACE, "graph"]]) {
        const screen = await openOn(page, PHONE, show(file, view));
        assert.ok((await screen.boxOf("text.small")).height >= 11, view);
    }
});

for (const isEmbedded of [false, true]) {
    const where = isEmbedded ? "embedded" : "alone";

    for (const [file, view, target, told] of [
        [SAMPLES, "scatter", ".dots circle:nth-of-type(8)", /size n: 128,000/],
        [TRACE, "timeline", ".speedup .run", /speed-up/],
        [TRACE, "graph", ".trace .segment", /split\.c:7/],
        [CALLS, "treemap", ".row text", /^main/],
    ]) {
        browserTest(`${where}: a tap leaves a tooltip on screen in ${view}`, async (page) => {
            const screen = await openOn(page, PHONE, show(file, view), isEmbedded);
            await screen.scrollTo(target);
            await screen.press(target);
            await screen.sees(".tooltip .card");
            assert.match((await screen.texts(".tooltip text")).join(), told);
        });
    }

    browserTest(`${where}: a first tap tells in whole words, and a second zooms`, async (page) => {
        const screen = await openOn(page, PHONE, show(CALLS, "flame"), isEmbedded);
        await screen.scrollTo(".cell text", "parse");
        await screen.press(".cell text", "parse");
        await screen.sees(".tooltip .card");
        const lines = await screen.texts(".tooltip .bold");
        assert.deepEqual([lines.length, lines.join(" ")], [2, LONG_NAME]);
        await screen.press(".cell text", "parse");
        await screen.eventually("zoomed", async () => (await screen.texts(".crumb")).length === 2);
    });

    browserTest(`${where}: zooming a deep flame graph shows the new root`, async (page) => {
        const file = show(writeLog(chain(0)), "flame", "--height", "1700");
        const screen = await openOn(page, LAPTOP, file, isEmbedded);
        await screen.scrollTo(".cell text", "level_75");
        await screen.press(".cell text", "level_75");
        assert.equal((await screen.texts(".crumb")).pop(), "level_75");
        await screen.sees(".cell text", "level_75");
        await screen.sees(".cell text", "level_80");
    });

    browserTest(`${where}: a long trace shows details, and collapses in sight`, async (page) => {
        const screen = await openOn(page, LAPTOP, show(TRACE, "graph", "--height", "2000"),
            isEmbedded);
        await screen.scrollTo(".link", "expand all");
        await screen.press(".link", "expand all");
        await screen.scrollTo(".trace .segment");
        assert.ok((await screen.boxOf(".background")).y < -5000);
        await screen.press(".trace .segment");
        await screen.sees(".details .facts", "segment of 1.00 µs");
        await screen.press(".link", "collapse all");
        assert.equal((await screen.texts(".part.open")).length, 1);
        await screen.sees(".part.closed .head");
    });

    browserTest(`${where}: Escape resets a scatter`, async (page) => {
        const screen = await openOn(page, LAPTOP, show(SAMPLES, "scatter"), isEmbedded);
        const ticks = async () => (await screen.texts(".x-axis text")).join();
        const whole = await ticks();
        await screen.scrollTo(".surface");
        const { x, y, height } = await screen.boxOf(".surface");
        const held = { y: y + height / 2, button: "left", clickCount: 1 };
        await page.mouse("mousePressed", { ...held, x: x + 50 });
        await page.mouse("mouseMoved", { ...held, x: x + 150, buttons: 1 });
        await page.mouse("mouseReleased", { ...held, x: x + 150 });
        await screen.eventually("zoomed", async () => await ticks() !== whole);
        await page.press("Escape");
        await screen.eventually("reset", async () => await ticks() === whole);
    });
}

browserTest("phone: the buttons of a trace can be reached", async (page) => {
    const screen = await openOn(page, PHONE, show(TRACE, "graph"));
    await screen.scrollTo(".link", "collapse all");
    await screen.press(".link", "collapse all");
    await screen.eventually("closed", async () => (await screen.texts(".part.open")).length === 1);
    await screen.sees(".part.open .head");
});
