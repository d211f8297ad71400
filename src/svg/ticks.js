// Round values along a scale, as in ticks.c. The scale also has a `unit` and `isWhole`.
/* global FONT_SMALL, labelWidth, unitScale, lowPixel, placeValue, valueBetween */
/* exported ticksUnit, chooseTicks */

const TICK_LABELS_MAX = 12;

const isVertical = (scale) => scale.start > scale.end;
const lengthOf = (scale) => Math.abs(scale.end - lowPixel(scale));
const largestOf = (scale) => Math.max(Math.abs(scale.low), Math.abs(scale.high));

function ticksUnit(scale) {
    if (scale.unit === "count") {
        return { factor: 1, label: "" };
    }
    return unitScale(scale.isLog ? valueBetween(scale, scale.low, scale.high, 0.75)
        : largestOf(scale) / 1.2, scale.unit);
}

function powerOfTenText(value) {
    const [mantissa, exponent] = value.toExponential(12).split("e").map(Number);
    const raised = [...String(exponent)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] || "⁻").join("");
    return `${mantissa === 1 ? "" : `${mantissa}×`}10${raised}`;
}

// `step` is the distance between linear ticks, which get equal decimals; otherwise 0.
function tickLabel(scale, value, step) {
    if (value === 0) {
        return "0";
    }
    const isCount = scale.unit === "count";
    const { factor, label } =
        isCount ? unitScale(step ? largestOf(scale) / 10 : value, "count") : ticksUnit(scale);
    const sign = value < 0 ? "−" : "";
    const shown = Math.abs(value) / factor;
    const longest = step ? largestOf(scale) / factor : shown;
    if (longest > 9.9e5 || longest < 9.9e-5) {
        return sign + powerOfTenText(isCount ? Math.abs(value) : shown);
    }
    const digits = step ? shown.toFixed(Math.max(0, Math.ceil(-Math.log10(step / factor) - 1e-9)))
        : Number(shown.toPrecision(6));
    return sign + digits + (isCount ? label : "");
}

function areApart(scale, left, right, gap) {
    const reach = (tick) => (isVertical(scale) ? 11 : labelWidth(FONT_SMALL, tick.label)) / 2;
    return Math.abs(placeValue(scale, right.value) - placeValue(scale, left.value)) >=
        reach(left) + reach(right) + gap;
}

// Infinity if two are too close.
function countLabels(scale, ticks) {
    const labelled = ticks.filter((tick) => tick.label);
    const gap = isVertical(scale) ? 6 : 14;
    return labelled.every((tick, i) => !i || areApart(scale, labelled[i - 1], tick, gap))
        ? labelled.length : Infinity;
}

function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((leading) => least / power <= leading) || 10);
}

function linearTicks(scale) {
    const spacing = isVertical(scale) ? 30 : 52;
    const wanted = Math.min(Math.max(lengthOf(scale) / spacing, 5), TICK_LABELS_MAX - 1);
    let step = roundStep(scale.high / wanted - scale.low / wanted);
    if (scale.isWhole && Math.ceil(scale.low) <= scale.high) {
        step = Math.max(step, 1);
    }
    for (; Number.isFinite(step); step = roundStep(step * 1.5)) {
        const first = Math.ceil(scale.low / step);
        const ticks = Array.from({ length: TICK_LABELS_MAX }, (_, i) => (first + i) * step)
            .filter((value) => value <= scale.high)
            .map((value) => ({ value, label: tickLabel(scale, value, step) }));
        if (countLabels(scale, ticks) < Infinity) {
            return ticks;
        }
    }
    return [];
}

// Labels every `stride`th decade, and with `hasHalves` also 2 and 5 times each.
function decadeTicks(scale, stride, hasHalves) {
    const [from, to] = [scale.low, scale.high].map(Math.log10);
    const hasMinors = to - from <= 12 && lengthOf(scale) / (to - from) >= 36;
    const ticks = [];
    for (let exponent = Math.floor(from); exponent <= to; exponent++) {
        for (let digit = 1; digit <= 9; digit++) {
            const value = Number(`${digit}e${exponent}`);
            if (digit === 1 ? exponent % stride === 0 : hasHalves && [2, 5].includes(digit)) {
                ticks.push({ value, label: tickLabel(scale, value, 0) });
            } else if (hasMinors || (digit === 1 && to - from <= 40)) {
                ticks.push({ value, label: "" });
            }
        }
    }
    return ticks.filter(({ value }) => value >= scale.low && value <= scale.high);
}

function logTicks(scale) {
    if (scale.high / scale.low < 1000) {
        const ticks = decadeTicks(scale, 1, true);
        const count = countLabels(scale, ticks);
        if (count <= TICK_LABELS_MAX) {
            return count < 3 ? linearTicks(scale) : ticks;
        }
    }
    const stride = [1, 2, 3, 6, 12, 30, 60, 150].find((each) =>
        countLabels(scale, decadeTicks(scale, each, false)) <= TICK_LABELS_MAX);
    return decadeTicks(scale, stride || 300, false);
}

// Each is {value, label}; a minor tick's label is empty.
function chooseTicks(scale) {
    const ticks = scale.isLog ? logTicks(scale) : linearTicks(scale);
    if (!scale.strip) {
        return ticks;
    }
    const strip = { value: 0, label: scale.strip };
    return [strip, ...ticks.map((tick) =>
        (areApart(scale, strip, tick, 2) ? tick : { value: tick.value, label: "" }))];
}
