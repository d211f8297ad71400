// The controls of each panel: zoom, pan, the kinds of scale, and which models are drawn.
/* global picture, addElement, addText, makeButton, readRegion, FONT_SMALL */
/* global shortenLabel, Pane, plotArea, leftMargin, lowPixel, rangeBetween, pointOf */

const DRAG_PIXELS_MIN = 6;
const CONTROL = { width: 38, height: 17, step: 42 };
const HINT = "Drag to zoom · Shift-drag to pan · click a model to toggle it";

// The range that a drag between two pixels selects. A short one leaves the axis alone.
function zoomedRange(scale, from, to) {
    if (Math.abs(to - from) < DRAG_PIXELS_MIN) {
        return rangeBetween(scale, lowPixel(scale), scale.end);
    }
    const isInStrip = (pixel) => (pixel - lowPixel(scale)) * (scale.end - scale.start) < 0;
    const range = rangeBetween(scale, from, to);
    return isInStrip(from) || isInStrip(to) ? range : { ...range, strip: "" };
}

function pannedRange(scale, pixels) {
    return rangeBetween(scale, lowPixel(scale) - pixels, scale.end - pixels);
}

// The panes of a panel share `xRange`, and each has its own `yRange`.
class Panel {
    constructor(element) {
        this.element = element;
        this.panes = [...element.querySelectorAll(".pane")].map((pane) => new Pane(pane));
        [this.main] = this.panes;
        this.entries = [...element.querySelectorAll(".entry")];
        this.entries.forEach((entry, i) => this.watchEntry(entry, i));
        this.panes.forEach((pane) => this.watchPointer(pane));
        this.addControls();
        this.reset();
    }

    addControl(name, x, help, action) {
        const { width, height } = CONTROL;
        const y = this.main.box.y + this.main.box.height - height - 1;
        const control = addElement(this.element, "g", { class: `control ${this.main.data.hue}` });
        addElement(control, "rect", { class: "card", x, y, width, height, rx: 4 });
        addText(control, name,
            { class: "small", x: x + width / 2, y: y + 12, "text-anchor": "middle" });
        addElement(control, "title").textContent = help;
        makeButton(control, action);
        return control;
    }

    addControls() {
        const { x, width } = this.main.box;
        const last = x + width - CONTROL.width;
        const addSwitch = (axis, at) => this.addControl(`log ${axis}`, at,
            "Switch between a linear and a log scale", () => this.switchScale(axis));
        this.controls = {
            x: addSwitch("x", x),
            y: addSwitch("y", x + CONTROL.step),
            pan: this.addControl("pan", last - CONTROL.step, "Drag to pan, not to zoom", () => {
                this.element.classList.toggle("panning");
                this.showState();
            }),
            reset: this.addControl("reset", last, "Back to the first picture", () => this.reset()),
        };
    }

    showState() {
        const { x, y, pan, reset } = this.controls;
        x.setAttribute("aria-pressed", this.xRange.isLog);
        x.setAttribute("aria-disabled", !this.main.data.x.otherRange);
        y.setAttribute("aria-pressed", this.main.yRange.isLog);
        y.setAttribute("aria-disabled", !this.main.data.y.otherRange);
        pan.setAttribute("aria-pressed", this.element.classList.contains("panning"));
        reset.setAttribute("aria-disabled", !this.isChanged);
        this.entries.forEach((entry, i) => {
            const { isDrawn } = this.main.curves[i];
            entry.setAttribute("aria-pressed", isDrawn);
            for (const text of entry.querySelectorAll("text")) {
                text.classList.toggle("muted", !isDrawn);
            }
        });
    }

    reset() {
        this.xRange = this.main.data.x.range;
        for (const pane of this.panes) {
            pane.yRange = pane.data.y.range;
            pane.restore();
        }
        this.isChanged = false;
        this.showState();
    }

    draw() {
        const ys = this.panes.map((pane) => pane.scale("y", pane.yRange));
        const start = Math.max(this.main.data.x.start,
            ...ys.map((y) => Math.round(this.main.box.x + leftMargin(y))));
        const x = { ...this.main.scale("x", this.xRange), start };
        this.panes.forEach((pane, i) => pane.draw({ x, y: ys[i] }));
        this.isChanged = true;
        this.showState();
    }

    // Shows the whole of that axis, on the other kind of scale.
    switchScale(axis) {
        const { range, otherRange } = this.main.data[axis];
        if (!otherRange) {
            return;
        }
        const other = ({ isLog }) => (isLog === range.isLog ? otherRange : range);
        if (axis === "x") {
            this.xRange = other(this.xRange);
        } else {
            this.main.yRange = other(this.main.yRange);
        }
        this.draw();
    }

    watchEntry(entry, index) {
        const curve = this.main.curves[index];
        const { box } = readRegion(entry);
        entry.prepend(addElement(entry, "rect", { class: "target", ...box }));
        if (!curve.isDrawn) {
            const y = box.y + 8;
            addElement(entry, "line",
                { class: curve.classes, x1: box.x, y1: y, x2: box.x + 22, y2: y });
        }
        makeButton(entry, () => {
            this.main.curves[index].isDrawn = !this.main.curves[index].isDrawn;
            this.draw();
        });
    }

    pan(pane, { plot, from }, to) {
        this.xRange = pannedRange(plot.x, to.x - from.x);
        pane.yRange = pannedRange(plot.y, to.y - from.y);
        this.draw();
    }

    // Marks what a drag selects, and returns its end, kept inside the plot.
    select(pane, { plot, from }, point) {
        const area = plotArea(plot);
        const side = (name, length) => {
            const to = Math.min(Math.max(point[name], area[name]), area[name] + area[length]);
            const size = Math.abs(to - from[name]);
            return size < DRAG_PIXELS_MIN ? { to, at: area[name], size: area[length], isAll: true }
                : { to, at: Math.min(to, from[name]), size };
        };
        const [x, y] = [side("x", "width"), side("y", "height")];
        pane.leave();
        if (x.isAll && y.isAll) {
            return undefined;
        }
        addElement(pane.marks, "rect",
            { class: "selection", x: x.at, y: y.at, width: x.size, height: y.size });
        return { x: x.to, y: y.to };
    }

    zoom(pane, { plot, from, to }) {
        this.xRange = zoomedRange(plot.x, from.x, to.x);
        pane.yRange = zoomedRange(plot.y, from.y, to.y);
        this.draw();
    }

    watchPointer(pane) {
        const on = (type, action) => pane.surface.addEventListener(type, action);
        let drag;
        const stop = () => {
            drag = undefined;
            pane.leave();
        };
        on("pointerdown", (event) => {
            if (event.button === 0) {
                const isPan = event.shiftKey || this.element.classList.contains("panning");
                pane.surface.setPointerCapture(event.pointerId);
                drag = { plot: pane.plot, from: pointOf(event), isPan };
            }
        });
        on("pointermove", (event) => {
            if (!drag) {
                pane.hover(event, pointOf(event));
            } else if (drag.isPan) {
                this.pan(pane, drag, pointOf(event));
            } else {
                drag.to = this.select(pane, drag, pointOf(event));
            }
        });
        on("pointerup", (event) => {
            const ended = drag;
            stop();
            if (ended && ended.to) {
                this.zoom(pane, ended);
            } else {
                pane.hover(event, pointOf(event));
            }
        });
        // The browser would select text, and then drag the selection. Preventing that also keeps
        // the keyboard with the page around the picture, so take it.
        on("mousedown", (event) => {
            event.preventDefault();
            window.focus();
        });
        on("pointercancel", stop);
        on("pointerleave", stop);
        document.addEventListener("pointerdown", () => pane.leave(), true);
        on("dblclick", () => this.reset());
    }
}

const panels = [...picture.querySelectorAll(".panel")].map((element) => new Panel(element));
const { width: canvasWidth } = picture.viewBox.baseVal;
addText(picture, shortenLabel(FONT_SMALL, HINT, canvasWidth - 40),
    { class: "small muted hint", x: 20, y: 12 });
picture.appendChild(picture.querySelector(".tooltip"));
window.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
        panels.forEach((panel) => panel.reset());
    }
});
