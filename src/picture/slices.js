// Shares out a length between a call's callees and its own cost. slices.h explains the rules.
/* global calleesOf */
/* exported cutSlices */

const SMALL_TREE_CALLS = 40;
const LEAST_SHARE_MAX = 0.6;

// Returns the function that gives a callee's least length.
function chooseLeast(caller, calleeCount, { length, perLeaf, perCall }) {
    const room = length * (calleeCount > 1 ? LEAST_SHARE_MAX : 1);
    const forAllIn = (call) => perLeaf * call.leaves + perCall * (call.end - call.index);
    if (forAllIn(caller) - perCall <= room) {
        return forAllIn;
    }
    return () => ((perLeaf + perCall) * calleeCount <= room ? perLeaf + perCall : 0);
}

function findScale(parts, length, whole) {
    let scale = length / whole;
    for (let pass = 0; pass < SMALL_TREE_CALLS; pass++) {
        let freeLength = length;
        let freeWeight = whole;
        for (const { least, weight } of parts) {
            if (least > scale * weight) {
                freeLength -= least;
                freeWeight -= weight;
            }
        }
        if (freeWeight <= 0 || freeLength / freeWeight >= scale) {
            break;
        }
        scale = freeLength / freeWeight;
    }
    return scale;
}

function cutSlices({ scene, root }, caller, slicing) {
    const callees = calleesOf(scene, caller);
    const isTimeless = !(caller.total > 0);
    const isSmall = root.end - root.index <= SMALL_TREE_CALLS;
    const leastOf = isSmall ? chooseLeast(caller, callees.length, slicing) : () => 0;
    const parts = callees.map((call) =>
        ({ call, least: leastOf(call), weight: isTimeless ? 1 : Math.max(call.total, 0) }));
    const whole = isTimeless ? Math.max(callees.length, 1) : caller.total;
    const scale = findScale(parts, slicing.length, whole);

    const slices = { items: [], hidden: [], restFrom: 0 };
    for (const { call, least, weight } of parts) {
        const length = Math.max(scale * weight, least);
        if (length < slicing.thinnest) {
            slices.hidden.push(call);
            continue;
        }
        const isEnlarged = isTimeless || length > scale * weight + 1;
        slices.items.push({ call, from: slices.restFrom, length, isEnlarged });
        slices.restFrom += length;
    }
    slices.ownFrom = Math.max(slicing.length - scale * caller.self, slices.restFrom);
    return slices;
}
