// The search box: it keeps the rows that hold every word typed. Without scripts it stays hidden.
"use strict";

function startSearch(box) {
    const input = box.querySelector("input");
    const status = box.querySelector("span");
    const further = box.querySelector("a");
    const rows = [...document.querySelectorAll("tbody tr")].map((row) =>
        ({ row, text: `${row.textContent} ${row.dataset.words || ""}`.toLowerCase() }));

    function filter() {
        const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
        for (const { row, text } of rows) {
            row.hidden = !words.every((word) => text.includes(word));
        }
        const found = rows.filter(({ row }) => !row.hidden).length;
        status.textContent = words.length ? `${found} of ${rows.length} rows match.` : "";
        if (further) {
            further.hidden = !words.length;
            further.hash = new URLSearchParams({ q: input.value }).toString();
        }
    }

    input.value = new URLSearchParams(location.hash.slice(1)).get("q") || input.value;
    input.addEventListener("input", filter);
    box.hidden = false;
    filter();
}

document.querySelectorAll(".search").forEach(startSearch);
