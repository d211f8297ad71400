// The models as functions, as in stats/model.c and stats/trend.c, from what legend.c wrote.
/* exported readCurves */

const TERMS = {
    size: (n) => n,
    log: Math.log,
    sizeLog: (n) => (n === 0 ? 0 : n * Math.log(n)),
};

function modelAt({ form, term, degree, coefficients: b }, n) {
    if (form === "power") {
        return b[0] * n ** b[1];
    }
    if (form === "exponential") {
        return b[0] * b[1] ** n;
    }
    return b.slice(0, degree + 1).reduceRight((sum, each) => sum * TERMS[term](n) + each);
}

function relativeTerm({ form, term, degree, size, shape }, n) {
    if (form === "exponential") {
        return Math.exp(shape * (n - size));
    }
    if (form === "power") {
        return (n / size) ** shape;
    }
    const ratio = (TERMS[term](n) / TERMS[term](size)) ** degree;
    const lowerOrder = (at) => 1 + shape / (term === "size" ? at : Math.log(at));
    return shape && ratio ? ratio * Math.max(0, lowerOrder(n)) / lowerOrder(size) : ratio;
}

function curveAt(curve, n) {
    const { guide } = curve;
    return guide ? guide.fixed + (guide.rise && guide.rise * relativeTerm(guide, n))
        : modelAt(curve, n);
}

// Each has a name, classes, from, to, isDrawn and at(n). A level line counts as a curve.
function readCurves({ curves, level }) {
    if (level) {
        return [{ ...level, from: -Infinity, to: Infinity, isDrawn: true, at: () => level.value }];
    }
    return curves.map((curve) => ({ ...curve, at: (n) => curveAt(curve, n) }));
}
