// One call tree in the browser: its current root, the breadcrumbs, the search and the tooltips.
// A view passes startCallPanels a function that takes a panel and returns its way to draw it.
/* global picture, addElement, addText, addSearchField, makeButton, findRegion, readData,
   FONT_BODY, labelWidth, shortenLabel, humanNumber, percentText, showTooltip, hideTooltip,
   readScene, pathTo, shareOf, findMatches, reveal */
/* exported startCallPanels */

const BAR = { searchWidth: 180, resultWidth: 190, crumbWidth: 160, gap: 16, baseline: 16 };
const MARK_SIZE = 7;

class CallPanel {
    constructor(element, prepareView) {
        this.element = element;
        this.scene = readScene(readData(element));
        this.root = this.scene.calls[0];
        this.cells = findRegion(element, "cells");
        this.callOfCell = new WeakMap();
        this.exactName = -1;
        this.addBar();
        this.listenToCells();
        this.drawView = prepareView(this);
        element.classList.add("live");
        this.draw();
    }

    nameOf(figures) {
        return this.scene.names[figures.name];
    }

    costText(cost) {
        return humanNumber(cost, this.scene.unit);
    }

    zoom(call) {
        if (call === this.root) {
            return;
        }
        this.root = call;
        this.draw();
        // A flame graph's root is at its foot, which may be far from the call that was clicked.
        const cell = this.cells.group.firstChild;
        reveal(cell.querySelector("text") || cell);
    }

    // Highlights just this function, and not those whose names contain its name.
    toggleFunction(name) {
        this.exactName = this.exactName === name ? -1 : name;
        this.search.value = this.scene.names[this.exactName] || "";
        this.draw();
    }

    clearSearch() {
        this.exactName = -1;
        this.search.value = "";
        this.draw();
    }

    addBar() {
        const { group, box } = findRegion(this.element, "bar");
        const x = box.x + box.width - BAR.searchWidth;
        const y = box.y + BAR.baseline;
        group.replaceChildren();
        this.crumbs = addElement(group, "g", { class: "crumbs" });
        this.crumbPlace = { x: box.x, y, room: x - BAR.resultWidth - box.x };
        this.result = addText(group, "",
            { class: "body result", x: x - 8, y, "text-anchor": "end", role: "status" });
        this.search = addSearchField(group,
            { x, y: box.y, width: BAR.searchWidth, height: 24 }, `Search ${this.scene.noun}s`);
        this.search.addEventListener("input", () => {
            this.exactName = -1;
            this.draw();
        });
        this.search.addEventListener("keydown", (event) => {
            const inner = this.matches.calls.filter((call) => call !== this.root);
            if (event.key === "Enter" && inner.length) {
                this.zoom(inner.reduce((best, call) => (call.total > best.total ? call : best)));
            } else if (event.key === "Escape" && this.search.value) {
                event.stopPropagation();
                this.clearSearch();
            }
        });
    }

    listenToCells() {
        const { group } = this.cells;
        const callAt = (event) => this.callOfCell.get(event.target.closest(".cell"));
        // A finger cannot hover, so its first tap only shows the tooltip.
        let isTouch = false;
        let tapped;
        group.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
        group.addEventListener("click", (event) => {
            const call = callAt(event);
            const isFirstTap = isTouch && call !== tapped;
            tapped = isFirstTap ? call : undefined;
            if (!isFirstTap) {
                this.zoom(call === this.root ? call.caller || call : call);
            }
        });
        group.addEventListener("mousemove", (event) => {
            const call = callAt(event);
            showTooltip(event, this.nameOf(call), this.describe(call));
        });
        group.addEventListener("mouseleave", hideTooltip);
    }

    // The lines of a tooltip, for a call or for a function.
    describe({ calls, self, total, change, isInlined }) {
        const rootName = shortenLabel(FONT_BODY, this.nameOf(this.root), BAR.crumbWidth);
        const share = (cost, whole = "") =>
            (this.scene.isDistorted ? "" : `, ${percentText(shareOf(this.root, cost))}${whole}`);
        const lines = [
            `total ${this.costText(total)}${share(total, ` of ${rootName}`)}`,
            ...(change ? [change.text] : []),
            `self ${this.costText(self)}${share(self)}`,
        ];
        if (!this.scene.lacksCalls && calls > 0) {
            const mean = isInlined ? "" : `, mean ${this.costText(total / calls)}`;
            lines.push(calls === 1 ? "1 call" : `${humanNumber(calls, "count")} calls${mean}`);
        }
        return lines;
    }

    draw() {
        const query = this.search.value.trim().toLowerCase();
        this.matches = findMatches(this.scene, this.root, (name, number) => (this.exactName >= 0
            ? number === this.exactName
            : query !== "" && name.toLowerCase().includes(query)));
        this.result.textContent = query ? this.describeMatches() : "";
        hideTooltip();
        this.drawCrumbs();
        this.cells.group.replaceChildren();
        this.drawView();
    }

    describeMatches() {
        const { calls, cost } = this.matches;
        if (!calls.length) {
            return this.root.isPartial ? "no match in the paths kept" : "no match";
        }
        const share = this.scene.isDistorted ? "" : `${percentText(shareOf(this.root, cost))}, `;
        return `matches: ${this.root.isPartial ? "≥ " : ""}${share}${this.costText(cost)}`;
    }

    // The top, and as many of the nearest callers as fit. "…" stands for the others.
    chooseCrumbs() {
        const widest = Math.min(BAR.crumbWidth, this.crumbPlace.room / 2 - 2 * BAR.gap);
        const crumbOf = (call, text = shortenLabel(FONT_BODY, this.nameOf(call), widest)) =>
            ({ call, text, width: labelWidth(FONT_BODY, text) + BAR.gap });
        const path = pathTo(this.root);
        const crumbs = [crumbOf(path[0])];
        let room = this.crumbPlace.room - crumbs[0].width - 2 * BAR.gap;
        for (const call of path.slice(1).reverse()) {
            const crumb = crumbOf(call);
            room -= crumb.width;
            crumbs.splice(1, 0, room < 0 ? crumbOf(call, "…") : crumb);
            if (room < 0) {
                break;
            }
        }
        return crumbs;
    }

    drawCrumbs() {
        const { y, room } = this.crumbPlace;
        let { x } = this.crumbPlace;
        this.crumbs.replaceChildren();
        for (const { call, text, width } of this.chooseCrumbs()) {
            const crumb = addText(this.crumbs, text, { class: "body crumb", x, y });
            x += width;
            if (call !== this.root) {
                crumb.classList.add("link");
                makeButton(crumb, () => this.zoom(call));
                addText(this.crumbs, "›", { class: "body muted", x: x - BAR.gap + 6, y });
            }
        }
        const hint = this.root.caller ? "Esc returns to the top" : "click to zoom";
        const note = `${this.costText(this.root.total)} · ${hint}`;
        if (x + labelWidth(FONT_BODY, note) <= this.crumbPlace.x + room) {
            addText(this.crumbs, note, { class: "body muted", x, y });
        }
    }

    addCell({ call, box, isEnlarged }, tone) {
        const cell = addElement(this.cells.group, "g", { class: `cell ${tone}` });
        cell.classList.toggle("enlarged", Boolean(isEnlarged));
        cell.classList.toggle("match", this.matches.names[call.name]);
        addElement(cell, "rect", box);
        this.callOfCell.set(cell, call);
        return cell;
    }

    // Marks a cell that has more in it than is drawn. `hidden` are the callees that are not.
    markCell(cell, { call, box }, hidden) {
        const size = Math.min(MARK_SIZE, box.width - 1, box.height - 1);
        if (size < 2 || !(hidden.length || call.isPruned)) {
            return;
        }
        const corner = `${box.x + box.width - 0.5} ${box.y + box.height - 0.5}`;
        addElement(cell, "path", { class: "more", d: `M${corner}h${-size}l${size} ${-size}z` });
        const hidesMatch = this.matches.calls.length > 0 && hidden.some(({ index, end }) =>
            this.scene.calls.slice(index, end).some(({ name }) => this.matches.names[name]));
        cell.classList.toggle("hides-match", hidesMatch);
    }
}

function startCallPanels(prepareView) {
    const panels = [...picture.querySelectorAll(".panel")]
        .map((element) => new CallPanel(element, prepareView));
    document.addEventListener("keydown", (event) => {
        if (event.key === "Escape") {
            panels.forEach((panel) => panel.zoom(panel.scene.calls[0]));
        } else if (event.key === "/" && event.target.localName !== "input") {
            event.preventDefault();
            (panels.find(({ element }) => element.matches(":hover")) || panels[0]).search.focus();
        }
    });
}
