// usage: node site_load.js PAGE FOLDER
// Prints the milliseconds until a page has loaded and is painted. FOLDER is for Chromium's files.
/* eslint-env node */
"use strict";
const { Chromium } = require("../browser/chromium");
const { Page } = require("../browser/page");

async function main(file, folder) {
    const browser = new Chromium(folder);
    try {
        const page = await Page.create(browser);
        await page.open(file);
        console.log(await page.evaluate(() => new Promise((resolve) =>
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))))));
    } finally {
        browser.close();
    }
}

main(...process.argv.slice(2));
