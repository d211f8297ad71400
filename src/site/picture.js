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

    // On a narrow screen a history starts at its newest commits.
    if (location.pathname.endsWith("-history.svg")) {
        window.addEventListener("load", () => window.scrollTo(size().width, 0));
    }
})();
