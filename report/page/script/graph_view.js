// The page of a graph algorithm: its cost on the array, and its result.

import { costFacts, engineFact, hardwareText, mappingText, memoryText, semiringText } from "./facts.js";
import { counted, grouped } from "./format.js";
import { pictureCard } from "./heat_map.js";
import { card, cardRow, notice } from "./layout.js";
import { bestMappingNote } from "./mapping.js";
import { MatrixView } from "./matrix_view.js";
import { ValueTable } from "./values.js";

/**
 * @param {GraphData} data
 * @returns {View}
 */
export function graphView({ report, result, picture, values }) {
  const { algorithm, vertices, edges, products, path } = report;
  const room = { mostRows: 16, zoom: result.rows > 10 ? 1 : 1.8 };
  const matrix = new MatrixView("Result", result, new ValueTable(values), room);
  const size = `${grouped(vertices)} ${vertices === 1 ? "vertex" : "vertices"}`;
  const setting = [report.semiring && semiringText(report), report.array && hardwareText(report),
    report.memory && memoryText(report.memory), report.array && mappingText(report)];
  return {
    title: `${algorithm} on ${size} and ${counted(edges, "directed edge")}`,
    subtitle: setting.filter(Boolean).join(" · "),
    facts: [["Products", grouped(products), "of matrices"], ...costFacts(report), engineFact(report)],
    parts: [
      report.ticks && bestMappingNote(report, report.ticks.total),
      path && notice(path.length > 0 ? `A shortest route: ${path.join(" → ")}` : "There is no route."),
      cardRow(card({ id: "result", title: "Values", wide: result.cols > 12 }, matrix.element),
        picture && pictureCard("The result", picture)),
    ],
  };
}
