// A trace in the browser: parts that open and close, the selection, and its link to the scheme.
/* global picture, addElement, addText, makeButton, findRegion, readRegion, readData, FONT_BODY,
   labelWidth, shortenLabel, humanNumber, percentText, showTooltip, hideTooltip, TRACE, placePart,
   routesOf, routeSteps, visibleBox, watchScreen, measureScreen, reveal */

const OPENED_STEPS_MAX = 3000;
const SCREEN_POLL_MS = 150;
// Whether critical and whether loose, in the order of drawing.
const EDGE_STYLES = [[false, false], [false, true], [true, false], [true, true]];
const FONT_SOURCE = '12px Menlo, Consolas, "DejaVu Sans Mono", monospace';

// The rows that trace_data.c writes.
function readTrace({ parts: partRows, rows, texts, kinds, markers, span }) {
    const parts = partRows.map(() => ({}));
    const site = (place, source) => ({ place: texts[place], source: texts[source] });
    const readStep = (part, [inner, startsLine, goesOn, vertex, kind, width = 0, join, isCritical,
        row, place, source, value, block, offset]) => ({
        part, inner: parts[inner], startsLine, goesOn, vertex, kind: kinds[kind], width, join,
        isCritical, row, ...site(place, source), block, offset, isStretch: vertex === undefined,
        time: kind === 0 ? value : undefined, text: kind === 0 ? undefined : texts[value],
    });
    for (let i = parts.length - 1; i >= 0; i--) {
        const [classes, name, note, held, place, source, nameWidth, width, critical, activation,
            first, last, row, isStretch, isFlat, isOpen, entersCritical, leavesCritical,
            stepRows] = partRows[i];
        const steps = stepRows.map((step) => readStep(parts[i], step));
        steps.forEach((step) => (step.join = steps[step.join]));
        Object.assign(parts[i], {
            classes: texts[classes], name: texts[name], note: texts[note], ...site(place, source),
            nameWidth, labelWidth: width, critical, activation, row, isFlat, isOpen, steps,
            startsOpen: isOpen, entersCritical, leavesCritical, isStretch, held: texts[held],
            isRoot: i === 0,
            option: isStretch ? `--vertices ${first}-${last}` : `--activation ${activation}`,
        });
    }
    const nodes = rows.map(([kind, place, source, count, work, critical], row) =>
        ({ name: texts[kind], ...site(place, source), count, work, critical, row }));
    return { parts, nodes, markers, span };
}

// Whether a part has a vertex of a row of the scheme. For one that is left out, `held` says so.
function holdsRow({ held, steps }, row) {
    return Boolean(parseInt(held[row >> 2], 16) & (1 << row % 4))
        || steps.some((step) => step.row === row
            || (step.inner && (step.inner.row === row || holdsRow(step.inner, row))));
}

class TracePanel {
    constructor(element, onResize) {
        Object.assign(this, readTrace(readData(element)), { element, onResize });
        this.box = readRegion(element).box;
        this.trace = findRegion(element, "trace");
        this.bar = findRegion(element, "bar");
        this.schemeHeight = this.nodes.length ? findRegion(element, "scheme").box.height : 0;
        this.selected = null;
        element.querySelectorAll(".node").forEach((node, row) => {
            node.querySelectorAll("title").forEach((title) => title.remove());
            this.offer(node, this.nodes[row], () => this.select(this.nodes[row]));
        });
        this.addBar();
        element.classList.add("live");
        this.draw();
    }

    addBar() {
        const { group, box } = this.bar;
        group.replaceChildren();
        addElement(group, "rect", { class: "stripe", ...box, rx: 6 });
        this.details = addElement(group, "g", { class: "details", role: "status" });
        const actions = [
            ["reset", () => this.openWhere((part) => part.startsOpen)],
            ["collapse all", () => this.openWhere(() => false)],
            ["critical path", () => this.openWhere((part) => part.entersCritical || part.critical)],
            ["expand all", () => this.openWhere(() => true)],
        ];
        let x = box.x + box.width - 10;
        for (const [text, action] of actions) {
            x -= labelWidth(FONT_BODY, text);
            makeButton(addText(group, text, { class: "body link", x, y: box.y + 18 }), action);
            x -= 16;
        }
        this.headingRoom = x - box.x - 10;
    }

    // Opens level after level, for as long as the browser can draw the result at once.
    openWhere(wanted) {
        const queue = [this.parts[0]];
        let room = OPENED_STEPS_MAX;
        this.parts.forEach((part) => (part.isOpen = false));
        for (const part of queue) {
            if (room > 0 && part.steps.length && (part === queue[0] || wanted(part))) {
                part.isOpen = true;
                room -= part.steps.length;
                queue.push(...part.steps.map((step) => step.inner).filter(Boolean));
            }
        }
        this.draw();
        this.revealStart();
        this.onResize();
    }

    // Shows the first box, and above it the room that the bar needs.
    revealStart() {
        const { x, y } = this.trace.box;
        const start = addElement(this.element, "rect",
            { x, width: this.parts[0].labelWidth, height: y + TRACE.row });
        reveal(start);
        start.remove();
    }

    toggle(part) {
        this.selected = part;
        part.isOpen = !part.isOpen && part.steps.length > 0;
        this.draw();
        this.onResize();
        const head = part.element.querySelector(".head");
        head.focus({ preventScroll: true });
        reveal(head);
    }

    select(thing) {
        this.selected = thing === this.selected ? null : thing;
        // Where the bar is wider than the screen, only the tooltip shows all of the details.
        if (!this.selected || visibleBox(this.element).width >= this.bar.box.width) {
            hideTooltip();
        }
        this.highlight();
    }

    offer(element, thing, action) {
        thing.element = element;
        makeButton(element, action);
        element.addEventListener("mousemove", (event) => {
            const [heading, ...facts] = this.describe(thing);
            showTooltip(event, heading, [...facts, thing.place, thing.source].filter(Boolean)
                .map((line) => shortenLabel(FONT_BODY, line, 560)));
        });
        element.addEventListener("mouseleave", hideTooltip);
    }

    // A heading and some facts, for a vertex, a part or a node of the scheme.
    describe(thing) {
        const share = (time) => (time ? [`${percentText(time / this.span)} of the span`] : []);
        if (thing.steps) {
            const { name, note, activation, option } = thing;
            return [`${name}, ${thing.isStretch ? "in " : ""}activation ${activation}`,
                ...(thing.steps.length ? [] : [`not in this file: draw it with ${option}`]),
                `work ${note}`, ...share(thing.critical)];
        }
        if (thing.part) {
            const { text, time, vertex, part, block, offset, isCritical } = thing;
            return [text || `segment of ${humanNumber(time, "ns")}`,
                `vertex ${vertex} in activation ${part.activation}`,
                ...(block >= 0 ? [`from byte ${offset} of block ${block}`] : []),
                ...(isCritical ? ["on the critical path", ...share(time)] : [])];
        }
        const { name, count, work, critical } = thing;
        const times = [`work ${humanNumber(work, "ns")}`,
            `mean ${humanNumber(work / count, "ns")}`];
        return [`${name}, ${count === 1 ? "once" : `${count} times`}`, ...(work ? times : []),
            ...share(critical)];
    }

    showDetails() {
        const { box } = this.bar;
        const thing = this.selected;
        const line = (text, classes, x, y, room, font = FONT_BODY) =>
            addText(this.details, shortenLabel(font, text, room),
                { class: `body ${classes}`, x: box.x + 10 + x, y: box.y + y });
        this.details.replaceChildren();
        if (!thing) {
            line("Click a name to expand or collapse its box, and a vertex for its source line.",
                "muted", 0, 18, this.headingRoom);
            line(this.nodes.length
                ? "Select a vertex of the scheme to find it in the trace, or the other way round."
                : "A box runs from left to right, and what it forks hangs below it.",
            "muted", 0, 37, box.width - 20);
            return;
        }
        line(this.describe(thing).join(" · "), "facts", 0, 18, this.headingRoom);
        const place = line(thing.place, "place muted", 0, 37, box.width / 2).textContent;
        const x = labelWidth(FONT_BODY, place) + 14;
        line(thing.source, "source", x, 37, box.width - 20 - x, FONT_SOURCE);
    }

    highlight() {
        const { selected } = this;
        const row = selected ? selected.row : -1;
        const isNode = this.nodes[row] === selected;
        for (const thing of [...this.nodes, ...this.shown]) {
            const { classList } = thing.element;
            const isAcross = isNode !== (this.nodes[thing.row] === thing);
            classList.toggle("selected", thing === selected);
            classList.toggle("related", row >= 0 && thing.row === row && isAcross);
            classList.toggle("holds", Boolean(isNode && thing.steps && !thing.isOpen
                && holdsRow(thing, row)));
        }
        this.showDetails();
    }

    drawVertex(parent, step) {
        const { kind, width, time } = step;
        const group = addElement(parent, "g", {
            class: `vertex ${kind.name}${step.isCritical ? " critical" : ""}`,
            transform: `translate(${step.x + width / 2} ${step.y})`,
        });
        addElement(group, "rect",
            { class: "halo", x: -width / 2 - 2.5, y: -10, width: width + 5, height: 20, rx: 4 });
        if (kind.shape) {
            addElement(group, "path", { class: "mark", d: kind.shape });
        } else {
            addElement(group, "rect",
                { class: "mark", x: -width / 2, y: -7, width, height: 14, rx: 2 });
        }
        if (width >= TRACE.labelledWidth) {
            addText(group, humanNumber(time, "ns"),
                { class: "small", y: 4, "text-anchor": "middle" });
        }
        this.offer(group, step, () => this.select(step));
        this.shown.push(step);
    }

    drawEdges(group, part) {
        const routes = routesOf(part);
        for (const [critical, loose] of EDGE_STYLES) {
            const d = routes
                .filter((route) => route.isCritical === critical && route.isLoose === loose)
                .map((route) => routeSteps(route.points)).join("");
            if (d) {
                addElement(group, "path",
                    { class: `edge${critical ? " critical" : ""}${loose ? " dotted" : ""}`, d });
            }
        }
    }

    drawPart(part, x, y) {
        const { row, labelX, noteGap } = TRACE;
        const state = part.isOpen ? "open" : "closed";
        const group = addElement(this.trace.group, "g",
            { class: `${part.classes} ${state}`, transform: `translate(${x} ${y})` });
        addElement(group, "rect",
            { class: "frame", width: part.width, height: part.height, rx: 6 });
        const head = addElement(group, "g", { class: "head", "aria-expanded": state === "open" });
        addElement(head, "rect", { class: "target", width: part.labelWidth - 4, height: row });
        addElement(head, "path",
            { class: "muted", d: this.markers[part.steps.length ? state : "folded"] });
        addText(head, part.name, { class: "small bold", x: labelX, y: 16 });
        addText(head, part.note,
            { class: "small muted", x: labelX + part.nameWidth + noteGap, y: 16 });
        this.offer(head, part, () => this.toggle(part));
        part.element = group;
        this.shown.push(part);
        if (!part.isOpen) {
            return;
        }
        this.drawEdges(group, part);
        for (const step of part.steps) {
            if (!step.isStretch) {
                this.drawVertex(group, step);
            }
            if (step.inner) {
                this.drawPart(step.inner, x + step.inner.x, y + step.inner.y);
            }
        }
    }

    draw() {
        const [root] = this.parts;
        hideTooltip();
        placePart(root);
        this.shown = [];
        this.trace.group.replaceChildren();
        this.drawPart(root, 0, 0);
        this.width = Math.max(this.box.width, this.trace.box.x + root.width);
        this.height = this.trace.box.y + Math.max(root.height, this.schemeHeight);
        this.highlight();
    }

    // The details stay in sight while a large trace is scrolled. On a narrow screen the bar moves
    // only once its right end, which has the buttons, has come into view.
    followScroll() {
        const { group, box } = this.bar;
        const view = visibleBox(this.element);
        const across = Math.max(Math.min(view.left, view.right - box.x - box.width), 0);
        const down = Math.min(Math.max(view.top - box.y, 0), this.height - box.y - box.height);
        group.setAttribute("transform", `translate(${across} ${down})`);
    }
}

// The picture grows with its panels, and never gets smaller than it was drawn.
function startTracePanels() {
    const canvas = picture.viewBox.baseVal;
    const drawn = { width: canvas.width, height: canvas.height };
    const scale = picture.width.baseVal.value / canvas.width;
    const panels = [...picture.querySelectorAll(".panel")]
        .map((element) => new TracePanel(element, resize));

    function resize() {
        let growth = 0;
        for (const { element, box, height } of panels) {
            element.setAttribute("transform", `translate(${box.x} ${box.y + growth})`);
            growth += height - box.height;
        }
        const size = {
            width: drawn.width + Math.max(...panels.map(({ width, box }) => width - box.width)),
            height: drawn.height + Math.max(growth, 0),
        };
        picture.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
        for (const [name, value] of Object.entries(size)) {
            picture.setAttribute(name, value * scale);
            picture.querySelector(".background").setAttribute(name, value);
        }
        follow();
    }

    function follow() {
        panels.forEach((panel) => panel.followScroll());
    }

    watchScreen(follow);
    document.addEventListener("scroll", follow);
    // No event tells a picture that the page around it has scrolled.
    if (window.parent !== window) {
        setInterval(measureScreen, SCREEN_POLL_MS);
    }
    document.addEventListener("keydown", (event) => {
        if (event.key === "Escape") {
            panels.forEach((panel) => panel.select(null));
        }
    });
}

startTracePanels();
