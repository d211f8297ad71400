// Numbers for people, as util/number.c writes them.
/* exported unitScale, humanNumber, percentText */

const UNIT_LABELS = new Map([
    ["ns", ["ns", "µs", "ms", "s"]],
    ["B", ["B", "kB", "MB", "GB", "TB"]],
    ["B/s", ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]],
    ["count", ["", "k", "M", "G", "T"]],
]);

// Like printf, and unlike toFixed, it rounds an exact half to the even digit.
function fixedText(value, decimals) {
    const halves = value * 2 ** (decimals + 1);
    if (!Number.isInteger(halves) || halves % 2 === 0) {
        return value.toFixed(decimals);
    }
    return ((2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals).toFixed(decimals);
}

// The multiple of a unit that humanNumber would show `value` in.
function unitScale(value, unit) {
    const labels = UNIT_LABELS.get(unit) || [unit || ""];
    let step = 0;
    while (step + 1 < labels.length && Math.abs(value) / 1000 ** step >= 999.5) {
        step++;
    }
    return { factor: 1000 ** step, label: labels[step] };
}

// Three digits and a prefix that suits the unit: "12.3 ms".
function humanNumber(value, unit) {
    if (!Number.isFinite(value)) {
        return "-";
    }
    const { factor, label } = unitScale(value, unit);
    const shown = value / factor;
    const size = Math.abs(shown);
    const isWhole = size >= 99.95 || (factor === 1 && Number.isInteger(shown));
    const digits = size >= 1e9 || (size > 0 && size < 0.995)
        ? String(Number(shown.toPrecision(3)))
        : fixedText(shown, isWhole ? 0 : size >= 9.995 ? 1 : 2);
    return label ? `${digits} ${label}` : digits;
}

function percentText(share) {
    return `${(Math.round(share * 1000) / 10).toFixed(1)}%`;
}
