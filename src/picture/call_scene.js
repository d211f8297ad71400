// The calls that call_scene.c wrote. A call's descendants follow it, up to its `end`.
/* global FONT_SMALL, labelWidth */
/* exported readScene, calleesOf, pathTo, shareOf, functionsBelow, findMatches, isLegible */

const CUT_NAME_WIDTH = 48;

function isLegible(name, room) {
    return room >= CUT_NAME_WIDTH || labelWidth(FONT_SMALL, name) <= room;
}

function readFigures(numbers, at) {
    const [name, calls, self, total] = numbers.slice(at, at + 4);
    return { name, calls, self, total };
}

function readScene(data) {
    const functions = [];
    for (let at = 0; at < data.functions.length; at += 4) {
        functions.push(readFigures(data.functions, at));
    }
    const calls = [];
    for (let at = 0; at < data.calls.length; at += 6) {
        const index = calls.length;
        let caller = calls[index - 1];
        while (caller && caller.end <= index) {
            caller = caller.caller;
        }
        const end = index + data.calls[at + 4];
        const isPruned = data.calls[at + 5] === 1;
        calls.push({
            ...readFigures(data.calls, at),
            index, end, caller, isPruned,
            change: data.changes
                && { grade: data.changes[2 * index], text: data.changes[2 * index + 1] },
            leaves: end === index + 1 ? 1 : 0,
            isPartial: isPruned, // something is left out, however far below
        });
    }
    for (const call of calls.slice(1).reverse()) {
        call.caller.leaves += call.leaves;
        call.caller.isPartial = call.caller.isPartial || call.isPartial;
    }
    return { ...data, functions, calls };
}

function calleesOf(scene, call) {
    const callees = [];
    for (let at = call.index + 1; at < call.end; at = scene.calls[at].end) {
        callees.push(scene.calls[at]);
    }
    return callees;
}

function pathTo(call) {
    const path = [];
    for (let step = call; step; step = step.caller) {
        path.push(step);
    }
    return path.reverse();
}

function shareOf(root, cost) {
    return root.total > 0 ? Math.min(Math.max(cost / root.total, 0), 1) : 0;
}

// Without the "all" above several roots, which is no function.
function callsBelow(scene, root) {
    return scene.calls.slice(Math.max(root.index, scene.hasManyRoots ? 1 : 0), root.end);
}

// Each function's figures under `root`. Its total counts each moment once, however it recurses.
function functionsBelow(scene, root) {
    if (root.index === 0 && root.isPartial) {
        return scene.functions.slice();
    }
    const rows = new Map();
    for (const call of callsBelow(scene, root)) {
        if (!rows.has(call.name)) {
            rows.set(call.name, { name: call.name, calls: 0, self: 0, total: 0, countedTo: 0 });
        }
        const row = rows.get(call.name);
        row.calls += call.calls;
        row.self += call.self;
        if (call.index >= row.countedTo) {
            row.total += call.total;
            row.countedTo = call.end;
        }
    }
    return [...rows.values()];
}

// The calls under `root` whose name passes `test`, and their cost with each moment counted once.
function findMatches(scene, root, test) {
    const names = scene.names.map(test);
    const calls = callsBelow(scene, root).filter((call) => names[call.name]);
    let cost = 0;
    let countedTo = 0;
    for (const call of calls) {
        if (call.index >= countedTo) {
            cost += call.total;
            countedTo = call.end;
        }
    }
    return { names, calls, cost };
}
