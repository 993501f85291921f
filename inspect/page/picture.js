// Entities as points, by two fields, coloured by a third or by their tables.

import {get, unpack, unpackFloats} from './api.js';
import {card, count, entityLink, fieldsOf, fillMenu, h, patch, plural, quiet, route} from './dom.js';
import {filterForm} from './entities.js';
import {brief, cssColour, drawAxes, rampLegend, rangeOf, shadeNames, shadeOf, steady, swatch} from './plot.js';

// One for each of the server's groups, and the last for all other tables.
const groupColours = ['#4a89e8', '#ee8a2b', '#2fae78', '#d8506f', '#9a6fe0', '#1fb3c7', '#c2a51c', '#a8744f', '#8b94a3'];
const reach = 14; // pixels within which the pointer picks a point

/** Picks two fields that look like a position, or else the first two. */
function likelyAxes(components) {
  const pairs = components.filter(c => c.paths.length >= 2);
  const best = pairs.find(c => /^(pos|loc|place|transform)/i.test(c.name)) ?? pairs[0];
  const fields = fieldsOf(best ? [best] : components);
  return [fields[0], fields[1] ?? fields[0]];
}

export function pictureScreen(params) {
  const choice = {filter: '', colour: '', ...params};
  const go = changes => { location.hash = route('picture', {...choice, ...changes}); };
  const menus = Object.fromEntries(['x', 'y', 'colour'].map(key =>
    [key, h('select', {id: key, onchange: event => go({[key]: event.target.value})})]));
  const canvas = h('canvas', {id: 'points', tabindex: 0, role: 'application', 'aria-label': 'Entities as points. The arrow keys pick one, and Enter opens it.'});
  const legend = h('div', {class: 'row legend'});
  const summary = h('p', {id: 'summary', class: 'quiet'});
  const pointed = h('p', {id: 'pointed', class: 'legend'});
  const picture = card('', h('div', {class: 'row apart'}, legend, summary), canvas, pointed);
  const element = h('div', {class: 'stack'},
    card('',
      h('div', {class: 'row'},
        h('label', {}, 'Across ', menus.x), h('label', {}, 'Up ', menus.y), h('label', {}, 'Colour ', menus.colour),
        filterForm(choice.filter, 'Filter, as for entities', filter => go({filter}))),
      h('p', {class: 'error', role: 'alert'})),
    picture);

  let components, cloud, axes;
  let picked; // a handle, which unlike an index outlasts a refresh

  async function refresh() {
    if (!components?.length) ({components} = await get('fields'));
    const fields = fieldsOf(components);
    if (fields.length === 0) return patch(summary, 'No component has a number to plot.');
    const [x, y] = likelyAxes(components);
    choice.x ??= x;
    choice.y ??= y;
    for (const [key, menu] of Object.entries(menus)) {
      const listed = [...new Set([...fields, choice[key]])].filter(field => field).map(field => [field]);
      fillMenu(menu, key === 'colour' ? [['', 'by table'], ...listed] : listed, choice[key]);
    }
    cloud = readCloud(await get('points', choice), cloud);
    picture.hidden = false;
    patch(legend, choice.colour ? rampLegend(choice.colour, cloud.colour, cloud.colourRange) : groupLegend(cloud));
    patch(summary, summarise(cloud));
    draw();
  }

  function draw() {
    const square = components.some(c => [choice.x, choice.y].every(field => c.paths.some(path => c.name + path === field)));
    axes = drawAxes(canvas, cloud.xRange, cloud.yRange, {xLabel: choice.x, yLabel: choice.y, square});
    const {context, box, px, py} = axes;
    const size = Math.max(2, Math.min(8, 0.55 * Math.sqrt(box.width * box.height / cloud.drawn.length)));
    for (const i of cloud.drawn) {
      context.fillStyle = choice.colour ? shadeNames[shadeOf(cloud.colour[i], cloud.colourRange)] : cloud.palette[cloud.colour[i]];
      context.fillRect(px(cloud.x[i]) - size / 2, py(cloud.y[i]) - size / 2, size, size);
    }
    const i = pickedIndex();
    canvas.classList.toggle('pointing', i !== undefined);
    if (i === undefined) return patch(pointed, quiet('Click a point to open its entity, or pick one with the arrow keys and press Enter.'));
    Object.assign(context, {strokeStyle: cssColour('--ink'), lineWidth: 2});
    context.beginPath();
    context.arc(px(cloud.x[i]), py(cloud.y[i]), size + 4, 0, 2 * Math.PI);
    context.stroke();
    patch(pointed, entityLink(picked), ` at ${brief(cloud.x[i])}, ${brief(cloud.y[i])}`, choice.colour && `, with ${choice.colour} ${brief(cloud.colour[i])}`);
  }

  const pickedIndex = () => picked && cloud.drawn.find(i => cloud.handle(i) === picked);

  /** Returns the handle of the point with the least cost, given its offset from a place, if any is below limit. */
  function cheapest(left, top, limit, cost) {
    let best;
    for (const i of cloud.drawn) {
      const c = cost(axes.px(cloud.x[i]) - left, axes.py(cloud.y[i]) - top);
      if (c < limit) [best, limit] = [i, c];
    }
    return best === undefined ? undefined : cloud.handle(best);
  }

  const openPicked = () => { if (picked) location.hash = route('entity', {entity: picked}); };
  canvas.onpointermove = event => {
    if (!axes) return;
    picked = cheapest(event.offsetX, event.offsetY, reach, Math.hypot);
    draw();
  };
  canvas.onclick = event => {
    canvas.onpointermove(event);
    openPicked();
  };
  canvas.onkeydown = event => {
    if (event.key === 'Enter') openPicked();
    const [dx, dy] = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key] ?? [];
    if (dx === undefined || !axes) return;
    event.preventDefault();
    const {box, px, py} = axes;
    const i = pickedIndex();
    // The next point is the nearest ahead, where a way to the side counts double.
    const ahead = (x, y) => x * dx + y * dy > 0 ? x * dx + y * dy + 2 * Math.abs(x * dy + y * dx) : Infinity;
    picked = i === undefined
      ? cheapest(box.left + box.width / 2, box.top + box.height / 2, Infinity, Math.hypot)
      : cheapest(px(cloud.x[i]), py(cloud.y[i]), Infinity, ahead) ?? picked;
    draw();
  };
  return {element, refresh, every: 150, clear: () => { picture.hidden = true; }};
}

function readCloud({total, groups, handles, ...packed}, last) {
  const [x, y, colour] = [packed.x, packed.y, packed.colour].map(unpackFloats);
  const raw = unpack(handles);
  return {
    total, x, y, colour, groups: groups ?? [], ...paletteFor(groups ?? [], last?.colourOf),
    drawn: [...x.keys()].filter(i => Number.isFinite(x[i]) && Number.isFinite(y[i])),
    xRange: steady(last?.xRange, rangeOf(x)), yRange: steady(last?.yRange, rangeOf(y)), colourRange: rangeOf(colour),
    handle: i => `${raw.getUint32(8 * i, true)}v${raw.getUint32(8 * i + 4, true)}`,
  };
}

/** Gives each table a colour, which it keeps while others come and go. */
function paletteFor(groups, before = new Map()) {
  const keys = groups.map(names => JSON.stringify(names));
  const colourOf = new Map([...before].filter(([key]) => keys.includes(key)));
  for (const key of keys) {
    if (!colourOf.has(key)) colourOf.set(key, groupColours.find(colour => ![...colourOf.values()].includes(colour)));
  }
  return {colourOf, palette: [...keys.map(key => colourOf.get(key)), groupColours.at(-1)]};
}

function summarise({total, x, drawn}) {
  const all = plural(total, 'entity', 'entities');
  const lost = x.length - drawn.length;
  return [
    x.length < total ? `A sample of ${count(x.length)} from ${all}` : all,
    lost > 0 && h('span', {class: 'odd'}, `, ${count(lost)} not drawn: NaN or infinite`),
  ];
}

/** Names each table by the components that tell it from the others. */
function groupLegend({groups, palette, colourRange}) {
  const own = names => groups.length === 1 ? names : names.filter(name => !groups.every(other => other.includes(name)));
  return [
    groups.map((names, i) => swatch(palette[i], own(names).join(', ') || 'the common components only')),
    groups.length > 0 && colourRange[1] >= groups.length && swatch(palette.at(-1), 'other tables'),
  ];
}
