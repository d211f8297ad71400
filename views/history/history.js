// Hovering names the nearest commit and its values, and a click follows its link. hover.c has the
// layout of the data.
/* global picture, addElement, readData, showTooltip, hideTooltip, shortenLabel, FONT_BODY */
/* global pointOf */

const data = readData(picture);
const commits = data.commits.map(([x, label, subject, date, tags, link]) =>
    ({ x, label, subject, date, tags, link }));
// Among crowded commits, one with something to tell is taken to be this much nearer.
const PULL_PIXELS = 3;

function describeValue([machine, median, low, high, size]) {
    return (data.machines.length > 1 ? `${data.machines[machine]}: ` : "") + median +
        (size === null ? "" : ` at n = ${size}`) +
        (low === high ? "" : ` (middle half ${low} to ${high})`);
}

function gatherStops({ values, notes }) {
    const stops = commits.map((commit) => ({ commit, lines: [], isNotable: commit.tags !== "" }));
    for (const [stop, ...value] of values) {
        const marks = value.slice(5);
        stops[stop].lines.push(describeValue(value), ...marks);
        stops[stop].isNotable = stops[stop].isNotable || marks.length > 0;
    }
    for (const [stop, text] of notes) {
        stops[stop].lines.push(text);
        stops[stop].isNotable = true;
    }
    return stops;
}

function nearestStop(stops, event) {
    const { x } = pointOf(event);
    const isCrowded = stops.length > 1 && commits[1].x - commits[0].x < 1;
    const distance = (stop) =>
        Math.abs(stop.commit.x - x) - (isCrowded && stop.isNotable ? PULL_PIXELS : 0);
    return stops.reduce((best, stop) => (distance(stop) < distance(best) ? stop : best));
}

function showStop(event, { commit, lines }) {
    const room = picture.viewBox.baseVal.width - 20;
    const details = [...(lines.length ? lines : ["not measured"]),
        commit.tags && `tag: ${commit.tags}`, commit.date];
    showTooltip(event, `${commit.label} ${commit.subject}`.trim(),
        details.filter(Boolean).map((line) => shortenLabel(FONT_BODY, line, room)));
}

function watchPanel(group, panel) {
    const [x, y, width, height] = group.dataset.box.split(" ").map(Number);
    const stops = gatherStops(panel);
    const cursor = addElement(group, "path", { class: "axis cursor" });
    const anchor = addElement(group, "a", { target: "_top" });
    const area = addElement(anchor, "rect", { class: "hover-area", x, y, width, height });
    const point = (event) => {
        const stop = nearestStop(stops, event);
        cursor.setAttribute("d", `M${stop.commit.x} ${y}v${height}`);
        if (stop.commit.link) {
            anchor.setAttribute("href", stop.commit.link);
        } else {
            anchor.removeAttribute("href");
        }
        showStop(event, stop);
    };
    area.addEventListener("pointermove", point);
    area.addEventListener("pointerdown", point);
    area.addEventListener("pointerleave", () => {
        cursor.removeAttribute("d");
        hideTooltip();
    });
}

picture.querySelectorAll(".panel").forEach((group, i) => watchPanel(group, data.panels[i]));
