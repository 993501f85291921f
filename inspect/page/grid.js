// A grid or an occupancy as a heat map.

import {get, unpackFloats} from './api.js';
import {card, count, fieldsOf, fillMenu, h, patch, quiet, route} from './dom.js';
import {brief, cssColour, drawAxes, rampLegend, rangeOf, shadeOf, shades} from './plot.js';

export function gridScreen({field, layer = '0'}) {
  const menu = h('select', {id: 'field', onchange: event => { location.hash = route('grid', {field: event.target.value}); }});
  const layerInput = h('input', {id: 'layer', type: 'number', min: 0, value: layer,
    onchange: event => { location.hash = route('grid', {field, layer: event.target.value}); }});
  const layerLabel = h('label', {hidden: layer === '0'}, 'Layer ', layerInput);
  const canvas = h('canvas', {id: 'heat', tabindex: 0, role: 'application', 'aria-label': 'The grid as a heat map. The arrow keys pick a cell.'});
  const legend = h('div', {class: 'row legend'});
  const summary = h('p', {id: 'summary', class: 'quiet'});
  const pointed = h('p', {id: 'pointed', class: 'legend'});
  const picture = card('',
    h('div', {class: 'row'}, h('label', {}, 'Value ', menu), layerLabel, h('div', {class: 'grow'}, legend), summary), canvas, pointed);
  const none = card('No grid', quiet('A space.Grid with numbers in its cells, or a space.Occupancy, is shown here as a heat map.'));
  picture.hidden = none.hidden = true;

  let fields, map, axes;
  let picked; // a column and a row of the map

  async function refresh() {
    if (!fields?.length) fields = fieldsOf((await get('fields')).grids);
    none.hidden = fields.length > 0;
    picture.hidden = !none.hidden;
    if (fields.length === 0) return;
    field ??= fields[0];
    fillMenu(menu, [...new Set([...fields, field])].map(one => [one]), field);
    map = readMap(await get('grid', {field, layer}));
    layerLabel.hidden = map.layers === 1;
    layerInput.max = map.layers - 1;
    patch(legend, rampLegend('', map.values, map.range));
    patch(summary, `${count(map.x)} × ${count(map.y)} cells`, map.stride > 1 && `, showing one in ${map.stride} each way`);
    draw();
  }

  function draw() {
    axes = drawAxes(canvas, [0, map.x], [0, map.y], {xLabel: 'x', yLabel: 'y', square: true, wholeX: true, wholeY: true});
    const {context, box} = axes;
    context.imageSmoothingEnabled = box.width * devicePixelRatio < map.columns;
    context.drawImage(map.image, box.left, box.top, box.width, box.height);
    if (!picked) return patch(pointed, quiet('Point at a cell, or use the arrow keys, to read its value.'));
    const [column, row] = [Math.min(picked[0], map.columns - 1), Math.min(picked[1], map.rows - 1)];
    const [width, height] = [box.width / map.columns, box.height / map.rows];
    Object.assign(context, {strokeStyle: cssColour('--ink'), lineWidth: 2});
    context.strokeRect(box.left + column * width - 1, box.top + box.height - (row + 1) * height - 1, width + 2, height + 2);
    patch(pointed, `Cell ${column * map.stride}, ${row * map.stride} has `, h('b', {}, brief(map.values[row * map.columns + column])));
  }

  function pick(column, row) {
    if (column >= 0 && column < map.columns && row >= 0 && row < map.rows) picked = [column, row];
    draw();
  }
  canvas.onpointermove = ({offsetX, offsetY}) => {
    if (!axes) return;
    const {left, top, width, height} = axes.box;
    pick(Math.floor((offsetX - left) / width * map.columns), Math.floor((top + height - offsetY) / height * map.rows));
  };
  canvas.onkeydown = event => {
    const [dx, dy] = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]}[event.key] ?? [];
    if (dx === undefined || !axes) return;
    event.preventDefault();
    if (picked) pick(picked[0] + dx, picked[1] + dy);
    else pick(0, 0);
  };
  return {element: h('div', {class: 'stack'}, picture, none), refresh, every: 250};
}

/** Adds to the server's heat map an image with a pixel for each value, and y upward. */
function readMap(map) {
  const values = unpackFloats(map.values);
  const range = rangeOf(values);
  const columns = Math.ceil(map.x / map.stride);
  const rows = values.length / columns;
  const pixels = new ImageData(columns, rows);
  values.forEach((value, i) => {
    const at = 4 * ((rows - 1 - Math.floor(i / columns)) * columns + i % columns);
    pixels.data.set(shades[shadeOf(value, range)], at);
    pixels.data[at + 3] = 255;
  });
  const image = new OffscreenCanvas(columns, rows);
  image.getContext('2d').putImageData(pixels, 0, 0);
  return {...map, values, range, columns, rows, image};
}
