import { svg } from "./dom.js";
import { shortened } from "./format.js";
import { ABSENT } from "./values.js";

/** One value in the drawing of the array. It touches the document only when it changes. */
export class Chip {
  /**
   * @param {SVGElement} layer
   * @param {{x: number, y: number, width: number, height: number, room: number}} box Around its
   *   centre, with `room` for so many characters; with none, the chip is only a colour.
   * @param {string} kind Class names.
   * @param {string} id
   */
  constructor(layer, { x, y, width, height, room }, kind, id) {
    this.kind = kind;
    this.room = room;
    this.value = "";
    this.state = "";
    this.label = room > 0 ? svg("text", { x, y: y + 3.5 }) : null;
    const rx = kind.includes("held") ? 1.5 : height / 2.6;
    const shape = svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx });
    this.element = layer.appendChild(svg("g", { id, class: "empty" }, shape, this.label));
  }

  /**
   * @param {string} value Nothing is shown for an empty string.
   * @param {string} state Further class names.
   */
  show(value, state = "") {
    if (value === this.value && state === this.state) return;
    [this.value, this.state] = [value, state];
    const text = this.label ? shortened(value, this.room) : value;
    if (this.label) this.label.textContent = text;
    const look = value === ABSENT ? "absent" : text === value ? "" : "rounded";
    this.element.setAttribute("class", value ? `chip ${this.kind} ${state} ${look}` : "empty");
  }
}
