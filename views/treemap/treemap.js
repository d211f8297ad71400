// The treemap for the current root, laid out as cells.c does.
/* global addElement, addText, FONT_SMALL, labelWidth, shortenLabel, calleesOf, shareOf, cutSlices,
   isLegible, startCallPanels, FunctionTable */

const HEAT_STEPS = 20;
const HEADER = 16;
const MARGIN = 3;
const PADDING = 4;
const BASELINE = 12;
const THINNEST = 4;
const LABEL_LEAST = 30;
const LABEL_WIDTH = 64;
const TOP_HEADER_LEAST = 56;
const LINE_LEAST = 14;
const TILED_REST_LEAST = 40;
const TILE_AREA_LEAST = 100;

function hasSideHeader(box) {
    return box.width < TOP_HEADER_LEAST && box.height > 2 * box.width;
}

// The room for a cell's callees, or null where it is too small to show any.
function innerBox(box) {
    const [left, top] = hasSideHeader(box) ? [HEADER, MARGIN] : [MARGIN, HEADER];
    const inner = {
        x: box.x + left,
        y: box.y + top,
        width: box.width - left - MARGIN,
        height: box.height - top - MARGIN,
    };
    return box.width < LABEL_LEAST || inner.height < THINNEST ? null : inner;
}

function placeName(box, name, isDivided) {
    const level = { room: box.width - 2 * PADDING, x: box.x + PADDING, y: box.y + BASELINE };
    const [x, y] = [box.x + (isDivided ? BASELINE : box.width / 2 + 4), box.y + PADDING];
    const turned = {
        room: box.height - 3 * PADDING,
        x, y, "text-anchor": "end", transform: `rotate(-90 ${x} ${y})`,
    };
    if (isDivided) {
        return hasSideHeader(box) ? turned : level;
    }
    return labelWidth(FONT_SMALL, name) > level.room && turned.room > level.room ? turned : level;
}

function drawName(panel, element, { call, box }, hasCallees) {
    if (Math.min(box.width, box.height) < LINE_LEAST) {
        return;
    }
    const name = panel.nameOf(call);
    const { room, ...place } = placeName(box, name, hasCallees && innerBox(box) !== null);
    if (!isLegible(name, room)) {
        return;
    }
    const full = `${name} · ${panel.costText(call.total)}`;
    const text = labelWidth(FONT_SMALL, full) <= room ? full : shortenLabel(FONT_SMALL, name, room);
    addText(element, text, { class: "small", ...place });
}

function drawOwn(element, text, box) {
    if (box.height >= HEADER && labelWidth(FONT_SMALL, text) + 2 * PADDING <= box.width) {
        const [x, y] = [box.x + box.width / 2, box.y + box.height / 2 + 4];
        addText(element, text, { class: "small own", x, y, "text-anchor": "middle" });
    }
}

function partOf(box, cutsVertically, from, length) {
    return cutsVertically
        ? { ...box, x: box.x + from, width: length }
        : { ...box, y: box.y + from, height: length };
}

// Lays out callees that are too thin for slices in strips of roughly square cells. Returns the
// callees that are left, and their room.
function tileRest(calls, areaPerCost, rest, queue) {
    const areaOf = (call) => areaPerCost * call.total;
    const tiles = calls.filter((call) => areaOf(call) >= TILE_AREA_LEAST);
    let room = rest;
    while (tiles.length) {
        const isWide = room.width > room.height;
        const [side, depth] = isWide ? [room.height, room.width] : [room.width, room.height];
        let [thickness, taken, from] = [0, 0, 0];
        while (taken < tiles.length && thickness * taken < side) {
            thickness += areaOf(tiles[taken++]) / side;
        }
        if (thickness < THINNEST) {
            break;
        }
        const strip = partOf(room, isWide, 0, thickness);
        for (const call of tiles.splice(0, taken)) {
            const length = areaOf(call) / thickness;
            queue.push({ call, box: partOf(strip, !isWide, from, length) });
            from += length;
        }
        room = partOf(room, isWide, thickness, depth - thickness);
    }
    return { left: [...tiles, ...calls.filter((call) => areaOf(call) < TILE_AREA_LEAST)], room };
}

// Queues the callees that there is room for, and returns the others.
function subdivide(panel, element, { call, box }, queue) {
    const inner = innerBox(box);
    if (!inner) {
        return calleesOf(panel.scene, call);
    }
    const isWide = box.width > box.height;
    const part = (from, length) => partOf(inner, isWide, from, length);
    const leafWidth = call.leaves === 1 ? LABEL_WIDTH : LABEL_LEAST - 2 * MARGIN;
    const slicing = isWide
        ? { length: inner.width, perLeaf: leafWidth, perCall: 2 * MARGIN }
        : { length: inner.height, perLeaf: 0, perCall: HEADER + MARGIN };
    const { items, hidden, restFrom, ownFrom } =
        cutSlices(panel, call, { ...slicing, thinnest: THINNEST });
    for (const slice of items) {
        queue.push({ ...slice, box: part(slice.from, slice.length) });
    }
    const rest = part(restFrom, ownFrom - restFrom);
    const { left, room } = call.total > 0 && Math.min(rest.width, rest.height) >= TILED_REST_LEAST
        ? tileRest(hidden, inner.width * inner.height / call.total, rest, queue)
        : { left: hidden, room: rest };
    if ((left.length || call.isPruned) && Math.min(room.width, room.height) >= 1) {
        addElement(element, "rect", { class: "rest", ...room });
    }
    drawOwn(element, `self ${panel.costText(call.self)}`, part(ownFrom, slicing.length - ownFrom));
    return left;
}

function drawTreemap(panel) {
    const queue = [{ call: panel.root, box: panel.cells.box }];
    for (const cell of queue) {
        const { call } = cell;
        const heat = Math.round(shareOf(panel.root, call.total) * HEAT_STEPS);
        const element = panel.addCell(cell, `heat${heat}`);
        const hasCallees = call.end > call.index + 1 || call.isPruned;
        drawName(panel, element, cell, hasCallees);
        if (hasCallees) {
            panel.markCell(element, cell, subdivide(panel, element, cell, queue));
        }
    }
}

startCallPanels((panel) => {
    const table = new FunctionTable(panel);
    return () => {
        drawTreemap(panel);
        table.draw();
    };
});
