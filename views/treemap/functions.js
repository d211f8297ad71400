// The table of the functions under the current root, laid out as functions.c does.
/* global addElement, addText, makeButton, findRegion, FONT_SMALL, shortenLabel, humanNumber,
   percentText, showTooltip, hideTooltip, shareOf, functionsBelow */
/* exported FunctionTable */

const TABLE = { rowHeight: 18, baseline: 13, padding: 4, figureWidth: 54 };

// The name, and then the figures.
function tableColumns(panel) {
    const callsOf = (row) => (row.calls > 0 ? row.calls : NaN);
    const meanOf = (row) => (row.isInlined ? NaN : row.total / row.calls);
    const cost = (value) => panel.costText(value);
    const share = (value) => (panel.scene.isDistorted ? "-" : percentText(value));
    const columns = [
        { heading: panel.scene.noun, value: (row) => panel.nameOf(row) },
        { heading: "calls", value: callsOf, format: (value) => humanNumber(value, "count") },
        { heading: "total", value: (row) => row.total, format: cost },
        { heading: "self", value: (row) => row.self, format: cost },
        { heading: "mean", value: meanOf, format: cost },
        { heading: "share", value: (row) => shareOf(panel.root, row.total), format: share },
    ];
    const needsCalls = ({ heading }) => heading === "calls" || heading === "mean";
    return columns.filter((column) => !panel.scene.lacksCalls || !needsCalls(column));
}

class FunctionTable {
    constructor(panel) {
        const { group, box } = findRegion(panel.element, "functions");
        this.panel = panel;
        this.box = box;
        this.columns = tableColumns(panel);
        this.sortColumn = this.columns.find(({ heading }) => heading === "total");
        this.isAscending = false;
        this.pageRows = Math.floor(box.height / TABLE.rowHeight) - 2;
        group.replaceChildren();
        this.headings = this.columns.map((column, i) => {
            const heading = addText(group, "", { class: "small bold", ...this.place(0, i) });
            makeButton(heading, () => this.sortBy(column));
            return heading;
        });
        this.body = addElement(group, "g");
        this.body.addEventListener("mouseleave", hideTooltip);
    }

    place(line, column) {
        const { x, y, width } = this.box;
        const baseline = y + line * TABLE.rowHeight + TABLE.baseline;
        const inset = TABLE.padding + (this.columns.length - 1 - column) * TABLE.figureWidth;
        return column === 0
            ? { x: x + TABLE.padding, y: baseline }
            : { x: x + width - inset, y: baseline, "text-anchor": "end" };
    }

    sortBy(column) {
        this.isAscending = column === this.sortColumn ? !this.isAscending : !column.format;
        this.sortColumn = column;
        this.first = 0;
        this.draw();
    }

    compare(left, right) {
        const { value, format } = this.sortColumn;
        const order = format
            ? (value(left) || 0) - (value(right) || 0)
            : value(left).localeCompare(value(right), "en");
        return (this.isAscending ? order : -order) || left.name - right.name;
    }

    draw() {
        const { scene, root, matches, exactName, search } = this.panel;
        if (root !== this.root) {
            this.root = root;
            const inlined = new Set(scene.inlined);
            this.rows = functionsBelow(scene, root)
                .map((row) => ({ ...row, isInlined: inlined.has(row.name) }));
            this.first = 0;
        }
        // What is typed brings its matches to the top. A row that is clicked stays where it is.
        if (exactName < 0 && search.value !== this.query) {
            this.query = search.value;
            this.leading = matches.names;
            this.first = 0;
        }
        this.columns.forEach((column, i) => {
            const arrow = this.isAscending ? " ▴" : " ▾";
            this.headings[i].textContent =
                column.heading + (column === this.sortColumn ? arrow : "");
        });
        this.rows.sort((left, right) =>
            this.leading[right.name] - this.leading[left.name] || this.compare(left, right));
        const shown = this.rows.slice(this.first, this.first + this.pageRows);
        this.body.replaceChildren();
        shown.forEach((row, i) => this.drawRow(row, i + 1));
        this.drawFooter(shown.length);
    }

    drawRow(row, line) {
        const { panel, box, columns } = this;
        const element = addElement(this.body, "g", { class: "row" });
        element.classList.toggle("match", panel.matches.names[row.name]);
        addElement(element, "rect", {
            ...box,
            class: line % 2 ? "stripe" : "plain",
            y: box.y + line * TABLE.rowHeight,
            height: TABLE.rowHeight,
        });
        const room = box.width - 2 * TABLE.padding - (columns.length - 1) * TABLE.figureWidth;
        columns.forEach(({ value, format }, i) => {
            const text = format ? format(value(row)) : shortenLabel(FONT_SMALL, value(row), room);
            addText(element, text, { class: "small", ...this.place(line, i) });
        });
        const tell = (event) => showTooltip(event, panel.nameOf(row), panel.describe(row));
        element.addEventListener("click", (event) => {
            panel.toggleFunction(row.name);
            tell(event);
        });
        element.addEventListener("mousemove", tell);
    }

    drawFooter(shown) {
        const { root, rows, first } = this;
        const count = root.index === 0 ? this.panel.scene.functionCount : rows.length;
        const notes = [];
        if (shown < count) {
            const which = rows.length < count ? "the largest " : "";
            notes.push(`${first + 1}–${first + shown} of ${which}${rows.length}`);
        }
        if (root.isPartial && root.index > 0) {
            notes.push("without the paths left out");
        }
        addText(this.body, notes.join(", "), { class: "small muted", ...this.place(shown + 1, 0) });
        const last = this.columns.length - 1;
        this.addPageButton("previous", first - this.pageRows, this.place(shown + 1, last - 1));
        this.addPageButton("next", first + this.pageRows, this.place(shown + 1, last));
    }

    addPageButton(text, first, place) {
        if (first >= 0 && first < this.rows.length) {
            makeButton(addText(this.body, text, { class: "small link", ...place }), () => {
                this.first = first;
                this.draw();
            });
        }
    }
}
