// Draws a lesson's trace: the learner's line, and a timeline of their run.

"use strict";

/**
 * @typedef {{file: string, line: number, column: number, code: string, label: string}} Place
 * @typedef {{milliseconds: number, kind: string, line: number | null, text: string}} Moment
 * @typedef {{place: Place | null, moments: Moment[]}} Trace
 */

/**
 * @param {Trace} trace
 * @returns {HTMLElement[]}
 */
function traceParts({ place, moments }) {
    /** @param {Place} place */
    function pointedAt({ file, line, column, code, label }) {
        const characters = [...code];
        const [before, rest] = [characters.slice(0, column - 1).join(""), characters.slice(column - 1).join("")];
        const word = rest.match(/^\w+|^./)?.[0] ?? "";
        const marked = [before.trimStart(), newElement("mark", {}, word), rest.slice(word.length)];
        const where = newElement("small", {}, `${file}:${line}`);
        return newElement("p", { class: "place" }, where, newElement("code", {}, ...marked), newElement("b", {}, label));
    }

    /** @param {number} milliseconds */
    const time = (milliseconds) => (milliseconds % 1000 && milliseconds < 1000 ? `${milliseconds}ms` : `${milliseconds / 1000}s`);

    /**
     * A wait is a bar that lasts until the next wait or the end. Anything else is a mark.
     * @param {Moment} moment
     * @param {number} index
     */
    function row({ milliseconds, kind, line, text }, index) {
        const end = moments[moments.length - 1].milliseconds || 1;
        const next = moments.slice(index + 1).find((later) => ["wait", "finish"].includes(later.kind));
        const until = kind === "wait" ? (next?.milliseconds ?? end) : milliseconds;
        const bar = newElement("span", { class: `moment ${kind}` });
        bar.style.left = `${(100 * milliseconds) / end}%`;
        bar.style.width = `${(100 * (until - milliseconds)) / end}%`;
        const words = newElement("span", {}, text, line ? ` (line ${line})` : "");
        const track = newElement("span", { class: "track", "aria-hidden": "true" }, bar);
        return newElement("li", {}, newElement("span", { class: "time" }, time(milliseconds)), words, track);
    }

    const timeline = newElement("ol", { class: "moments", "aria-label": "What happened when" }, ...moments.map(row));
    return [...(place ? [pointedAt(place)] : []), ...(moments.length ? [timeline] : [])];
}
