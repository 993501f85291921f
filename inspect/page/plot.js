// What the pictures share: a canvas with axes, and colours.

import {h} from './dom.js';

export const cssColour = name => getComputedStyle(document.documentElement).getPropertyValue(name);

/** Writes a float briefly. */
export function brief(x) {
  const size = Math.abs(x);
  if (Number.isInteger(x) && size < 1e9 || !Number.isFinite(x)) return String(x);
  return size >= 1e-4 && size < 1e9 ? String(Number(x.toPrecision(6))) : Number(x.toPrecision(4)).toExponential();
}

/** Returns [least, greatest] of the finite values, or [0, 0] if there is none. */
export function rangeOf(values) {
  let low = Infinity, high = -Infinity;
  for (const x of values) {
    if (!Number.isFinite(x)) continue;
    if (x < low) low = x;
    if (x > high) high = x;
  }
  return low <= high ? [low, high] : [0, 0];
}

// Ranges are measured in halves, since the width of one between huge floats would overflow.
const halfWidth = ([low, high]) => high / 2 - low / 2;
const shareOf = (x, range) => (x / 2 - range[0] / 2) / halfWidth(range);
const clamp = x => Math.max(-Number.MAX_VALUE, Math.min(x, Number.MAX_VALUE));

/** Returns range with a margin, which gives a width to that of a single value. */
export function widened(range) {
  const margin = halfWidth(range) * 0.06 || Math.abs(range[0]) / 20 || 1;
  return [clamp(range[0] - margin), clamp(range[1] + margin)];
}

/** Returns the range of the last frame if it still suits the new one, so that axes hold still. */
export function steady(last, range) {
  const suits = last && last[0] <= range[0] && last[1] >= range[1] && halfWidth(range) > 0.7 * halfWidth(last);
  return suits ? last : widened(range);
}

/** Returns about n round numbers within range. */
function ticks(range, n, whole) {
  const rough = halfWidth(range) / n * 2;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(power * ([1, 2, 5].find(m => m * power >= rough) ?? 10), whole ? 1 : 0);
  const first = Math.ceil(range[0] / step);
  const all = Array.from({length: n + 1}, (_, i) => Number(((first + i) * step).toPrecision(14)));
  return [...new Set(all)].filter(x => x >= range[0] && x <= range[1]);
}

/**
 * Clears a canvas and draws axes for the ranges x and y. With square, a unit is as long on
 * both. wholeX and wholeY keep ticks to whole numbers. It returns the context, the box
 * within the axes, and px and py, which give the place of a value.
 */
export function drawAxes(canvas, x, y, {xLabel = '', yLabel = '', square, wholeX, wholeY} = {}) {
  const {clientWidth, clientHeight} = canvas;
  canvas.width = clientWidth * devicePixelRatio;
  canvas.height = clientHeight * devicePixelRatio;
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '12px system-ui, sans-serif';

  const labelWidth = Math.max(16, ...ticks(y, 8, wholeY).map(t => context.measureText(brief(t)).width));
  const box = {left: Math.ceil(labelWidth) + (yLabel ? 30 : 10), top: 8};
  box.width = clientWidth - box.left - 16;
  box.height = clientHeight - box.top - 42;
  const aspect = halfWidth(x) / halfWidth(y);
  if (square && aspect >= 1 / 4 && aspect <= 4) {
    const width = Math.min(box.width, box.height * aspect);
    const height = width / aspect;
    Object.assign(box, {left: box.left + (box.width - width) / 2, top: box.top + (box.height - height) / 2, width, height});
  }
  const px = value => box.left + box.width * shareOf(value, x);
  const py = value => box.top + box.height * (1 - shareOf(value, y));
  const bottom = box.top + box.height;
  const [line, ink] = [cssColour('--sunk'), cssColour('--quiet')];

  const write = (text, left, top, align) => {
    Object.assign(context, {fillStyle: ink, textAlign: align, textBaseline: 'middle'});
    context.fillText(text, left, top);
    context.fillStyle = line;
  };
  for (const t of ticks(x, Math.max(2, Math.floor(box.width / 70)), wholeX)) {
    write(brief(t), px(t), bottom + 13, 'center');
    context.fillRect(Math.round(px(t)), box.top, 1, box.height);
  }
  for (const t of ticks(y, Math.min(8, Math.max(2, Math.floor(box.height / 36))), wholeY)) {
    write(brief(t), box.left - 7, py(t), 'right');
    context.fillRect(box.left, Math.round(py(t)), box.width, 1);
  }
  write(xLabel, box.left + box.width / 2, bottom + 32, 'center');
  context.save();
  context.rotate(-Math.PI / 2);
  write(yLabel, -(box.top + box.height / 2), box.left - labelWidth - 21, 'center');
  context.restore();
  context.strokeStyle = cssColour('--line');
  context.strokeRect(box.left, box.top, box.width, box.height);
  return {context, box, px, py};
}

// The ramp grows steadily lighter, so it reads without colour vision, and both its ends show
// on a light and on a dark ground.
const stops = [[72, 52, 160], [44, 112, 196], [24, 164, 160], [116, 196, 84], [240, 200, 32]];
const rampSize = 64;

/** Colours as [red, green, blue]: the ramp, and last the one for what is not finite. */
export const shades = Array.from({length: rampSize}, (_, i) => {
  const at = i / rampSize * (stops.length - 1);
  const [from, to] = stops.slice(Math.floor(at));
  return from.map((channel, c) => Math.round(channel + (to[c] - channel) * (at % 1)));
}).concat([[255, 40, 130]]);

export const shadeNames = shades.map(shade => `rgb(${shade})`);

/** Returns the index in shades for a value. */
export function shadeOf(value, range) {
  if (!Number.isFinite(value)) return rampSize;
  return Math.min(rampSize - 1, Math.floor((shareOf(value, range) || 0) * rampSize));
}

export const swatch = (colour, text) => h('span', {}, h('span', {class: 'swatch', '--colour': colour}), text);

/** Explains the shades of values, whose range is given. */
export function rampLegend(name, values, range) {
  const gradient = `linear-gradient(to right, ${stops.map(stop => `rgb(${stop})`)})`;
  return [
    h('span', {}, h('b', {}, name), ` ${brief(range[0])}`, h('span', {class: 'ramp', '--colour': gradient}), brief(range[1])),
    values.some(x => !Number.isFinite(x)) && swatch(shadeNames[rampSize], 'NaN or infinite'),
  ];
}
