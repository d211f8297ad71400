// The one tooltip of a picture: a heading and some lines, beside the pointer.
/* global picture, addElement, addText, FONT_BODY, FONT_BODY_BOLD, labelWidth, wrapLabel */
/* exported showTooltip, hideTooltip */

const TOOLTIP = { padding: 8, lineHeight: 16, gap: 14, widest: 480 };
const tooltip = addElement(picture, "g", { class: "tooltip", role: "tooltip" });

// The browser would show the picture's title as a second tooltip, everywhere.
{
    const title = picture.querySelector(":scope > title");
    picture.setAttribute("aria-label", title.textContent);
    addElement(picture, "g").appendChild(title);
}

function hideTooltip() {
    tooltip.replaceChildren();
}

function showTooltip(event, heading, details) {
    const { padding, lineHeight, gap, widest } = TOOLTIP;
    const canvas = picture.viewBox.baseVal;
    const headings = wrapLabel(FONT_BODY_BOLD, heading, Math.min(widest, canvas.width / 2));
    const lines = [...headings, ...details];
    const widths = lines.map((line, i) =>
        labelWidth(i < headings.length ? FONT_BODY_BOLD : FONT_BODY, line));
    const width = Math.max(...widths) + 2 * padding;
    const height = lines.length * lineHeight + 2 * padding - 2;

    const pointer = new DOMPoint(event.clientX, event.clientY)
        .matrixTransform(picture.getScreenCTM().inverse());
    const beside = (at, size, limit) =>
        Math.max(at + gap + size < limit ? at + gap : at - gap - size, 1);
    const x = beside(pointer.x, width, canvas.width);
    const y = beside(pointer.y, height, canvas.height);

    hideTooltip();
    addElement(tooltip, "rect", { class: "card", x, y, width, height, rx: 4 });
    lines.forEach((line, i) => addText(tooltip, line, {
        class: i < headings.length ? "body bold" : "body",
        x: x + padding,
        y: y + padding + 11 + i * lineHeight,
    }));
}
