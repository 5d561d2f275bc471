// Shows the verdicts of `cargo course` in the task boxes and the sidebar. It only reads a file,
// which crates/course/src/live writes, and only in a book that `cargo course` serves.

"use strict";

(() => {
    /**
     * @typedef {keyof typeof STATES} State
     * @typedef {Record<"scene" | "expected" | "got" | "hint" | "output", string>} Lesson
     * @typedef {{check: string, lesson: Lesson}} Failure
     * @typedef {object} Exercise
     * @property {string} id
     * @property {string} page
     * @property {State} state
     * @property {number} passed
     * @property {number} checks
     * @property {Failure | null} failure
     */

    if (!document.querySelector(".live-book") || location.protocol === "file:") return;

    const FORMAT = 1;
    const POLL_MS = 400;
    const RETRY_MS = 1000;
    /** The board renews its file every second, and HTTP dates are in whole seconds. */
    const SILENCE_MS = 3000;
    const STATES = {
        waiting: "Not graded yet",
        grading: "Grading…",
        changed: "Changed since it was graded",
        todo: "Not started",
        failed: "✗ Not yet",
        solved: "✓ Solved",
        skipped: "Skipped on this system",
        connecting: "Connecting…",
        stopped: "cargo course is not running",
    };
    const root = new URL(path_to_root || ".", document.baseURI);

    /**
     * Leaves equal content alone, which keeps a selection in it and a screen reader quiet.
     * @param {Element} element
     * @param {(Node | string)[]} content
     */
    function fill(element, ...content) {
        const draft = /** @type {Element} */ (element.cloneNode());
        draft.append(...content);
        if (!draft.isEqualNode(element)) element.replaceChildren(...draft.childNodes);
    }

    /**
     * A lesson marks code with backticks.
     * @param {string} text
     */
    function prose(text) {
        const parts = text.split(/`([^`\n]+)`/);
        return parts.map((part, index) => (index % 2 ? newElement("code", {}, part) : part));
    }

    /** @param {Failure} failure */
    function lessonParts({ check, lesson: { scene, expected, got, hint, output } }) {
        const facts = Object.entries({ expected, got })
            .filter(([, text]) => text)
            .flatMap(([name, text]) => [
                newElement("dt", {}, name),
                newElement("dd", {}, ...prose(text)),
            ]);
        const printed = newElement("pre", { tabindex: "0" }, output.trimEnd());
        keepArrowKeys(printed);
        return [
            newElement("p", {}, newElement("b", {}, "Last lesson: "), newElement("code", {}, check)),
            scene && newElement("p", {}, ...prose(scene)),
            facts.length > 0 && newElement("dl", {}, ...facts),
            hint && newElement("p", {}, ...prose(hint)),
            output.trim() && printed,
        ].filter((part) => part instanceof Node);
    }

    /** @param {Element} task */
    function taskBox(task) {
        const status = newElement("p", { class: "state", role: "status" });
        // Last in the box, so that a new lesson moves none of the hints.
        const lesson = newElement("div", { class: "lesson" });
        task.querySelector(".label")?.after(status);
        task.append(lesson);
        /** @type {(exercises: Exercise[], instead?: State) => void} */
        return (exercises, instead) => {
            const exercise = exercises.find(({ id }) => id === task.getAttribute("data-exercise"));
            const state = instead ?? exercise?.state ?? "waiting";
            const isCounted = state === "failed" && exercise?.checks;
            const count = isCounted ? `: ${exercise.passed} of ${exercise.checks} checks pass` : "";
            task.setAttribute("data-state", state);
            fill(status, STATES[state] + count);
            fill(lesson, ...(exercise?.failure ? lessonParts(exercise.failure) : []));
        };
    }

    /** @param {Exercise[]} exercises */
    function tally(exercises) {
        const solved = exercises.filter(({ state }) => state === "solved").length;
        return { solved, total: exercises.filter(({ state }) => state !== "skipped").length };
    }

    /**
     * A chapter counts the exercises of all its pages.
     * @param {Element} entry
     */
    function sidebarEntry(entry) {
        const pages = new Set([...entry.querySelectorAll("a")].map(({ href }) => href));
        const mark = newElement("span", { class: "tally", role: "img", hidden: "" });
        entry.querySelector("a")?.after(mark);
        /** @type {(exercises: Exercise[], instead?: State) => void} */
        return (exercises, instead) => {
            const own = exercises.filter(({ page }) => pages.has(root.href + page));
            const { solved, total } = tally(own);
            mark.hidden = instead !== undefined || total === 0;
            mark.classList.toggle("complete", solved === total);
            mark.setAttribute("aria-label", `${solved} of ${total} solved`);
            fill(mark, total > 1 ? `${solved}/${total}` : solved ? "✓" : "○");
        };
    }

    /** @param {Element} sidebar */
    function sidebarTotal(sidebar) {
        const text = newElement("span");
        const bar = newElement("progress", { "aria-hidden": "true" });
        sidebar.append(newElement("div", { class: "course-progress" }, text, bar));
        /** @type {(exercises: Exercise[], instead?: State) => void} */
        return (exercises, instead) => {
            const { solved, total } = tally(instead ? [] : exercises);
            fill(text, instead ? STATES[instead] : `${solved} of ${total} solved`);
            bar.max = Math.max(total, 1);
            bar.value = solved;
        };
    }

    const views = [
        ...[...document.querySelectorAll(".task")].map(taskBox),
        ...[...document.querySelectorAll("#mdbook-sidebar .chapter-item")].map(sidebarEntry),
        ...[...document.querySelectorAll("#mdbook-sidebar")].map(sidebarTotal),
    ];

    /** @type {Exercise[]} */
    let exercises = [];
    /** @type {string | undefined} */
    let shown;

    /** @param {State} [instead] what to show while no verdict can be trusted */
    function show(instead) {
        const now = JSON.stringify([exercises, instead]);
        if (now !== shown) for (const view of views) view(exercises, instead);
        shown = now;
    }

    /** The exercises, unless no board is looking after the file. */
    async function read() {
        const response = await fetch(new URL("live.json", root), {
            cache: "no-store",
            signal: AbortSignal.timeout(SILENCE_MS),
        });
        // Both dates are the server's, so the reader's clock does not matter.
        const [now, renewed] = ["date", "last-modified"].map((header) =>
            Date.parse(response.headers.get(header) ?? ""),
        );
        const board = await response.json();
        const isFresh = now - renewed <= SILENCE_MS;
        return isFresh && board.format === FORMAT ? board.exercises : null;
    }

    async function follow() {
        for (let misses = 0; ; ) {
            if (document.hidden) {
                show("connecting");
                await new Promise((wake) =>
                    document.addEventListener("visibilitychange", wake, { once: true }),
                );
            }
            const fresh = await read().catch(() => null);
            misses = fresh ? 0 : misses + 1;
            exercises = fresh ?? exercises;
            // The file is gone for a moment whenever mdBook rebuilds.
            show(fresh ? undefined : misses > 2 ? "stopped" : "connecting");
            await new Promise((wake) => setTimeout(wake, fresh ? POLL_MS : RETRY_MS));
        }
    }

    show("connecting");
    follow();
})();
