// Where everything in the drawing of the array goes. A unit is a tenth of the values' font size.

import { longestText } from "./values.js";

const LETTER = 6.1;
const LEGIBLE_FONT = 12;
const SMALLEST_FONT = 5.5;
const LARGEST_FONT = 19;
/** Characters for an operand and for a sum, tried in turn until floats are legible. */
const ROOMS = [[7, 14], [6, 9], [5, 7], [4, 6]];
/** An array of up to this many PEs scrolls before it hides its values. */
const FEW_PES = 36;

/** @typedef {ReturnType<typeof measureArray>} Geometry */

/**
 * @param {import("./playback.js").Playback} playback
 * @param {number} operandRoom
 * @param {number} sumRoom
 * @param {boolean} narrow
 */
function measureArray(playback, operandRoom, sumRoom, narrow) {
  const { rows, cols, streamLength, folds, queues } = playback.data;
  const [pad, gap, chipHeight] = [2.5, 6, 14];
  const line = chipHeight + 1.5;
  const chipRoom = Math.max(operandRoom, playback.shiftsResults ? sumRoom : 0, 2);
  const chipWidth = chipRoom * LETTER + 6;
  const width = Math.max(2 * chipWidth + 3 * pad, sumRoom * LETTER * 1.1 + 4 * pad);
  const lines = playback.holdsOperand || playback.shiftsResults ? 3 : 2;
  const height = lines * line + 2 * pad - 1.5;
  const pitch = { x: width + gap, y: height + gap };
  const queuePitch = { x: chipWidth + 2, y: line + 0.5 };

  // Each queue is long enough to show a small problem's whole skew, and never crowds the array.
  const stream = streamLength * Math.min(folds.length, 2);
  const lead = playback.holdsOperand ? rows : 0;
  const depth = (/** @type {number[]} */ [wanted, least, room]) =>
    Math.min(wanted, Math.max(least, Math.floor(room)), queues.depth);
  const leastWest = Math.max(Math.floor((narrow ? 85 : 145) / queuePitch.x), chipRoom > 14 ? 1 : 3);
  const westDepth = depth([lead + rows - 1 + stream, leastWest, (0.25 * cols * pitch.x) / queuePitch.x]);
  const northDepth = depth([lead || cols - 1 + stream, narrow ? 4 : 7, (0.2 * rows * pitch.y) / queuePitch.y]);
  const rulers = 16 + Math.max(rows, cols) / 2;
  const origin = { x: westDepth * queuePitch.x + gap + 2, y: northDepth * queuePitch.y + gap + 2 };
  const [west, east] = [pad + chipWidth / 2, width - pad - chipWidth / 2];
  const at = (/** @type {number} */ x, /** @type {number} */ index) =>
    ({ x, y: pad + chipHeight / 2 + index * line });
  const [operandLine, stagedLine] = playback.holdsOperand ? [1, 0] : [0, 2];
  return {
    operandRoom, sumRoom, chipWidth, chipHeight, width, height, gap, pitch, queuePitch, origin,
    westDepth, northDepth,
    total: { x: origin.x + cols * pitch.x + rulers + LETTER * String(playback.data.top + rows).length,
      y: origin.y + rows * pitch.y + rulers },
    /** The centre of each register, from the PE's corner. */
    seats: { streamed: at(west, operandLine), crossing: at(east, operandLine),
      acc: at(width / 2, operandLine + 1), transit: at(west, stagedLine), shadow: at(east, stagedLine) },
  };
}

/**
 * The geometry that shows the most digits in the room given, with its font size.
 * @param {import("./playback.js").Playback} playback
 * @param {{width: number, height: number, exact: boolean}} room `exact` shows every digit legibly,
 *   even if the drawing then has to scroll.
 */
export function fitArray(playback, { width, height, exact }) {
  const operands = longestText(playback.a, playback.b, playback.west, playback.north);
  const sums = longestText(playback.acc);
  const narrow = width < 480;
  // An integer shows every digit or none.
  const rooms = playback.hasFloats && !exact ? ROOMS : [[operands, sums]];
  const options = rooms.map(([operandRoom, sumRoom]) => {
    const geometry = measureArray(playback, Math.min(operands, operandRoom), Math.min(sums, sumRoom), narrow);
    const font = Math.min((10 * width) / geometry.total.x,
      Math.max((10 * height) / geometry.total.y, 8), LARGEST_FONT);
    const rounds = operands > operandRoom || sums > sumRoom;
    return { geometry, font, rounds, showsValues: font >= SMALLEST_FONT };
  });
  if (exact) return { ...options[0], font: Math.max(options[0].font, 12), showsValues: true };
  const best = options.find(({ font }) => font >= LEGIBLE_FONT) || options[options.length - 1];
  if (playback.pes <= FEW_PES) return { ...best, font: Math.max(best.font, 8), showsValues: true };
  if (best.showsValues) return best;
  const geometry = measureArray(playback, 1, 1, narrow);
  const font = 10 * Math.min(width / geometry.total.x, height / geometry.total.y);
  return { geometry, font, rounds: false, showsValues: false };
}
