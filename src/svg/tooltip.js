// The one tooltip of a picture: a heading and some lines, beside the pointer.
/* global picture, addElement, addText, FONT_BODY, FONT_BODY_BOLD, labelWidth, wrapLabel,
   pointOf, visibleBox, watchScreen */
/* exported showTooltip, hideTooltip */

const TOOLTIP = { padding: 8, lineHeight: 16, gap: 14, widest: 480, narrowest: 120 };
const tooltip = addElement(picture, "g", { class: "tooltip", role: "tooltip" });

// The browser would show the picture's title as a second tooltip, everywhere.
{
    const title = picture.querySelector(":scope > title");
    picture.setAttribute("aria-label", title.textContent);
    addElement(picture, "g").appendChild(title);
}

let shownTooltip;

function hideTooltip() {
    shownTooltip = undefined;
    tooltip.replaceChildren();
}

function drawTooltip({ pointer, heading, details }) {
    const { padding, lineHeight, gap, widest, narrowest } = TOOLTIP;
    const view = visibleBox();
    const room = Math.max(view.width - 2 * padding - 2, narrowest);
    const headings = wrapLabel(FONT_BODY_BOLD, heading, Math.min(widest, room));
    const lines = [...headings, ...details.flatMap((line) => wrapLabel(FONT_BODY, line, room))];
    const widths = lines.map((line, i) =>
        labelWidth(i < headings.length ? FONT_BODY_BOLD : FONT_BODY, line));
    const width = Math.max(...widths) + 2 * padding;
    const height = lines.length * lineHeight + 2 * padding - 2;

    const beside = (at, size, from, to) => Math.max(from + 1,
        Math.min(at + gap + size < to ? at + gap : at - gap - size, to - size - 1));
    const x = beside(pointer.x, width, view.left, view.right);
    const y = beside(pointer.y, height, view.top, view.bottom);

    tooltip.replaceChildren();
    addElement(tooltip, "rect", { class: "card", x, y, width, height, rx: 4 });
    lines.forEach((line, i) => addText(tooltip, line, {
        class: i < headings.length ? "body bold" : "body",
        x: x + padding,
        y: y + padding + 11 + i * lineHeight,
    }));
}

function showTooltip(event, heading, details) {
    shownTooltip = { pointer: pointOf(event), heading, details };
    drawTooltip(shownTooltip);
}

watchScreen(() => shownTooltip && drawTooltip(shownTooltip));
// A finger that is lifted has not left what it tapped. The next touch takes the tooltip away.
const onTouch = (type, action) => document.addEventListener(type,
    (event) => event.pointerType === "touch" && action(event), true);
onTouch("pointerleave", (event) => event.stopPropagation());
onTouch("pointerdown", hideTooltip);
onTouch("pointercancel", hideTooltip);
