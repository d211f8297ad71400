// Where the parts of a trace stand, and the edges between them, as in trace_layout.c and
// trace_figure.c. Positions are within the part that holds them.
/* exported TRACE, placePart, routesOf, routeSteps */

const TRACE = {
    row: 24, labelX: 20, lane: 7, noteGap: 6, padding: 8, indent: 16, firstLine: 32, gap: 5,
    bend: 6, labelledWidth: 52, stretchesPerLine: 3, stretchGap: 12,
};

// Closed stretches share lines.
function breakStretches(steps) {
    let room = 0;
    for (const step of steps) {
        step.startsLine = step.inner.isOpen || !room;
        room = step.inner.isOpen ? 0 : (room || TRACE.stretchesPerLine) - 1;
    }
}

function placeStretches(steps, start) {
    let corner;
    for (const step of steps) {
        const { inner } = step;
        inner.x = corner ? corner.x + TRACE.stretchGap : start.x;
        inner.y = start.y - TRACE.row / 2 + 4;
        Object.assign(step, { x: inner.x, y: inner.y + inner.entry });
        corner = { x: inner.x + inner.width, y: inner.y + inner.height };
    }
    return corner;
}

// Returns the lower right corner.
function placeLine(steps, start) {
    const { padding, gap } = TRACE;
    if (steps[0].isStretch) {
        return placeStretches(steps, start);
    }
    const corner = { x: 0, y: start.y + padding };
    let { x } = start;
    steps.forEach((step) => Object.assign(step, start));
    for (const step of steps) {
        step.x = Math.max(step.x, x);
        x = step.x + step.width + gap;
        corner.x = Math.max(corner.x, x - gap);
        if (step.inner) {
            step.inner.x = x + 2;
            corner.x = Math.max(corner.x, step.inner.x + step.inner.width);
        }
        if (step.join) {
            step.join.x = Math.max(step.join.x, step.inner.x + step.inner.width + gap);
        }
    }
    for (const { inner } of steps.filter((step) => step.inner).reverse()) {
        inner.y = corner.y + gap;
        corner.y = inner.y + inner.height;
    }
    return corner;
}

function exitOf(step) {
    const { inner } = step;
    return step.isStretch ? [inner.x + inner.width, inner.y + inner.exit]
        : [step.x + step.width / 2, step.y];
}

function placePart(part) {
    const { row, padding, indent, firstLine, lane } = TRACE;
    Object.assign(part, { width: part.labelWidth, height: row, entry: row / 2, exit: row / 2 });
    if (!part.isOpen) {
        return;
    }
    const start = part.isFlat ? { x: part.labelWidth, y: row / 2 } : { x: indent, y: firstLine };
    const lines = [];
    if (part.steps[0].isStretch) {
        breakStretches(part.steps);
    }
    for (const step of part.steps) {
        if (step.inner) {
            placePart(step.inner);
        }
        if (step.startsLine) {
            lines.push([]);
        }
        lines.at(-1).push(step);
    }
    for (const line of lines) {
        const corner = line.at(-1).end = placeLine(line, start);
        part.width = Math.max(part.width, corner.x + (part.isFlat ? padding : indent));
        part.height = part.isFlat ? row : corner.y + padding;
        start.y = corner.y + 2 * lane + row / 2 - 4;
    }
    part.entry = part.steps[0].y;
    part.exit = exitOf(part.steps.at(-1))[1];
}

// The edges in an open part, each as { points, isCritical, isLoose }.
function routesOf(part) {
    const { lane } = TRACE;
    const routes = [];
    const add = (isCritical, points, isLoose = false) =>
        routes.push({ points, isCritical: Boolean(isCritical), isLoose });
    const entryOf = (step) => [step.x + step.width / 2, step.y];
    if (!part.isFlat) {
        add(part.entersCritical, [[0, part.entry], entryOf(part.steps[0])]);
    }
    part.steps.forEach((step, i) => {
        const { inner, join, end } = step;
        const next = part.steps[i + 1];
        const from = exitOf(step);
        if (next && next.startsLine) {
            add(step.goesOn, [from, [end.x + lane, from[1]], [end.x + lane, end.y + lane],
                [lane, end.y + lane], [lane, next.y], entryOf(next)]);
        } else if (next || !part.isRoot) {
            add(step.goesOn, [from, next ? entryOf(next) : [part.width, from[1]]]);
        }
        if (inner && !step.isStretch) {
            const [entry, exit] = [inner.y + inner.entry, inner.y + inner.exit];
            const right = [inner.x + inner.width, exit];
            add(inner.entersCritical, [from, [from[0], entry], [inner.x, entry]]);
            add(inner.leavesCritical, join ? [right, [entryOf(join)[0], exit], entryOf(join)]
                : [right, [part.width, exit]], !join);
        }
    });
    return routes;
}

// The attribute `d` of a path through points, with its corners rounded.
function routeSteps(points) {
    const towards = ([x, y], [toX, toY]) => {
        const length = Math.hypot(toX - x, toY - y);
        const share = length && Math.min(TRACE.bend / length, 0.5);
        return `${x + (toX - x) * share} ${y + (toY - y) * share}`;
    };
    return points.map((point, i) => (i === 0 || i === points.length - 1
        ? `${i ? "L" : "M"}${point.join(" ")}`
        : `L${towards(point, points[i - 1])}Q${point.join(" ")} ${towards(point, points[i + 1])}`))
        .join("");
}
