"use strict";
const assert = require("node:assert/strict");
const { browserTest, writeFile } = require("./helpers");

browserTest("the driver notices errors and requests", async (page) => {
    await page.open(writeFile("svg", `<svg xmlns="http://www.w3.org/2000/svg">
        <image href="missing.png" width="9" height="9"/>
        <script>console.error("logged"); throw new Error("thrown");</script></svg>`));
    await page.evaluate(() => 0);
    const problems = page.problems.join("\n");
    page.notice = () => {};
    page.problems.splice(0);
    for (const expected of [/logged/, /thrown/, /requested .*missing\.png/]) {
        assert.match(problems, expected);
    }
});
