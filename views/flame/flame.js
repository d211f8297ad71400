// The flame graph for the current root, laid out as flame.c does.
/* global addText, FONT_SMALL, shortenLabel, isLegible, calleesOf, cutSlices, startCallPanels */

const TONES = 16;
const ROW_HEIGHT = 18;
const BASELINE = 12;
const PADDING = 4;
const SLICING = { thinnest: 1, perLeaf: 8, perCall: 0 };

// Queues the callees that there is room for, and returns the others.
function stackCallees(panel, { call, box }, queue) {
    const y = box.y - ROW_HEIGHT;
    if (y < panel.cells.box.y - 0.5) {
        return calleesOf(panel.scene, call);
    }
    const { items, hidden } = cutSlices(panel, call, { ...SLICING, length: box.width });
    for (const slice of items) {
        queue.push({ ...slice, box: { ...box, x: box.x + slice.from, y, width: slice.length } });
    }
    return hidden;
}

function drawFlames(panel) {
    const graph = panel.cells.box;
    const bottom = { ...graph, y: graph.y + graph.height - ROW_HEIGHT, height: ROW_HEIGHT - 1 };
    const queue = [{ call: panel.root, box: bottom }];
    for (const bar of queue) {
        const { call, box } = bar;
        const element = panel.addCell(bar, call.change
            ? `grade${call.change.grade}` : `tone${panel.scene.hashes[call.name] % TONES}`);
        if (isLegible(panel.nameOf(call), box.width - 2 * PADDING)) {
            const text = shortenLabel(FONT_SMALL, panel.nameOf(call), box.width - 2 * PADDING);
            addText(element, text, { class: "small", x: box.x + PADDING, y: box.y + BASELINE });
        }
        panel.markCell(element, bar, stackCallees(panel, bar, queue));
    }
}

startCallPanels((panel) => () => drawFlames(panel));
