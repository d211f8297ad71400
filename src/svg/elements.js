// Making and finding elements. Users' text enters the picture only as textContent.
/* exported picture, addElement, addText, addSearchField, makeButton, findRegion, readData */
/* exported readRegion */

const picture = document.currentScript.closest("svg");
const XHTML = "http://www.w3.org/1999/xhtml";

function addElement(parent, tag, attributes = {}, namespace = picture.namespaceURI) {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
        element.setAttribute(name, value);
    }
    return parent.appendChild(element);
}

function addText(parent, text, attributes) {
    const element = addElement(parent, "text", attributes);
    element.textContent = text;
    return element;
}

function addSearchField(parent, box, hint) {
    const attributes = { class: "field", type: "search", placeholder: hint, "aria-label": hint };
    return addElement(addElement(parent, "foreignObject", box), "input", attributes, XHTML);
}

// Makes an element work with the mouse and with the keyboard.
function makeButton(element, action) {
    element.classList.add("button");
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", 0);
    element.addEventListener("click", action);
    element.addEventListener("keydown", (event) => {
        if (event.key === "Enter" || event.key === " ") {
            event.preventDefault();
            action();
        }
    });
}

// A group that svg_open_region wrote, and the box that it may fill.
function readRegion(group) {
    const [x, y, width, height] = group.dataset.box.split(" ").map(Number);
    return { group, box: { x, y, width, height } };
}

function findRegion(parent, name) {
    return readRegion(parent.querySelector(`.${name}`));
}

// What svg_data wrote.
function readData(parent) {
    return JSON.parse(parent.querySelector("metadata").textContent);
}
