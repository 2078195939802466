// The page of `sweep`.

import { Chart, logAxis } from "./chart.js";
import { html, responsive, svg } from "./dom.js";
import { COST_COLUMNS, mappingText, sizeText } from "./facts.js";
import { counted, grouped, joules, percent, prefixed, rounded } from "./format.js";
import { rampColour, rampLegend } from "./heat_map.js";
import { card, dropDown, notice } from "./layout.js";
import { labelDots, plotDots, shapeLegend } from "./scatter.js";
import { figureColumn, sortableTable } from "./table.js";

const FLOWS = ["os", "ws", "is", "best"];
const DESIGNS_NAMED = 24;
const MERITS = [
  { key: "ticks", title: "time (ticks)", format: (/** @type {number} */ value) => prefixed(value) },
  { key: "energy_pj", title: "energy (estimated)", format: joules },
  { key: "pes", title: "size (PEs)", format: rounded },
];
/** The merits along x and y, and the one that the colour shows. */
const PLOTS = [
  { name: "energy against time", order: [0, 1, 2] },
  { name: "time against PEs", order: [2, 0, 1] },
  { name: "energy against PEs", order: [2, 1, 0] },
];

/** @param {JsonReport} design */
function scratchpadText({ sram_a_kb: a, sram_b_kb: b, sram_c_kb: c }) {
  return a === null ? "no limit" : a === b && b === c ? `${a} kB` : `${a}:${b}:${c} kB`;
}

/** @param {JsonReport} design */
function bandwidthText({ dram_bandwidth: bandwidth, dram }) {
  if (dram) return dram.toUpperCase();
  return bandwidth === null ? "no limit" : `${bandwidth} B/tick`;
}

/** @param {JsonReport} design */
function designName(design) {
  return `${design.rows}×${design.cols} ${design.dataflow}`;
}

/**
 * The designs that no other beats along both axes, and the edge of all that they beat.
 * @param {Chart} chart
 * @param {import("./scatter.js").Dot[]} dots
 */
function staircase(chart, dots) {
  /** @type {import("./scatter.js").Dot[]} */
  const corners = [];
  for (const dot of [...dots].sort((left, right) => left.x - right.x || right.y - left.y)) {
    if (corners.length === 0 || dot.y > corners[corners.length - 1].y) corners.push(dot);
  }
  const steps = corners.map(({ x, y }) => `H${x}V${y}`).join("");
  return { corners, path: `M${corners[0].x} ${chart.top}${steps}H${chart.right}` };
}

/**
 * @param {JsonReport[]} designs The front first.
 * @param {number[]} order
 * @param {number} width
 */
function drawDesigns(designs, order, width) {
  const [across, up, shade] = order.map((merit) => MERITS[merit]);
  const figures = (/** @type {{key: string}} */ { key }) => designs.map((design) => Number(design[key]));
  const [x, y] = [across, up].map((merit) => logAxis(merit.title, figures(merit), merit.format));
  const chart = new Chart({ width, height: Math.min(Math.max(width * 0.5, 340), 500), x, y, left: 74 });
  const [low, high] = [Math.min(...figures(shade)), Math.max(...figures(shade))];
  const dots = designs.map((design) => ({
    x: chart.x(Math.max(design[across.key], x.low)),
    y: chart.y(Math.max(design[up.key], y.low)),
    radius: design.pareto ? 6 : designs.length > 1000 ? 2.5 : 4,
    shape: FLOWS.indexOf(design.dataflow),
    look: { class: design.pareto ? "dot front" : "dot beaten",
      style: `--hue:${rampColour(Math.log(design[shade.key] / low) / Math.log(high / low) || 0)}` },
    details: [designName(design), `design ${design.design}${design.pareto ? ", on the Pareto front" : ""}`,
      `${counted(design.ticks, "tick")}, ${joules(design.energy_pj)}, ${counted(design.pes, "PE")}`,
      `scratchpads: ${scratchpadText(design)}; DRAM: ${bandwidthText(design)}`,
      `utilization ${percent(design.utilization)}, limited by ${design.bottleneck}`],
  }));
  const front = dots.filter((_, index) => designs[index].pareto);
  const { corners, path } = staircase(chart, front);
  chart.add(svg("path", { class: "front-line", d: path }));
  const ring = plotDots(chart, [...dots].reverse());
  labelDots(chart, [...new Set([...corners, ...front])].slice(0, DESIGNS_NAMED), front);
  return {
    element: html("div", {}, chart.element, high > low && rampLegend({ ...shade, low, high })),
    ring: (/** @type {JsonReport} */ design) => ring(dots[designs.indexOf(design)]),
  };
}

/** @param {JsonReport[]} designs The front first. */
function designCards(designs) {
  let { order } = PLOTS[0];
  /** @type {(design: JsonReport) => void} */
  let ring = () => {};
  const plot = responsive((width) => {
    const drawn = drawDesigns(designs, order, width);
    ring = drawn.ring;
    return drawn.element;
  });
  const chooser = dropDown("Show", PLOTS.map(({ name }) => name), 0, (index) => {
    order = PLOTS[index].order;
    plot.redraw();
  });
  const shapes = FLOWS.map((meaning, shape) => ({ shape, meaning, kind: "plain" }))
    .filter(({ meaning }) => designs.some((design) => design.dataflow === meaning));
  const key = shapeLegend([{ shape: 0, kind: "plain front", meaning: "on the Pareto front" },
    { shape: 0, kind: "plain beaten", meaning: "beaten" }, ...shapes]);
  const caption = "No design beats one on the front in time, energy and PEs at once. "
    + "No design lies beyond the line. The axes are logarithmic.";

  const table = sortableTable(designs, [
    figureColumn("Design", (design) => design.design, String),
    figureColumn("Pareto", (design) => design.pareto, (pareto) => (pareto ? "● front" : "")),
    { title: "Array", text: (design) => sizeText({ rows: design.rows, cols: design.cols }) },
    figureColumn("PEs", (design) => design.pes, grouped),
    { title: "Dataflow", text: (design) => design.dataflow },
    { title: "Scratchpads", text: scratchpadText, value: (design) => design.sram_a_kb || Infinity },
    { title: "Bandwidth", text: bandwidthText, value: (design) => design.dram_bandwidth || Infinity },
    figureColumn("Latency", (design) => design.dram_latency, grouped),
    ...COST_COLUMNS,
  ], (element, design) => {
    element.classList.toggle("front", design.pareto);
    element.addEventListener("pointerenter", () => ring(design));
  });
  return [
    card({ id: "scatter", title: "The Pareto front", caption }, html("div", { class: "fields" }, chooser, key), plot),
    card({ id: "designs", title: "Designs", caption: "Click a heading to sort. Point at a row to ring its mark." },
      table),
  ];
}

/**
 * @param {SweepData} data
 * @returns {View}
 */
export function sweepView({ report, count, front, dram }) {
  const { shard, skipped } = report;
  /** @type {JsonReport[]} */
  const all = report.designs;
  const designs = all.map((design) => Object.assign(design, { dram })).sort((left, right) =>
    right.pareto - left.pareto || left.ticks - right.ticks || left.energy_pj - right.energy_pj);
  const fastest = designs[0];
  const leanest = designs.reduce((best, design) => (design.energy_pj < best.energy_pj ? design : best), fastest);
  const which = (/** @type {JsonReport} */ design) => `design ${design.design}: ${designName(design)}`;
  const notes = [
    count === 0 && "There is no design to show.",
    shard.count > 1 && `This is one shard of ${shard.count}. The front is among its designs alone.`,
    skipped > 0 && `Left out, since a scratchpad cannot hold two edge vectors: ${counted(skipped, "design")}.`,
    designs.length < count && `The page holds ${grouped(designs.length)} designs: the front first, then a sample.`,
  ];
  return {
    title: `A sweep of ${counted(count, "design")}`,
    subtitle: [`${report.dtype} operands`, report.overlap && "overlapped",
      report.readout === "shift" && "shift readout", mappingText(report)].filter(Boolean).join(" · "),
    facts: [["Pareto front", counted(front, "design"), "of time, energy and PEs"],
      fastest && ["Fastest", counted(fastest.ticks, "tick"), which(fastest)],
      leanest && ["Leanest", joules(leanest.energy_pj), which(leanest)]],
    parts: [...notes.map((note) => note && notice(note)), ...(count > 0 ? designCards(designs) : [])],
  };
}
