// What a report says, in words and tiles.

import { grouped, joules, percent, prefixed } from "./format.js";
import { PHASES } from "./layout.js";

/** @type {Record<string, string>} */
export const DATAFLOWS = { os: "output-stationary", ws: "weight-stationary", is: "input-stationary" };

/** @param {{rows: Count, cols: Count}} size */
export function sizeText({ rows, cols }) {
  return `${rows}×${cols}`;
}

/** @param {JsonReport} report */
export function productText({ m, k, n }) {
  return `A (${m}×${k}) times B (${k}×${n})`;
}

/** @param {JsonReport} report */
export function semiringText({ semiring, dtype }) {
  return `${semiring} on ${dtype}`;
}

/** @param {JsonReport} report */
export function hardwareText({ array, dataflow, overlap, readout }) {
  return [`${sizeText(array)} array`, DATAFLOWS[dataflow] || `${dataflow} dataflow for each layer`,
    overlap && "overlapped", readout === "shift" && "shift readout"].filter(Boolean).join(", ");
}

/** @param {Record<Phase, Count>} ticks */
export function phaseCounts(ticks) {
  return PHASES.filter((phase) => Number(ticks[phase]) > 0)
    .map((phase) => `${grouped(ticks[phase])} ${phase}`);
}

/** @param {Record<string, Count>} dram */
export function dramBytes(dram) {
  return ["a_read", "b_read", "c_read", "c_write"]
    .reduce((sum, stream) => sum + Number(dram[`${stream}_bytes`]), 0);
}

/**
 * The tiles for whatever of ticks, work, traffic and energy a report has.
 * @param {JsonReport} report
 */
export function costFacts({ ticks, macs, utilization, dram, energy_pj: energy }) {
  return [
    ticks && ["Ticks", grouped(ticks.total), phaseCounts(ticks).join(", ")],
    ticks && ["Utilization", percent(utilization), `${grouped(macs)} MACs`],
    dram && ["DRAM traffic", prefixed(dramBytes(dram), "B"), "read and written"],
    energy && ["Energy", joules(energy.total), "an estimate"],
  ];
}

/** @param {JsonReport} report */
export function engineFact({ engine, seconds, checks }) {
  const verdicts = Object.entries(checks)
    .map(([name, agrees]) => `${name} ${agrees ? "agrees" : "DISAGREES"}`);
  return ["Engine", engine, [prefixed(seconds, "s"), ...verdicts].join(", ")];
}
