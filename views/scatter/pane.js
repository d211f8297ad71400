// One plot of a panel: draws it at the ranges that it is given, and tells what the pointer is on.
/* global addElement, findRegion, readData, humanNumber, showTooltip, hideTooltip, readCurves */
/* global Cloud, plotArea, drawAxes, drawCurve, placeValue, valueAt */
/* exported Pane */

const DOT_REACH = 8;
const CURVE_REACH = 5;

function sizeText(size) {
    return size.toLocaleString("en-US", { maximumSignificantDigits: size % 1 ? 6 : 16 });
}

class Pane {
    constructor(element) {
        const { group, box } = findRegion(element, "plot");
        Object.assign(this, { element, group, box, data: readData(element) });
        this.still = [...group.childNodes];
        this.surface = addElement(element, "rect", { class: "surface" });
        this.marks = addElement(element, "g", { class: this.data.hue });
        this.restore();
    }

    scale(name, range) {
        return { ...this.data[name], ...range };
    }

    setPlot(plot) {
        this.plot = plot;
        this.cloud = undefined;
        for (const [name, value] of Object.entries(plotArea(plot))) {
            this.surface.setAttribute(name, value);
        }
    }

    restore() {
        const { x, y } = this.data;
        this.curves = readCurves(this.data);
        this.setPlot({ x: this.scale("x", x.range), y: this.scale("y", y.range) });
        this.group.replaceChildren(...this.still);
    }

    // Made when first needed, so that a picture of many panels opens at once.
    visibleCloud() {
        this.cloud = this.cloud || new Cloud(this.data.cloud, this.plot);
        return this.cloud;
    }

    draw(plot) {
        this.setPlot(plot);
        this.group.replaceChildren();
        drawAxes(this.group, plot);
        this.visibleCloud().draw(this.group, this.data.hue);
        // Backwards, so that the class lies on top.
        for (const curve of this.curves.filter(({ isDrawn }) => isDrawn).reverse()) {
            const attributes = { class: "curve", "data-model": curve.name };
            drawCurve(addElement(this.group, "g", attributes), plot, curve);
        }
    }

    valueText(value) {
        return humanNumber(value, this.plot.y.unit);
    }

    // The drawn curves that pass near a point, the nearest first.
    curvesNear(point) {
        const size = valueAt(this.plot.x, point.x);
        const distance = (curve) => Math.abs(placeValue(this.plot.y, curve.at(size)) - point.y);
        return this.curves
            .filter((curve) => curve.isDrawn && curve.from <= size && size <= curve.to)
            .filter((curve) => distance(curve) <= CURVE_REACH)
            .sort((a, b) => distance(a) - distance(b))
            .map((curve) => `${curve.name}: ${this.valueText(curve.at(size))}`);
    }

    describeDot({ x, y, size, value, isExact }) {
        const sign = isExact ? "" : "about ";
        addElement(this.marks, "circle", { class: "mark", cx: x, cy: y, r: 6 });
        return [`${this.plot.y.title}: ${sign}${this.valueText(value)}`,
            `${this.plot.x.title}: ${sign}${sizeText(size)}`];
    }

    describeCell({ box, count }) {
        const span = (scale, from, to) => `${scale.title}: ${[from, to]
            .map((pixel) => humanNumber(valueAt(scale, pixel), scale.unit)).join(" to ")}`;
        const samples = Math.max(Math.round(count), 1);
        addElement(this.marks, "rect", { class: "mark", ...box });
        return [`about ${sizeText(samples)} sample${samples === 1 ? "" : "s"}`,
            span(this.plot.x, box.x, box.x + box.width),
            span(this.plot.y, box.y + box.height, box.y)];
    }

    // The tooltip's lines, or none.
    describe(point) {
        const cell = this.visibleCloud().findCell(point);
        const dot = this.visibleCloud().findDot(point, DOT_REACH);
        const curves = this.curvesNear(point);
        if (cell || dot) {
            return [...(cell ? this.describeCell(cell) : this.describeDot(dot)), ...curves];
        }
        const { x } = this.plot;
        return curves.length
            ? [...curves, `${x.title}: ${humanNumber(valueAt(x, point.x), x.unit)}`] : [];
    }

    hover(event, point) {
        this.leave();
        const [heading, ...details] = this.describe(point);
        if (heading) {
            showTooltip(event, heading, details);
        }
    }

    leave() {
        this.marks.replaceChildren();
        hideTooltip();
    }
}
