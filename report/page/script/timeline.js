// Charts over time: the recorded ticks fold by fold, and a whole run at low resolution.

import { Chart } from "./chart.js";
import { responsive, svg, update } from "./dom.js";
import { phaseCounts } from "./facts.js";
import { grouped, prefixed, rounded } from "./format.js";
import { PHASES } from "./layout.js";
import { explain } from "./tooltip.js";

/** @typedef {{from: number, to: number}} Interval Tick t takes the time from t - 1 to t. */

/**
 * @param {Interval} ticks
 * @returns {Axis}
 */
export function timeAxis({ from, to }) {
  const format = from === 0 && to >= 1e5 ? prefixed : grouped;
  return { title: "time (ticks)", low: from, high: Math.max(to, from + 1), whole: true, format };
}

/**
 * @param {Chart} chart
 * @param {Interval} interval
 * @param {number} y
 * @param {number} height
 */
function block(chart, { from, to }, y, height) {
  return `M${chart.x(from)} ${y}H${chart.x(to)}v${height}H${chart.x(from)}z`;
}

/**
 * @param {number} width
 * @param {(Interval & {busy: number})[]} steps
 * @param {Interval} ticks
 * @param {number} pes
 */
function busyChart(width, steps, ticks, pes) {
  const chart = new Chart({ width, height: 190, x: timeAxis(ticks),
    y: { title: "busy PEs", low: 0, high: pes, whole: true } });
  const outline = steps.map(({ to, busy }) => `V${chart.y(busy)}H${chart.x(to)}`).join("");
  chart.add(svg("path", { class: "area", d: `M${chart.left} ${chart.bottom}${outline}V${chart.bottom}` }));
  return chart;
}

/**
 * Each recorded tick that is no stall, and each run of stalls.
 * @param {import("./playback.js").Playback} playback
 */
function recordedSteps({ data, busy }) {
  return data.frameTicks.flatMap((from, frame) => {
    const next = data.frameTicks[frame + 1];
    const stall = { from, to: next === undefined ? data.lastTick : next - 1, phase: "stall", busy: 0 };
    const edge = { from: next - 1, to: next, phase: data.phases[frame + 1], busy: busy[frame] };
    return [stall, edge].filter((step) => step.to > step.from);
  });
}

/**
 * @param {number} width
 * @param {import("./playback.js").Playback} playback
 * @param {Interval} ticks
 */
function foldChart(width, playback, ticks) {
  const { folds, frameTicks, firstScheduleTick } = playback.data;
  const rowHeight = Math.min(20, 200 / folds.length);
  const chart = new Chart({ width, height: folds.length * rowHeight + 74, top: 32, x: timeAxis(ticks),
    y: { title: "fold", low: folds[0].index - 0.5, high: folds[0].index + folds.length - 0.5,
      whole: true, down: true, format: grouped } });
  const steps = recordedSteps(playback);
  const wallTick = (/** @type {number} */ scheduleTick) => {
    const frame = Math.max(scheduleTick - firstScheduleTick, 0);
    return frame < frameTicks.length ? frameTicks[frame] : ticks.to;
  };
  const thickness = Math.max(rowHeight * 0.75, 1.5);
  PHASES.forEach((phase, index) => {
    const counted = steps.filter((step) => step.phase === phase).map((step) => block(chart, step, 8, 14));
    const own = folds.flatMap(({ edges, index: fold }) => {
      const [from, to] = (phase === "stall" ? [edges[0], edges[3]] : edges.slice(index, index + 2)).map(wallTick);
      // The last write-back follows the last fold.
      const end = edges[3] === firstScheduleTick + frameTicks.length - 1 ? ticks.to : to;
      const pieces = phase !== "stall" ? [{ from, to }]
        : steps.filter((step) => step.phase === "stall" && step.from >= from && step.to <= end);
      return pieces.map((piece) => block(chart, piece, chart.y(fold) - thickness / 2, thickness));
    });
    chart.add(svg("path", { class: `phase ${phase}`, d: counted.concat(own).join("") }));
  });
  chart.add(svg("text", { class: "mark end", x: chart.left - 8, y: 19 }, "array"));
  return chart;
}

/**
 * A chart with a line at the player's tick, which the pointer can drag.
 * @param {import("./player.js").Player} player
 * @param {(width: number) => Chart} draw
 */
function scrubbable(player, draw) {
  let moveCursor = () => {};
  player.watch(() => moveCursor());
  return responsive((width) => {
    const chart = draw(width);
    const cursor = chart.add(svg("path", { class: "cursor", d: `M-4 0h8L0 6zM0 4V${chart.bottom}` }));
    moveCursor = () => update(cursor, { transform: `translate(${chart.x(player.tick)} 0)` });
    moveCursor();
    const seek = (/** @type {PointerEvent} */ event) => {
      if (event.buttons === 1) player.seek(chart.valueAt(event));
    };
    chart.element.classList.add("scrubbable");
    chart.element.addEventListener("pointerdown", seek);
    chart.element.addEventListener("pointermove", seek);
    explain(chart.element, (event) => {
      const { playback } = player;
      const tick = Math.min(Math.max(Math.ceil(chart.valueAt(event)), player.first, 1), player.last);
      const phase = playback.phaseAt(tick);
      const macs = phase === "stall" ? 0 : playback.busy[playback.frameAt(tick) - 1] || 0;
      return [`Tick ${grouped(tick)}`, phase, `busy PEs: ${grouped(macs)}`];
    });
    return chart.element;
  });
}

/** @param {import("./player.js").Player} player */
export function recordedTimeline(player) {
  const { playback } = player;
  const ticks = { from: playback.data.frameTicks[0], to: player.last };
  return [
    playback.data.folds.length > 0 && scrubbable(player, (width) => foldChart(width, playback, ticks)),
    scrubbable(player, (width) => busyChart(width, recordedSteps(playback), ticks, playback.pes)),
  ];
}

/**
 * @param {Stretch[]} stretches
 * @param {number} pes
 * @param {RecordingData} [recording] Its ticks are marked.
 */
export function wholeTimeline(stretches, pes, recording) {
  const steps = stretches.map((stretch, index) => {
    const from = index === 0 ? 0 : stretches[index - 1].end;
    return { ...stretch, from, to: stretch.end, busy: stretch.macs / (stretch.end - from) };
  });
  const ticks = { from: 0, to: steps[steps.length - 1].to };
  const shareChart = (/** @type {number} */ width) => {
    const chart = new Chart({ width, height: 160, x: timeAxis(ticks),
      y: { title: "share of ticks (%)", low: 0, high: 100 } });
    PHASES.forEach((phase, index) => {
      const blocks = steps.map((step) => {
        const level = (/** @type {number} */ count) => chart.y(
          (100 * PHASES.slice(0, count).reduce((sum, below) => sum + step[below], 0)) / (step.to - step.from));
        return block(chart, step, level(index + 1), level(index) - level(index + 1));
      });
      chart.add(svg("path", { class: `phase ${phase}`, d: blocks.join("") }));
    });
    return chart;
  };
  return [shareChart, (/** @type {number} */ width) => busyChart(width, steps, ticks, pes)].map((draw) =>
    responsive((width) => {
      const chart = draw(width);
      if (recording) {
        const recorded = { from: recording.firstTick, to: recording.lastTick };
        const outline = block(chart, recorded, chart.top - 4, chart.bottom - chart.top + 4);
        chart.add(svg("path", { class: "recorded", d: outline }));
      }
      explain(chart.element, (event) => {
        const step = steps.find(({ to }) => to >= chart.valueAt(event)) || steps[0];
        return [`Ticks ${grouped(step.from + 1)}–${grouped(step.to)}`, ...phaseCounts(step),
          `busy PEs on average: ${rounded(step.busy)}`];
      });
      return chart.element;
    }));
}
