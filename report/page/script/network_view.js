// The page of `net`.

import { barChart } from "./bars.js";
import { html } from "./dom.js";
import { COST_COLUMNS, costFacts, hardwareText, mappingText, memoryText, sentence } from "./facts.js";
import { bytesText, counted, grouped, joules, percent, prefixed } from "./format.js";
import { PHASES, card, cardRow, legend, notice, phaseLegend } from "./layout.js";
import { bestMappingNote } from "./mapping.js";
import { rooflineCard } from "./roofline.js";
import { figureColumn, sortableTable } from "./table.js";

const MOST_BARS = 120;
const ENERGY_PARTS = [
  { name: "MACs", total: "macs", key: "mac_energy_pj" },
  { name: "registers", total: "registers", key: "register_energy_pj" },
  { name: "SRAM", total: "sram", key: "sram_energy_pj" },
  { name: "DRAM", total: "dram", key: "dram_energy_pj" },
];
/** @type {Record<string, string>} The colour of each cause of ticks, as in the roofline. */
const CAUSE_KINDS = { compute: "compute", memory: "stall" };

/**
 * @param {string} title
 * @returns {Axis}
 */
function shareAxis(title) {
  return { title, low: 0, high: 1, format: percent };
}

/** @param {NetworkData} data */
function totalsCard({ report: { energy_pj: energy, ticks }, causes }) {
  /** @type {(label: string, kind: string, share: number, figure: string) => import("./bars.js").Bar} */
  const bar = (label, kind, share, figure) =>
    ({ label, parts: [[kind, share]], text: percent(share), details: [figure] });
  const time = Object.entries(causes).map(([cause, count]) =>
    bar(cause, CAUSE_KINDS[cause] || "drain", count / ticks.total, counted(Math.round(count), "tick")));
  const parts = ENERGY_PARTS.map(({ name, total }) =>
    bar(name, `energy-${total}`, energy[total] / energy.total || 0, joules(energy[total])));
  return html("div", { class: "column" },
    card({ id: "causes", title: "Where the time goes", caption: "Compute is the MACs with every PE busy." },
      barChart(time, shareAxis("share of all ticks"))),
    card({ id: "energy", title: "Where the energy goes", caption: "An estimate: activity times a table of prices." },
      barChart(parts, shareAxis("share of all energy"))));
}

/** @param {JsonReport[]} all */
function layerCards(all) {
  const slowest = new Set([...all].sort((left, right) => right.ticks - left.ticks).slice(0, MOST_BARS));
  const layers = all.filter((layer) => slowest.has(layer));
  const caption = layers.length < all.length ? `The ${layers.length} slowest, in order.` : undefined;
  const most = (/** @type {string} */ key) => Math.max(...layers.map((layer) => layer[key])) || 1;

  const time = barChart(layers.map((layer) => ({
    label: layer.layer,
    parts: PHASES.map((phase) => [phase, Number(layer[`${phase}_ticks`])]),
    text: prefixed(layer.ticks),
    details: PHASES.map((phase) => `${phase}: ${counted(layer[`${phase}_ticks`], "tick")}`),
  })), { title: "time (ticks)", low: 0, high: most("ticks"), whole: true });
  const utilization = barChart(layers.map((layer) => ({
    label: layer.layer,
    parts: [["compute", layer.utilization]],
    text: percent(layer.utilization),
    details: [`mapping efficiency ${percent(layer.mapping_efficiency)}`, `limited by ${layer.bottleneck}`],
  })), shareAxis("utilization"));
  const energy = barChart(layers.map((layer) => ({
    label: layer.layer,
    parts: ENERGY_PARTS.map(({ total, key }) => [`energy-${total}`, layer[key]]),
    text: joules(layer.energy_pj),
    details: ENERGY_PARTS.map(({ name, key }) => `${name}: ${joules(layer[key])}`),
  })), { title: "energy (estimated)", low: 0, high: most("energy_pj"), format: joules });

  return cardRow(
    card({ id: "layer-time", title: "Time by layer", caption }, phaseLegend(), time),
    card({ id: "layer-utilization", title: "Utilization by layer", caption },
      legend([["compute", "MACs over PE-ticks"]]), utilization),
    card({ id: "layer-energy", title: "Energy by layer", caption },
      legend(ENERGY_PARTS.map(({ name, total }) => [`energy-${total}`, name])), energy));
}

/**
 * @param {NetworkData} data
 * @returns {View}
 */
export function networkView(data) {
  const { report, count, bottleneck } = data;
  const { layers, peak_tops: peak } = report;
  const table = sortableTable(layers, [
    { title: "Layer", text: (layer) => layer.layer },
    ...["m", "k", "n"].map((size) => figureColumn(size, (layer) => layer[size], grouped)),
    figureColumn("Groups", (layer) => layer.groups, grouped),
    { title: "Dataflow", text: (layer) => layer.dataflow },
    figureColumn("MACs", (layer) => layer.macs, grouped),
    ...COST_COLUMNS,
    figureColumn("Least DRAM", (layer) => layer.dram_lower_bound_bytes, bytesText),
    { title: "Mapping", text: (layer) => layer.mapping },
  ]);
  const rate = (2 * report.macs) / report.modelled_seconds;
  return {
    title: `A network of ${counted(count, "layer")}`,
    subtitle: [report.dtype, hardwareText(report), memoryText(report.memory), mappingText(report)].join(" · "),
    facts: [...costFacts(report), peak && ["Speed", prefixed(rate, "OPS"), `peak ${prefixed(peak * 1e12, "OPS")}`]],
    parts: [
      notice(sentence(bottleneck)),
      bestMappingNote(report, report.ticks.total),
      layers.length < count && notice(`The page holds the ${grouped(layers.length)} slowest layers. Totals cover all.`),
      cardRow(rooflineCard(report), totalsCard(data)),
      layerCards(layers),
      card({ id: "layers", title: "Layers", caption: "Click a heading to sort." }, table),
    ],
  };
}
