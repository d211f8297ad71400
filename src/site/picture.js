// Added to each picture of the site, to tell site.js how large a frame it needs. Files on a disk
// may not look into one another, so it sends a message.
(() => {
    "use strict";
    const root = document.documentElement;
    const size = () => ({ width: root.width.baseVal.value, height: root.height.baseVal.value });
    const tellSize = () => window.parent.postMessage(size(), "*");
    new MutationObserver(tellSize).observe(root, { attributeFilter: ["width", "height"] });
    tellSize();

    // Or a dark picture gets a white scroll bar.
    root.style.colorScheme = "light dark";

    // A copy of each y axis stays at the left edge while the plots scroll under it.
    function copyAxes() {
        const pinned = document.createElementNS(root.namespaceURI, "g");
        pinned.setAttribute("class", "pinned");
        pinned.setAttribute("aria-hidden", "true");
        pinned.style.pointerEvents = "none";
        for (const axis of root.querySelectorAll(".y-axis")) {
            const copy = axis.cloneNode(true);
            const back = document.createElementNS(root.namespaceURI, "rect");
            const line = axis.querySelector(".axis").getBBox();
            const box = { y: line.y - 8, width: line.x + line.width, height: line.height + 16 };
            back.setAttribute("class", "background");
            Object.entries(box).forEach(([name, value]) => back.setAttribute(name, value));
            copy.querySelectorAll(".grid, .dotted").forEach((lines) => lines.remove());
            pinned.append(back, ...copy.childNodes);
        }
        return root.appendChild(pinned);
    }

    // On a narrow screen a history starts at its newest commits.
    if (location.pathname.endsWith("-history.svg")) {
        window.addEventListener("load", () => window.scrollTo(size().width, 0));
        let pinned = null;
        window.addEventListener("scroll", () => {
            pinned = pinned || copyAxes();
            pinned.setAttribute("transform", `translate(${window.scrollX} 0)`);
            pinned.style.display = window.scrollX ? "" : "none";
        });
    }
})();
