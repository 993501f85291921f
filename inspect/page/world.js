// The census: tables, components, edges and resources.

import {get} from './api.js';
import {status} from './controls.js';
import {bytes, card, count, h, leftOut, meterCell, numberCell, patch, quiet, route, table} from './dom.js';

export function worldScreen() {
  const body = h('div', {class: 'stack'});
  async function refresh() {
    const {memory, tables, components, edges, resources} = await get('world');
    patch(body,
      h('div', {class: 'figures'},
        figure(count(status.entities), 'entities'),
        figure(count(tables.total), 'tables in use'),
        figure(bytes(memory.Used), 'hold values'),
        figure(bytes(memory.Reserved), 'are reserved')),
      card(['Tables', components.items.some(c => c.toggled) && quiet(' a toggled component belongs to none')], tables.total ? [tableList(tables.items), leftOut(tables)] : quiet('The world has no entities.')),
      h('div', {class: 'columns'},
        components.total > 0 && card('Components', sizeList(components.items, 'Entities', name => findLink(name, name)), leftOut(components)),
        h('div', {class: 'stack'},
          card('Resources', resources.total ? [resourceList(resources.items), leftOut(resources)] : quiet('The world has none.')),
          edges.total > 0 && card('Edges', sizeList(edges.items, 'Edges', name => name), leftOut(edges)))));
  }
  return {element: h('div', {class: 'stack'}, body), refresh};
}

const figure = (value, label) => h('div', {class: 'card'}, h('b', {}, value), quiet(label));
const findLink = (filter, content, kind) => h('a', {class: kind, href: route('entities', {filter})}, content);

function tableList(tables) {
  return table([['Components'], ['', 'share'], ['Entities', 'number'], ['Memory', 'number']], tables.map(t => {
    const chips = t.components.length ? t.components.map(name => h('span', {class: 'chip'}, name)) : 'no components';
    return h('tr', {},
      h('td', {}, findLink([...t.components, 'only'].join(', '), chips, 'chips')),
      meterCell(t.rows / tables[0].rows), numberCell(count(t.rows)), numberCell(bytes(t.bytes)));
  }));
}

function sizeList(lines, counted, show) {
  return table([['Name'], [counted, 'number'], ['Each', 'number'], ['Memory', 'number']], lines.map(line =>
    h('tr', {}, h('td', {}, show(line.name), line.toggled && quiet(' toggled')), numberCell(count(line.rows)), numberCell(bytes(line.size)), numberCell(bytes(line.bytes)))));
}

function resourceList(resources) {
  return h('table', {class: 'values'}, h('tbody', {}, resources.map(({name, text}) =>
    h('tr', {}, h('td', {}, h('a', {href: route('resource', {name})}, name)), h('td', {class: 'mono quiet'}, text)))));
}
