// The search box, and the loading of pictures. Without scripts the box stays hidden.
"use strict";

// Keeps the rows that hold every word typed. The query lives in the address, so that Back and
// reloading bring back the box and the rows together.
function startSearch(box) {
    const input = box.querySelector("input");
    const status = box.querySelector("span");
    const further = box.querySelector("a");
    const rows = [...document.querySelectorAll("tbody tr")].map((row) =>
        ({ row, text: `${row.textContent} ${row.dataset.words || ""}`.toLowerCase() }));
    const hashOfQuery = () => new URLSearchParams({ q: input.value }).toString();

    function filter() {
        const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
        for (const { row, text } of rows) {
            row.hidden = !words.every((word) => text.includes(word));
        }
        for (const fold of document.querySelectorAll("details.more")) {
            fold.open = words.length > 0;
        }
        for (const section of document.querySelectorAll("section")) {
            section.hidden = words.length > 0 && !section.querySelector("tbody tr:not([hidden])");
        }
        const found = rows.filter(({ row }) => !row.hidden).length;
        status.textContent = words.length ? `${found} of ${rows.length} rows match.` : "";
        if (further) {
            further.hidden = !words.length;
            further.hash = hashOfQuery();
        }
    }

    function restore() {
        input.value = new URLSearchParams(location.hash.slice(1)).get("q") || "";
        filter();
    }

    input.addEventListener("input", () => {
        filter();
        history.replaceState(null, "", input.value ? `#${hashOfQuery()}` : location.pathname);
    });
    window.addEventListener("hashchange", restore);
    box.hidden = false;
    restore();
}

// A frame is never larger than the window, and scrolls its picture rather than shrink it.
function fitFrame(frame, { width, height }) {
    const figure = frame.parentNode;
    const isCut = width > figure.clientWidth;
    const SCROLL_BAR = 16;
    frame.width = Math.ceil(width) + SCROLL_BAR;
    frame.height = Math.ceil(height) + (isCut ? SCROLL_BAR : 1);
    figure.classList.toggle("cut", isCut);
}

function loadOpenPictures() {
    for (const figure of document.querySelectorAll("figure")) {
        if (!figure.closest("details:not([open])") && !figure.querySelector("iframe")) {
            const frame = document.createElement("iframe");
            frame.title = figure.classList[0];
            frame.src = figure.querySelector("a").href;
            figure.prepend(frame);
        }
    }
}

function openTarget() {
    const target = document.getElementById(location.hash.slice(1));
    if (target) {
        target.open = true;
    }
}

window.addEventListener("message", ({ source, data }) => {
    const frame = [...document.querySelectorAll("iframe")]
        .find(({ contentWindow }) => contentWindow === source);
    if (frame) {
        fitFrame(frame, data);
    }
});
document.addEventListener("toggle", loadOpenPictures, true);
window.addEventListener("hashchange", openTarget);
document.querySelectorAll(".search").forEach(startSearch);
openTarget();
loadOpenPictures();
