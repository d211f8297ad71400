// The part of the picture that the reader sees, also when a page embeds it.
/* global picture */
/* exported pointOf, visibleBox, watchScreen, measureScreen, reveal */

const screenWatchers = [];
let uncovered;

// Only an observer can tell what a page of another origin shows of us, and every file is one.
const screenObserver = new IntersectionObserver((entries) => {
    const { isIntersecting, intersectionRect, boundingClientRect } = entries[entries.length - 1];
    const { x, y, width, height } = intersectionRect;
    uncovered = isIntersecting
        ? new DOMRect(x - boundingClientRect.x, y - boundingClientRect.y, width, height)
        : undefined;
    screenWatchers.forEach((watcher) => watcher());
});

// The watchers get the result after the next frame.
function measureScreen() {
    screenObserver.disconnect();
    screenObserver.observe(picture);
}

function watchScreen(watcher) {
    screenWatchers.push(watcher);
}

// Where an event happened, in the coordinates of an element.
function pointOf({ clientX, clientY }, element = picture) {
    // Firefox leaves the document's scrolling out of its matrices.
    const { x, y } = picture.querySelector(".background").getBoundingClientRect();
    const { e, f } = picture.getScreenCTM();
    return new DOMPoint(clientX - x + e, clientY - y + f)
        .matrixTransform(element.getScreenCTM().inverse());
}

// What is on screen, in the coordinates of an element.
function visibleBox(element = picture) {
    const whole = picture.getBoundingClientRect();
    const { offsetLeft, offsetTop, width, height } = window.visualViewport;
    const shown = window.parent !== window && uncovered
        ? new DOMRect(whole.x + uncovered.x, whole.y + uncovered.y, uncovered.width,
            uncovered.height)
        : new DOMRect(offsetLeft, offsetTop, width, height);
    const corner = (pick, x, y) => pointOf(
        { clientX: pick(whole[x], shown[x]), clientY: pick(whole[y], shown[y]) }, element);
    const [from, to] = [corner(Math.max, "left", "top"), corner(Math.min, "right", "bottom")];
    return new DOMRect(from.x, from.y, to.x - from.x, to.y - from.y);
}

// Scrolls the picture, and a page around it, no further than is needed to show an element.
function reveal(element) {
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

for (const type of ["pointerdown", "pointermove", "scroll"]) {
    document.addEventListener(type, measureScreen, true);
}
window.visualViewport.addEventListener("scroll", measureScreen);
window.visualViewport.addEventListener("resize", measureScreen);
measureScreen();
