import { html } from "./dom.js";
import { grouped } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string} text
 * @property {(row: Row) => number} [value] What to sort by. Without it the column is words.
 */

const ROWS_AT_ONCE = 200;

/**
 * A column of figures, blank where a row has none.
 * @param {string} title
 * @param {(row: JsonReport) => any} read
 * @param {(figure: any) => string} format
 * @returns {Column<JsonReport>}
 */
export function figureColumn(title, read, format) {
  return { title, value: (row) => Number(read(row)) || 0,
    text: (row) => (read(row) === undefined ? "" : format(read(row))) };
}

/**
 * A table that a click on a heading sorts.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {(element: HTMLElement, row: Row) => void} [decorate]
 */
export function sortableTable(rows, columns, decorate) {
  const body = html("tbody");
  const more = html("button", { class: "more" });
  const kind = (/** @type {Column<Row>} */ column) => (column.value ? "number" : "words");
  let order = rows;
  let shown = ROWS_AT_ONCE;

  const fill = () => {
    body.replaceChildren(...order.slice(0, shown).map((row) => {
      const element = html("tr", {}, ...columns.map((column) =>
        html("td", { class: kind(column) }, html("bdi", {}, column.text(row)))));
      if (decorate) decorate(element, row);
      return element;
    }));
    more.hidden = shown >= rows.length;
    more.textContent = `Show more (${grouped(shown)} of ${grouped(rows.length)} rows shown)`;
  };
  more.addEventListener("click", () => {
    shown *= 3;
    fill();
  });

  const headings = columns.map((column) => {
    const heading = html("th", { class: kind(column), scope: "col" }, html("button", {}, column.title));
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const { value, text } = column;
      const words = new Intl.Collator("en", { numeric: true });
      order = [...rows].sort((left, right) =>
        sign * (value ? value(left) - value(right) || 0 : words.compare(text(left), text(right))));
      fill();
    });
    return heading;
  });
  fill();
  const table = html("table", { class: "data" }, html("thead", {}, html("tr", {}, ...headings)), body);
  return html("div", { class: "scrolls" }, table, more);
}
