// Samples in a plot, as in cloud.c, from what cloud_write wrote.
/* global addElement, addClipped, plotArea, placeValue */
/* exported Cloud */

const CLOUD = { dotsMax: 2000, cellPixels: 3, companyMax: 3, shades: 6, faintest: 0.3 };

// The part of the samples that a plot shows: `dots`, and counts in square cells for the rest.
class Cloud {
    constructor(data, plot) {
        this.area = plotArea(plot);
        this.columns = Math.ceil(this.area.width / CLOUD.cellPixels);
        this.rows = Math.ceil(this.area.height / CLOUD.cellPixels);
        this.counts = new Float64Array(this.columns * this.rows);
        this.dots = [];
        for (let i = 0; i < data.samples.length; i += 2) {
            this.addDot(plot, data.samples[i], data.samples[i + 1], true);
        }
        if (data.counts) {
            this.addCounts(data, plot);
        }
        this.isShaded = data.isShaded && (Boolean(data.counts) || this.dots.length > CLOUD.dotsMax);
        if (this.isShaded) {
            this.keepOnlyLoneDots();
        }
    }

    // -1 outside the plot.
    cellAt({ x, y }) {
        const column = Math.floor((x - this.area.x) / CLOUD.cellPixels);
        const row = Math.floor((y - this.area.y) / CLOUD.cellPixels);
        const isInside = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
        return isInside ? row * this.columns + column : -1;
    }

    boxOf(cell) {
        const size = CLOUD.cellPixels;
        const x = this.area.x + (cell % this.columns) * size;
        const y = this.area.y + Math.floor(cell / this.columns) * size;
        return { x, y, width: size, height: size };
    }

    addDot(plot, size, value, isExact) {
        const dot = { x: placeValue(plot.x, size), y: placeValue(plot.y, value) };
        // Zero lies on the lower edge, which belongs to no cell.
        const cell = this.cellAt({ x: dot.x, y: dot.y - 1e-6 });
        if (cell >= 0) {
            this.dots.push({ ...dot, size, value, isExact, cell });
            this.counts[cell]++;
        }
    }

    // For each band, the cells along an axis that it covers, as [index, its share of the band].
    static spread(bands, scale, origin, limit) {
        return bands.map((band) => {
            const [from, to] = band
                .map((value) => (placeValue(scale, value) - origin) / CLOUD.cellPixels)
                .map((at) => (at === limit ? at - 1e-6 : at))
                .sort((a, b) => a - b);
            const shares = [];
            for (let i = Math.max(Math.floor(from), 0); i <= to && i < limit; i++) {
                const overlap = Math.min(to, i + 1) - Math.max(from, i);
                shares.push([i, to > from ? overlap / (to - from) : 1]);
            }
            return shares;
        });
    }

    addCounts(data, plot) {
        const across = Cloud.spread(data.columns, plot.x, this.area.x, this.columns);
        const down = Cloud.spread(data.rows, plot.y, this.area.y, this.rows);
        const middle = ([low, high]) => low / 2 + high / 2;
        let at = 0;
        for (const count of data.counts) {
            const [column, row] = [at % across.length, Math.floor(at / across.length)];
            at += count < 0 ? -count : 1;
            if (count === 1) {
                this.addDot(plot, middle(data.columns[column]), middle(data.rows[row]), false);
            } else if (count > 1) {
                for (const [y, height] of down[row]) {
                    for (const [x, width] of across[column]) {
                        this.counts[y * this.columns + x] += count * width * height;
                    }
                }
            }
        }
    }

    keepOnlyLoneDots() {
        const around = [-this.columns, 0, this.columns].flatMap((row) => [row - 1, row, row + 1]);
        this.dots = this.dots.filter(({ cell }) => around
            .reduce((sum, step) => sum + (this.counts[cell + step] || 0), 0) <= CLOUD.companyMax);
        this.dots.forEach(({ cell }) => this.counts[cell]--);
    }

    drawShades(parent) {
        const most = this.counts.reduce((a, b) => Math.max(a, b), 1);
        const paths = Array(CLOUD.shades).fill("");
        this.counts.forEach((count, cell) => {
            if (count > 1e-9) {
                const { x, y, width } = this.boxOf(cell);
                const depth = Math.log(Math.max(count, 1)) / Math.log(most + 1);
                paths[Math.floor(depth * CLOUD.shades)] += `M${x} ${y + width / 2}h${width}`;
            }
        });
        paths.forEach((d, shade) => addElement(parent, "path", {
            class: "shade",
            "stroke-width": CLOUD.cellPixels,
            "stroke-opacity": CLOUD.faintest + (1 - CLOUD.faintest) * shade / (CLOUD.shades - 1),
            d,
        }));
    }

    draw(parent, hue) {
        const group = addElement(parent, "g", { class: hue });
        const count = this.dots.length;
        if (this.isShaded) {
            this.drawShades(addClipped(group, this.area));
        }
        const r = this.isShaded || count > 1000 ? 1.8 : count > 30 ? 2.5 : 3.4;
        const dots = addElement(group, "g",
            { class: count > 30 && !this.isShaded ? "dots overlapping" : "dots" });
        this.dots.forEach(({ x, y }) => addElement(dots, "circle", { cx: x, cy: y, r }));
    }

    // The dot that is nearest to a point, if one is within `reach`.
    findDot(point, reach) {
        const distance = (dot) => Math.hypot(dot.x - point.x, dot.y - point.y);
        return this.dots.filter((dot) => distance(dot) <= reach)
            .sort((a, b) => distance(a) - distance(b))[0];
    }

    // The shaded cell at a point, if there is one.
    findCell(point) {
        const cell = this.cellAt(point);
        const count = this.counts[cell];
        return this.isShaded && count > 1e-9 ? { box: this.boxOf(cell), count } : undefined;
    }
}
