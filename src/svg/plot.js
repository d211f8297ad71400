// Axes and curves, as in plot.c. A plot is {x, y}: two scales, each with its `title` and `unit`.
/* global addElement, addText, FONT_SMALL, FONT_BODY, labelWidth, shortenLabel */
/* global lowPixel, placeValue, valueBetween, chooseTicks, ticksUnit */
/* exported plotArea, leftMargin, addClipped, drawAxes, drawCurve */

const CURVE_STEPS = 240;

function plotArea({ x, y }) {
    return { x: x.start, y: y.end, width: x.end - x.start, height: y.start - y.end };
}

// The room that a vertical scale's labels and title take.
function leftMargin(scale) {
    const widths = chooseTicks(scale).map(({ label }) => labelWidth(FONT_SMALL, label));
    return 28 + Math.ceil(Math.max(32, ...widths));
}

// A group that shows only what lies inside `box`.
function addClipped(parent, box) {
    const viewBox = `${box.x} ${box.y} ${box.width} ${box.height}`;
    return addElement(parent, "svg", { ...box, viewBox });
}

function axisTitle(scale, room) {
    const unit = ticksUnit(scale).label;
    const title = unit ? `${scale.title} (${unit})` : scale.title;
    const full = scale.isLog ? `${title}, log scale` : title;
    return labelWidth(FONT_BODY, full) <= room ? full : shortenLabel(FONT_BODY, title, room);
}

function drawAxis(parent, plot, scale) {
    const isX = scale === plot.x;
    const area = plotArea(plot);
    const across = isX ? area.height : area.width;
    const beside = (along, out) => (isX ? [Math.floor(along) + 0.5, plot.y.start + 0.5 + out]
        : [plot.x.start + 0.5 - out, Math.floor(along) + 0.5]);
    const stroke = (along, out) => `M${beside(along, 0)}L${beside(along, out)}`;

    const group = addElement(parent, "g", { class: isX ? "x-axis" : "y-axis" });
    let grid = "";
    let marks = `M${beside(scale.start, 0)}L${beside(scale.end, 0)}`;
    for (const { value, label } of chooseTicks(scale)) {
        const along = placeValue(scale, value);
        marks += stroke(along, label ? 5 : 3);
        if (label) {
            const [x, y] = beside(along, 8);
            grid += stroke(along, -across);
            addText(group, label, {
                class: "small muted", x, y: y + (isX ? 9 : 4),
                "text-anchor": isX ? "middle" : "end",
            });
        }
    }
    addElement(group, "path", { class: "grid", d: grid });
    addElement(group, "path", { class: "axis", d: marks });
    if (scale.strip) {
        addElement(group, "path", { class: "axis dotted", d: stroke(lowPixel(scale), -across) });
    }
    const at = beside((scale.start + scale.end) / 2, isX ? 34 : leftMargin(scale) - 11);
    addText(group, axisTitle(scale, isX ? area.width : area.height + 12), {
        class: "body", "text-anchor": "middle",
        transform: `translate(${at}) rotate(${isX ? 0 : -90})`,
    });
}

function drawAxes(parent, plot) {
    drawAxis(parent, plot, plot.x);
    drawAxis(parent, plot, plot.y);
}

// Draws curve.at(x) from curve.from to curve.to, with gaps where that is NaN.
function drawCurve(parent, plot, curve) {
    const from = Math.max(curve.from, plot.x.low);
    const to = Math.min(curve.to, plot.x.high);
    // Without its strip, a log scale sends what is not positive out through the bottom.
    const y = { ...plot.y, start: lowPixel(plot.y), strip: "" };
    let d = "";
    let isPenDown = false;
    for (let step = 0; from <= to && step <= CURVE_STEPS; step++) {
        const x = valueBetween(plot.x, from, to, step / CURVE_STEPS);
        const point = [placeValue(plot.x, x), placeValue(y, curve.at(x))];
        const isDefined = point.every(Number.isFinite);
        if (isDefined) {
            d += (isPenDown ? "L" : "M") + point.map((pixel) => pixel.toFixed(2)).join(" ");
        }
        isPenDown = isDefined;
    }
    addElement(addClipped(parent, plotArea({ x: plot.x, y })), "path", { class: curve.classes, d });
}
