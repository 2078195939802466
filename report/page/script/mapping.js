// How a product uses memory: its tiles, its stages over time, and its traffic.

import { barChart } from "./bars.js";
import { html } from "./dom.js";
import { bytesText, counted, grouped, percent, rounded } from "./format.js";
import { card, cardRow, legend, notice } from "./layout.js";
import { StageCursor, stagesCard } from "./stage_timeline.js";
import { MATRIX_NAMES, sidesText, tileMap } from "./tile_map.js";

/**
 * Advice, if a report says that the best mapping would save time.
 * @param {JsonReport} report
 * @param {Count} ticks What it takes as it is.
 */
export function bestMappingNote({ ticks_under_best: best }, ticks) {
  return best !== undefined
    && notice(`‹mapping=best› would save ${percent(1 - best / Number(ticks))} of the time: ${counted(best, "tick")}.`);
}

/**
 * @param {MappingData} mapping
 * @param {TilingData} tiling
 */
function tilingWords({ sides }, { tile, order, keeps }) {
  const loops = order.map((side) =>
    `${side} in ${counted(Math.ceil(sides[side] / tile[side]), "tile")} of ${grouped(tile[side])}`);
  const kept = MATRIX_NAMES.filter((name) => keeps[name]).map((name) => name.toUpperCase());
  return [
    ["Tiles", MATRIX_NAMES.map((name) => `${name.toUpperCase()} ${sidesText(name, tile)}`).join(", ")],
    ["Order", loops.join("; within that, ")],
    ["On chip", kept.length === 0 ? "A tile stays only until the next takes its place."
      : `Tiles of ${kept.join(" and ")} stay until their last use; any other, until the next takes its place.`],
  ];
}

/**
 * @param {MappingData} mapping
 * @param {JsonReport} report
 */
function mappingCard(mapping, report) {
  const words = mapping.tiling ? tilingWords(mapping, mapping.tiling)
    : [["Tiles", "None: the folds run in the array's own order, and data moves in runs of bytes as they need it."]];
  return card({ id: "mapping", title: "The mapping" },
    html("p", { class: "caption" }, html("code", {}, report.mapping)),
    html("dl", {}, ...words.flatMap(([heading, text]) => [html("dt", {}, heading), html("dd", {}, text)])));
}

/**
 * @param {MappingData} mapping
 * @param {JsonReport} report
 */
function trafficCard({ loaded, stored }, report) {
  const moved = { ...loaded, c: loaded.c + stored };
  const total = moved.a + moved.b + moved.c;
  const bound = Number(report.dram_lower_bound_bytes);
  const details = [...MATRIX_NAMES.map((name) => `${name.toUpperCase()} loaded: ${bytesText(loaded[name])}`),
    `C stored: ${bytesText(stored)}`];
  // In the unit of the figures, so that the axis has round marks.
  const unit = 1024 ** Math.floor(Math.log2(Math.max(total, bound, 1)) / 10);
  const bars = barChart([
    { label: "this mapping", parts: MATRIX_NAMES.map((name) => [name, moved[name] / unit]), text: bytesText(total),
      details },
    { label: "lower bound", parts: [["plain", bound / unit]], text: bytesText(bound),
      details: [counted(bound, "byte")] },
  ], { title: "read and written", low: 0, high: Math.max(total, bound) / unit,
    format: (amount) => bytesText(amount * unit) });
  const caption = `${report.complete ? "It moves" : "The complete product would move"} ${rounded(total / bound)}× `
    + "the lower bound, which no mapping can beat with these scratchpads.";
  return card({ id: "traffic", title: "DRAM traffic", caption },
    legend(MATRIX_NAMES.map((name) => [name, name.toUpperCase()])), bars);
}

/**
 * Says so if a chart of the quick calculation is not quite the run that the clocked memory made.
 * @param {JsonReport} report
 */
export function quickTimesRemark({ memory, ticks }) {
  if (!memory || (memory.dram === "simple" && !memory.sram_banks)) return "";
  return `Times are the quick calculation's estimates${memory.timing === "clocked"
    ? `, ${counted(memory.quick_ticks, "tick")} in all; the clocked memory took ${grouped(ticks.total)}` : ""}.`;
}

/**
 * @param {MappingData | undefined} mapping
 * @param {JsonReport} report Of the array's run.
 * @returns {Child[]}
 */
export function mappingParts(mapping, report) {
  if (!mapping) return [];
  const { tiling, stages } = mapping;
  const cursor = stages.length > 0 && new StageCursor(stages);
  const remarks = [quickTimesRemark(report), report.complete ? "" : "This is the complete product, had it run on."];
  const tiles = tiling && cursor && card({ id: "tiles", title: "Tiles" }, tileMap(mapping, tiling, cursor),
    legend([["plain in-use", "being multiplied"], ["plain loading", "coming in"], ["c storing", "going out"]]));
  return [
    bestMappingNote(report, report.memory ? report.memory.quick_ticks : report.ticks.total),
    cardRow(mappingCard(mapping, report), trafficCard(mapping, report)),
    cursor && cardRow(tiles, stagesCard(cursor, remarks)),
  ];
}
