// Values to pixels and back, as in scale.c. A scale is {low, high, isLog, strip, start, end}.
/* exported lowPixel, placeValue, valueAt, valueBetween, rangeBetween */

const STRIP_PIXELS = 24;
const OVERSHOOT_MAX = 100;
const RELATIVE_SPAN_MIN = 1e-11;

function lowPixel(scale) {
    return scale.start + (scale.strip ? Math.sign(scale.end - scale.start) * STRIP_PIXELS : 0);
}

function placeValue(scale, value) {
    const first = lowPixel(scale);
    if (scale.strip && value <= 0) {
        return (scale.start + first) / 2;
    }
    const straighten = (v) => (scale.isLog ? Math.log(Math.max(v, Number.MIN_VALUE)) : v / 2);
    const low = straighten(scale.low);
    const share = (straighten(value) - low) / (straighten(scale.high) - low);
    return first + Math.min(Math.max(share, -OVERSHOOT_MAX), OVERSHOOT_MAX) * (scale.end - first);
}

function valueBetween(scale, from, to, share) {
    return scale.isLog ? from * (to / from) ** share : from * (1 - share) + to * share;
}

function valueAt(scale, pixel) {
    const first = lowPixel(scale);
    return valueBetween(scale, scale.low, scale.high, (pixel - first) / (scale.end - first));
}

// The scale's range from one pixel to another, or as it is where doubles could not hold that.
function rangeBetween(scale, from, to) {
    const [low, high] = [valueAt(scale, from), valueAt(scale, to)].sort((a, b) => a - b);
    const isUsable = Number.isFinite(high - low) && !(scale.isLog && low < 1e-300) &&
        high - low > Math.max(Math.abs(high) * RELATIVE_SPAN_MIN, 1e-300);
    const { isLog, strip } = scale;
    return isUsable ? { low, high, isLog, strip }
        : { low: scale.low, high: scale.high, isLog, strip };
}
