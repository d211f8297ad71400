// Brings to life the groups that sheet_open_tip and sheet_open_series wrote.
/* global picture, makeButton, showTooltip, hideTooltip */

for (const tip of picture.querySelectorAll(".tip")) {
    const title = tip.querySelector("title");
    const text = title.textContent;
    const cut = text.lastIndexOf(": ");
    title.remove();
    tip.setAttribute("aria-label", text);
    tip.addEventListener("mousemove", (event) =>
        showTooltip(event, text.slice(0, cut), text.slice(cut + 2).split("; ")));
    tip.addEventListener("mouseleave", hideTooltip);
}

// What belongs to several series is shown only while all of them are.
function applySwitches(parent) {
    const off = [...parent.querySelectorAll(".switch[aria-pressed=false]")]
        .map((entry) => entry.dataset.series);
    for (const group of parent.querySelectorAll("[data-series]:not(.switch)")) {
        const owners = group.dataset.series.split(" ");
        group.classList.toggle("is-off", owners.some((owner) => off.includes(owner)));
    }
}

for (const entry of picture.querySelectorAll(".switch")) {
    entry.setAttribute("aria-pressed", true);
    makeButton(entry, () => {
        entry.setAttribute("aria-pressed", entry.getAttribute("aria-pressed") === "false");
        applySwitches(entry.parentNode);
    });
}
