// The treemap and the flame graph.
"use strict";
const assert = require("node:assert/strict");
const { browserTest, writeFile, logLine, writeLog, show } = require("./helpers");

const PROGRAM = writeLog(["main", 100,
    ["parse", 100, ["read", 50], ["read", 50], ["read", 100]],
    ["sort", 100, ["sort", 100, ["swap", 200]], ["swap", 200]]]);

// The same thousand or so calls every time.
function bushyLog() {
    let seed = 1;
    const next = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const grow = (depth) => [`function_${next(90)}`, next(9) ** 4,
        ...Array.from({ length: depth < 7 ? next(5) + (depth < 2) : 0 }, () => grow(depth + 1))];
    return writeLog(grow(0), grow(0), grow(0));
}

// 400 callees, each too small for a slice of its own.
const wideLog = () =>
    writeLog(["main", 0, ...Array.from({ length: 400 }, (_, i) => [`part_${i}`, 1000 + i])]);

const cellsOf = (page) => page.evaluate(() => [...document.querySelectorAll(".cell")].map((g) => ({
    classes: g.getAttribute("class"),
    isMarked: g.querySelector(".more") !== null,
    box: ["x", "y", "width", "height"].map((name) => +g.querySelector("rect").getAttribute(name)),
})));
const rowsOf = (page) => page.evaluate(() => [...document.querySelectorAll(".row")]
    .map((row) => [...row.querySelectorAll("text")].map((text) => text.textContent).join("|")));
const namesOf = async (page) => (await rowsOf(page)).map((row) => row.split("|")[0]);

for (const view of ["treemap", "flame"]) {
    browserTest(`${view}: zooms, and comes back in three ways`, async (page) => {
        await page.open(show(PROGRAM, view));
        const top = await cellsOf(page);
        const ways = [
            () => page.click(".crumb", "main"),
            () => page.press("Escape"),
            () => page.click(".cell text", "parse"),
        ];
        for (const goBack of ways) {
            await page.click(".cell text", "parse");
            assert.deepEqual(await page.texts(".crumb"), ["main", "parse"]);
            assert.deepEqual((await cellsOf(page))[0].box, top[0].box);
            await goBack();
            assert.deepEqual(await cellsOf(page), top);
        }
    });

    browserTest(`${view}: search counts recursion once`, async (page) => {
        await page.open(show(PROGRAM, view), { scheme: "dark" });
        await page.click("input");
        await page.type("nothing");
        assert.deepEqual(await page.texts(".result"), ["no match"]);
        await page.press("Escape");
        await page.type("SOR");
        assert.deepEqual(await page.texts(".result"), ["matches: 60.0%, 600 µs"]);
        assert.equal((await page.texts(".cell.match")).length, 2);
        await page.press("Enter");
        assert.deepEqual(await page.texts(".crumb"), ["main", "sort"]);
        await page.hover(".cell text", "swap");
        assert.deepEqual(await page.texts(".tooltip text"),
            ["swap", "total 200 µs, 33.3% of sort", "self 200 µs, 33.3%", "1 call"]);
    });

    browserTest(`${view}: the still picture has the same cells, and no controls`, async (page) => {
        const timeless = writeLog(["a", 0, ["b", 0], ["c", 0, ["d", 0]]], ["e", 7, ["f", 0]]);
        for (const log of [PROGRAM, timeless, bushyLog(), wideLog()]) {
            const file = show(log, view);
            await page.open(file, { scripts: false });
            const still = await cellsOf(page);
            const figures = await page.texts(".functions text[text-anchor]:not(.bold)");
            assert.deepEqual(await page.texts("input, .button"), []);
            await page.open(file);
            const live = await cellsOf(page);
            assert.equal(live.length, still.length);
            live.forEach(({ box, ...rest }, i) => {
                assert.deepEqual({ ...rest, box: still[i].box }, still[i]);
                assert.ok(box.every((value, j) => Math.abs(value - still[i].box[j]) < 0.02));
            });
            assert.deepEqual(await page.texts(".row text[text-anchor]"), figures);
        }
    });

    browserTest(`${view}: no label is cut to a stump, or leaves its cell`, async (page) => {
        const file = show(bushyLog(), view);
        for (const scripts of [false, true]) {
            await page.open(file, { scripts });
            const labels = await page.evaluate(() => [...document.querySelectorAll(".cell > text")]
                .map((text) => {
                    const [own, cell] = [text, text.parentNode.querySelector("rect")]
                        .map((element) => element.getBoundingClientRect());
                    return {
                        words: text.firstChild.data,
                        isTurned: text.hasAttribute("transform"),
                        isInside: own.left >= cell.left && own.right <= cell.right
                            && own.top >= cell.top - 1 && own.bottom <= cell.bottom + 1,
                    };
                }));
            assert.ok(labels.length > 20);
            const isStump = (words) => words.includes("…") && words.length < 6;
            assert.deepEqual(labels.filter((each) => isStump(each.words) || !each.isInside), []);
            assert.equal(labels.some(({ isTurned }) => isTurned), view === "treemap");
        }
    });

    browserTest(`${view}: names stay text`, async (page) => {
        const names = ["operator<", "]]>", "</script>", "<b>&amp;\"\\", "__proto__"];
        const long = "long_".repeat(40);
        await page.open(show(writeLog(["main", 1, ...[...names, long].map((n) => [n, 9])]), view));
        for (const name of names) {
            await page.hover(".cell text", name);
            assert.deepEqual(await page.texts(".tooltip .bold"), [name]);
        }
        assert.deepEqual(await page.texts("b, parsererror"), []);
        await page.hover(".cell text", "long_");
        assert.equal((await page.texts(".tooltip .bold")).join(""), long);
    });

    browserTest(`${view}: a depth of 100,000 opens and zooms`, async (page) => {
        const lines = Array.from({ length: 200000 }, (_, i) => logLine(i < 1e5 ? "f" : "END", i));
        await page.open(show(writeFile("log", lines.join("")), view));
        await page.click(".cell:last-child > rect");
        assert.ok((await page.texts(".crumb")).length > 10);
        await page.click("input");
        await page.type("f");
        assert.match((await page.texts(".result"))[0], /≥ 100.0%/);
    });
}

browserTest("treemap: the table and the colours follow the root", async (page) => {
    await page.open(show(PROGRAM, "treemap"));
    assert.equal((await rowsOf(page))[1], "sort|2|600 µs|200 µs|300 µs|60.0%");
    assert.equal((await cellsOf(page))[2].classes, "cell heat12");
    await page.click(".cell text", "sort");
    assert.deepEqual(await rowsOf(page),
        ["sort|2|600 µs|200 µs|300 µs|100.0%", "swap|2|400 µs|400 µs|200 µs|66.7%"]);
    assert.deepEqual((await cellsOf(page)).map(({ classes }) => classes),
        ["cell heat20", "cell heat10", "cell heat7", "cell heat7"]);
});

browserTest("treemap: the table sorts, and a row highlights its calls", async (page) => {
    await page.open(show(PROGRAM, "treemap"));
    await page.click(".functions .button", "function");
    assert.deepEqual(await namesOf(page), ["main", "parse", "read", "sort", "swap"]);
    await page.click(".functions .button", "function");
    assert.deepEqual(await namesOf(page), ["swap", "sort", "read", "parse", "main"]);
    await page.click(".functions .button", "calls");
    assert.equal((await namesOf(page))[0], "read");
    await page.click(".row", "read");
    assert.equal((await page.texts(".cell.match")).length, 3);
});

browserTest("treemap: a long table has pages, also in a narrow picture", async (page) => {
    await page.open(show(bushyLog(), "treemap", "--width", "700"));
    const first = await namesOf(page);
    await page.click(".functions .link", "next");
    const second = await namesOf(page);
    assert.ok(second.length > 0 && second.every((name) => !first.includes(name)));
    await page.click(".functions .link", "previous");
    assert.deepEqual(await namesOf(page), first);
});

browserTest("treemap: many small callees become tiles with areas by time", async (page) => {
    await page.open(show(wideLog(), "treemap"));
    const areas = (await cellsOf(page)).slice(1).map(({ box }) => box[2] * box[3]);
    assert.equal(areas.length, 400);
    assert.ok(Math.abs(areas[0] / areas[399] - 1.399) < 0.01);
});

browserTest("treemap: a search brings its matches to the top of the table", async (page) => {
    await page.open(show(wideLog(), "treemap"));
    const start = await namesOf(page);
    await page.click(".functions .link", "next");
    await page.click("input");
    await page.type("part_7");
    assert.deepEqual((await namesOf(page)).slice(9, 12), ["part_70", "part_7", "main"]);
    assert.equal((await page.texts(".row.match")).length, 11);
    await page.press("Escape");
    assert.deepEqual(await namesOf(page), start);
    await page.click(".row", start[5]);
    assert.deepEqual(await namesOf(page), start);
});

// `step` is called twice from main, and is inlined into `loop`, where it has no calls.
const writeTree = (distorted) => writeFile("json", JSON.stringify({
    version: 1,
    profiles: [{
        job: "job", collector: "complexity", outcome: "ok", series: [],
        call_tree: {
            metric: "time", unit: "ns", distorted, functions: ["main", "loop", "step"],
            nodes: [[null, 0, 1, 100], [0, 1, 4, 300], [1, 2, 0, 500], [0, 2, 2, 100]]
                .map(([parent, name, calls, self]) => ({ parent, function: name, calls, self })),
        },
    }],
}));

for (const view of ["treemap", "flame"]) {
    browserTest(`${view}: a distorted tree shows no shares`, async (page) => {
        await page.open(show(writeTree(true), view));
        await page.click("input");
        await page.type("loop");
        assert.deepEqual(await page.texts(".result"), ["matches: 800 ns"]);
        await page.hover(".cell text", "loop");
        assert.deepEqual(await page.texts(".tooltip text"),
            ["loop", "total 800 ns", "self 300 ns", "4 calls, mean 200 ns"]);
        if (view === "treemap") {
            assert.equal((await rowsOf(page))[0], "loop|4|800 ns|300 ns|200 ns|-");
            await page.hover(".row", "main");
            assert.deepEqual(await page.texts(".tooltip text"),
                ["main", "total 1.00 µs", "self 100 ns", "1 call"]);
        }
    });
}

browserTest("treemap: an inlined function has no mean", async (page) => {
    await page.open(show(writeTree(false), "treemap"));
    assert.deepEqual((await rowsOf(page)).slice(1),
        ["loop|4|800 ns|300 ns|200 ns|80.0%", "step|2|600 ns|600 ns|-|60.0%"]);
    await page.hover(".row", "step");
    assert.deepEqual(await page.texts(".tooltip text"),
        ["step", "total 600 ns, 60.0% of main", "self 600 ns, 60.0%", "2 calls"]);
});
