import { html } from "./dom.js";

const tooltip = html("div", { class: "tooltip", role: "tooltip", hidden: true });

function hideTooltip() {
  tooltip.hidden = true;
}

/**
 * Shows lines beside the pointer while it is on `element`. The first line is the heading.
 * @param {HTMLElement | SVGElement} element
 * @param {(event: PointerEvent) => string[] | null} describe
 */
export function explain(element, describe) {
  const show = (/** @type {Event} */ anyEvent) => {
    const event = /** @type {PointerEvent} */ (anyEvent);
    const lines = describe(event);
    tooltip.hidden = !lines;
    if (!lines) return;
    tooltip.replaceChildren(...lines.map((line) => html("div", {}, line)));
    document.body.append(tooltip);
    const gap = 14;
    const right = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
    const above = event.clientY - tooltip.offsetHeight - gap;
    tooltip.style.left = `${Math.max(4, Math.min(event.clientX + gap, right))}px`;
    tooltip.style.top = `${above < 4 ? event.clientY + gap : above}px`;
  };
  element.addEventListener("pointermove", show);
  element.addEventListener("pointerdown", show);
  element.addEventListener("pointerleave", (event) => {
    // A finger leaves as it lifts, which is when the tooltip can first be seen.
    if (/** @type {PointerEvent} */ (event).pointerType !== "touch") hideTooltip();
  });
}

addEventListener("scroll", hideTooltip, true);
addEventListener("keydown", hideTooltip, true);
addEventListener("pointerdown", hideTooltip, true);
