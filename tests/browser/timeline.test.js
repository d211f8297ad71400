// The timeline of a task graph.
"use strict";
const assert = require("node:assert/strict");
const { browserTest, writeFile, show } = require("./helpers");

const GRAPH = writeFile("json", JSON.stringify({
    version: 1,
    profiles: [{
        job: "pair",
        collector: "parallel",
        outcome: "ok",
        series: [{ name: "pair", metric: "work", unit: "ns", values: [400] }],
        task_graph: {
            root: 0,
            sites: [
                { function: "main", file: "a.c", line: 9 },
                { function: "Half", file: "a.c", line: 3 },
            ],
            vertices: ["fork 0 1", "segment 1 300", "end 1", "segment 0 100", "end 0"],
        },
    }],
}));

browserTest("timeline: a segment and a speed-up have tooltips", async (page) => {
    const tooltip = async () => (await page.texts(".tooltip text")).join("|");
    await page.open(show(GRAPH, "timeline", "--processors", "2"));
    await page.hover(".lane .tip .fill");
    assert.equal(await tooltip(),
        "Half at a.c:3|300 ns from 0 ns|activation 1 on processor 0|on the critical path");
    await page.hover(".speedup .run");
    assert.equal(await tooltip(), "1 processor|speed-up 1.00|time 400 ns|utilisation 100%");
});
