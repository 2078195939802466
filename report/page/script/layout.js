// The pieces that every page is built of.

import { html } from "./dom.js";

/** @type {Phase[]} */
export const PHASES = ["load", "compute", "drain", "stall"];

/**
 * @param {{id: string, title: string, caption?: string, wide?: boolean}} about
 * @param {Child[]} children
 */
export function card({ id, title, caption, wide }, ...children) {
  return html("section", { id, class: wide ? "card wide" : "card" }, html("h2", {}, title),
    caption && html("p", { class: "caption" }, caption), ...children);
}

/**
 * Cards side by side, as far as there is room.
 * @param {Child[]} cards
 */
export function cardRow(...cards) {
  return html("div", { class: "cards" }, ...cards);
}

/** @param {string[][]} entries A class name and its meaning, for each. */
export function legend(entries) {
  return html("ul", { class: "legend" },
    ...entries.map(([name, meaning]) => html("li", {}, html("i", { class: name }), meaning)));
}

export function phaseLegend() {
  return legend(PHASES.map((phase) => [phase, phase]));
}

/**
 * @param {string} text
 * @param {"note" | "warning"} kind
 */
export function notice(text, kind = "note") {
  return html("p", { class: `notice ${kind}` }, text);
}

/** @param {Fact[]} facts */
export function factTiles(facts) {
  return html("dl", { class: "facts" }, ...facts.map((fact) => fact &&
    html("div", {}, html("dt", {}, fact[0]), html("dd", {}, fact[1]), html("dd", {}, fact[2]))));
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
export function dropDown(label, choices, chosen, choose) {
  const select = html("select", {}, ...choices.map((choice) => html("option", {}, choice)));
  select.selectedIndex = chosen;
  select.addEventListener("change", () => choose(select.selectedIndex));
  return html("label", { class: "field" }, label, select);
}

/** Follows the system's light or dark until it is pressed. */
function themeButton() {
  const button = html("button", { id: "theme" });
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const apply = (/** @type {boolean} */ dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light" : "Dark";
  };
  apply(system.matches);
  system.addEventListener("change", () => apply(system.matches));
  button.addEventListener("click", () => apply(root.dataset.theme !== "dark"));
  return button;
}

/**
 * @param {PageData} data
 * @param {View} view
 */
export function showPage({ source, warnings }, { title, subtitle, facts, parts }) {
  document.title = `${title} · systolic-sim`;
  const brand = html("p", { class: "brand" }, html("b", {}, "systolic-sim"),
    html("bdi", { id: "source" }, source));
  document.body.append(
    html("header", {}, html("div", {}, brand, html("h1", {}, title), html("p", {}, subtitle)),
      factTiles(facts), themeButton()),
    html("main", {}, ...warnings.map((text) => notice(`Warning: ${text}`, "warning")), ...parts));
}
