// Numbers of resources as curves over the steps.

import {act, get, unpackFloats} from './api.js';
import {card, fieldsOf, fillMenu, h, patch, quiet} from './dom.js';
import {cssColour, drawAxes, rangeOf, widened} from './plot.js';

export function curvesScreen() {
  const menu = h('select', {id: 'field'});
  const onsubmit = event => {
    event.preventDefault();
    act('curve', {field: menu.value, on: true});
  };
  const form = h('form', {class: 'row', hidden: true, onsubmit}, h('label', {}, 'Field ', menu), h('button', {id: 'add', class: 'primary'}, 'Add curve'));
  const hint = h('p', {class: 'quiet grow'});
  const plots = h('div', {class: 'columns'});
  let fields;

  async function refresh() {
    if (!fields?.length) fields = fieldsOf((await get('fields')).resources);
    const curves = await get('curves');
    const unused = fields.filter(field => !curves.some(curve => curve.field === field));
    fillMenu(menu, unused.map(field => [field]), unused.includes(menu.value) ? menu.value : unused[0]);
    form.hidden = unused.length === 0;
    patch(hint, fields.length
      ? 'A curve begins when it is added. For a number in a slice, press Plot on the page of its resource.'
      : 'No resource has a number as a field. For one in a slice, press Plot on the page of its resource.');
    patch(plots, curves.map(({field, now, every}) => card('',
      h('div', {class: 'row'},
        h('h2', {class: 'grow'}, field, every > 1 && quiet(` every ${every} steps`)),
        h('b', {class: 'mono'}, now),
        h('button', {class: 'small', 'aria-label': `Remove ${field}`, onclick: () => act('curve', {field, on: false})}, 'Remove')),
      h('canvas', {class: 'curve', role: 'img', 'aria-label': `${field} over the steps`}))));
    plots.querySelectorAll('canvas').forEach((canvas, i) => drawCurve(canvas, unpackFloats(curves[i].x), unpackFloats(curves[i].y)));
  }
  return {element: h('div', {class: 'stack'}, card('', h('div', {class: 'row'}, form, hint)), plots), refresh, every: 250};
}

// A value that is not finite leaves a gap, with a mark at the foot of the plot.
function drawCurve(canvas, x, y) {
  const [first, last] = rangeOf(x);
  const {context, box, px, py} = drawAxes(canvas, [first, Math.max(last, first + 1)], widened(rangeOf(y)), {xLabel: 'step', wholeX: true});
  Object.assign(context, {strokeStyle: cssColour('--accent'), fillStyle: cssColour('--bad'), lineWidth: 2, lineJoin: 'round', lineCap: 'round'});
  context.beginPath();
  y.forEach((value, i) => {
    if (!Number.isFinite(value)) return context.fillRect(px(x[i]) - 1, box.top + box.height - 8, 2, 8);
    if (!Number.isFinite(y[i - 1])) context.moveTo(px(x[i]) - 0.1, py(value));
    context.lineTo(px(x[i]), py(value));
  });
  context.stroke();
}
