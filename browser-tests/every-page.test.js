// Every page, with all that is folded opened: no errors, no overflow, no serious axe-core finding.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { PHONE, open, overflow, root, seriousFindings, setTheme, site } from "./harness.js";

const summary = readFileSync(`${root}/book/SUMMARY.md`, "utf8");
const pages = [...summary.matchAll(/\]\((.+)\.md\)/g)].map(([, stem]) => `${stem}.html`);
/** A theme changes nothing but colours. `.ci/soak` checks those of the dark one on every page. */
const COLOURS = { runOnly: ["color-contrast", "link-in-text-block"] };

function unfold(page) {
    return page.evaluate(async () => {
        for (const box of document.querySelectorAll(".prediction")) box.querySelector(".choice").click();
        for (const details of document.querySelectorAll("details")) details.open = true;
        for (const panel of document.querySelectorAll(".version")) panel.classList.remove("unselected");
        await document.fonts.ready;
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
    });
}

test("every page at phone width", async (t) => {
    assert.ok(pages.length > 50);
    const page = await open(t, pages[0], { viewport: PHONE });
    const faults = [];
    for (const name of pages) {
        await page.goto(site + name);
        await setTheme(page, "light");
        await unfold(page);
        const note = (where, found) => faults.push(...found.map((each) => `${name} ${where}: ${each}`));
        const extra = await overflow(page);
        note("overflow", extra > 0 ? [`${extra} px`] : []);
        note("light", await seriousFindings(page));
        if (!process.env.SOAK) continue;
        await setTheme(page, "navy");
        note("navy", await seriousFindings(page, "html", COLOURS));
    }
    assert.deepEqual(faults, []);
});

test("each kind of content beside the sidebar, in all five themes", async (t) => {
    const page = await open(t, pages[0]);
    const faults = [];
    for (const name of ["tree/guard.html", "tree/review.html", "performance/measured.html"]) {
        await page.goto(site + name);
        await unfold(page);
        for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
            await setTheme(page, theme);
            const found = await seriousFindings(page, "html", theme === "light" ? {} : COLOURS);
            faults.push(...found.map((each) => `${name} ${theme}: ${each}`));
        }
    }
    assert.deepEqual(faults, []);
});
