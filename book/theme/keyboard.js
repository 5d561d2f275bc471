// Lets the keyboard reach what mdBook leaves to the mouse.

"use strict";

// Code and tables that are too wide can be focused, and then the arrows scroll them.
document.querySelectorAll("main pre > code, main .table-wrapper").forEach((element) => {
    const box = /** @type {HTMLElement} */ (element);
    new ResizeObserver(() => {
        if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
        else box.removeAttribute("tabindex");
    }).observe(box);
    keepArrowKeys(box);
});

// The sidebar's switch is a label, which takes no focus.
document.querySelectorAll("label#mdbook-sidebar-toggle").forEach((element) => {
    const label = /** @type {HTMLElement} */ (element);
    label.setAttribute("role", "button");
    label.tabIndex = 0;
    label.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        label.click();
    });
});
