// Text that fits, as in label.c, but measured in the reader's own font.
/* global picture, XHTML */
/* exported FONT_SMALL, FONT_BODY, FONT_BODY_BOLD, labelWidth, shortenLabel, wrapLabel */

const FONT_FAMILY = getComputedStyle(picture.querySelector("text")).fontFamily;
const FONT_SMALL = `11px ${FONT_FAMILY}`;
const FONT_BODY = `12px ${FONT_FAMILY}`;
const FONT_BODY_BOLD = `bold 12px ${FONT_FAMILY}`;
const ruler = document.createElementNS(XHTML, "canvas").getContext("2d");

function labelWidth(font, text) {
    ruler.font = font;
    return ruler.measureText(text).width;
}

// The largest count up to `most` whose text fits, or 0.
function countThatFits(font, room, most, textOf) {
    let low = 0;
    for (let high = most; low < high;) {
        const middle = Math.ceil((low + high) / 2);
        if (labelWidth(font, textOf(middle)) <= room) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

// Gives up the middle, because long names tend to differ at their ends. May return "".
function shortenLabel(font, text, room) {
    if (labelWidth(font, text) <= room) {
        return text;
    }
    const letters = [...text];
    const keep = (count) => {
        const head = Math.ceil(count * 0.6);
        const tail = letters.slice(letters.length - (count - head));
        return `${letters.slice(0, head).join("")}…${tail.join("")}`;
    };
    const count = countThatFits(font, room, letters.length - 1, keep);
    return count ? keep(count) : "";
}

// Breaks at spaces. A word longer than a line breaks after punctuation, or else anywhere.
function wrapLabel(font, text, room) {
    const lines = [];
    for (let rest = text; rest;) {
        const letters = [...rest];
        const start = (count) => letters.slice(0, count).join("");
        const count = Math.max(countThatFits(font, room, letters.length, start), 1);
        const [line] = count === letters.length ? [rest]
            : start(count + 1).match(/^.*\S(?= )/u) || start(count).match(/^.+[_:,/(<.-]/u)
                || [start(count)];
        lines.push(line);
        rest = rest.slice(line.length).trimStart();
    }
    return lines;
}
