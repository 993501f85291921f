// One entity or resource with all its values, the changes to a watched entity, and editing.

import {act, change, get} from './api.js';
import {status} from './controls.js';
import {card, count, entityLink, h, leftOut, patch, quiet, route, table} from './dom.js';

export function entityScreen({entity = ''}) {
  const body = h('div', {class: 'stack'});
  async function refresh() {
    const {alive, sections, changes} = await get('entity', {entity});
    const tags = sections.items.filter(section => section.rows.length === 0);
    const others = sections.items.filter(section => section.rows.length > 0);
    const onclick = () => act('watch', {entity: changes ? '' : entity});
    patch(body,
      h('div', {class: 'row'},
        h('h1', {}, `Entity ${entity}`),
        h('div', {class: 'chips grow'}, alive ? tags.map(tagChip) : h('span', {class: 'state lost'}, 'not alive')),
        (alive || changes) && h('button', {id: 'watch', onclick}, changes ? 'Stop watching' : 'Watch changes')),
      h('div', {class: 'stack'}, changes && changeLog(changes)),
      h('div', {class: 'flow'}, others.map(({name, kind, rows}) =>
        card([name, kind !== 'component' && quiet(` ${kind}`)], h('div', {class: 'long'}, valueTable(rows, {entity, name, kind}))))),
      leftOut(sections));
  }
  return {element: h('div', {class: 'stack'}, body), refresh};
}

const tagChip = ({name, kind}) =>
  h('a', {class: 'chip tag', href: route('entities', {filter: name})}, name, kind === 'toggled' && quiet(' toggled'));

export function resourceScreen({name = ''}) {
  const body = h('div', {class: 'stack'});
  async function refresh() {
    const {rows} = await get('resource', {name});
    patch(body, h('h1', {}, name, quiet(' resource')), card('', rows.length ? valueTable(rows, {name, kind: 'resource'}) : quiet('It has no fields.')));
  }
  return {element: h('div', {class: 'stack'}, body), refresh};
}

/** A later part of a long slice, or of an entity's links or edges. */
export function moreScreen({entity, name = '', kind, path = '', from}) {
  const body = h('div', {class: 'stack'});
  const owner = entity ? ['entity ', entityLink(entity)] : h('a', {href: route('resource', {name})}, 'the resource');
  async function refresh() {
    const {rows} = await get('more', {entity, name, kind, path, from});
    patch(body, h('h1', {}, name + path), h('p', {}, 'Of ', owner, `, after the first ${count(from ?? 0)}.`),
      card('', valueTable(rows, {entity, name, kind})));
  }
  return {element: h('div', {class: 'stack'}, body), refresh, clear: () => patch(body)};
}

// An owner is what the server needs, beside a path, to find a value: {entity, name, kind}.
function valueTable(rows, owner) {
  return h('table', {class: 'values'}, h('tbody', {}, rows.map(row => {
    // The path of a link or an edge repeats the entity at its other end.
    const [, end, inner] = (owner.kind === 'links' || owner.kind === 'edges') && row.path.match(/^\.(\w+)\[\w+\](.*)$/) || [];
    return h('tr', {class: inner ? 'inner' : undefined},
      h('td', {}, (inner || end || row.path).replace(/^\./, '') || 'value'),
      h('td', {}, valueOf(row, owner), row.note && quiet(` ${row.note}`)),
      h('td', {class: 'number'}, buttonsFor(row, owner)));
  })));
}

function valueOf({kind, path, text, from}, owner) {
  if (kind === 'entity') return entityLink(text);
  if (kind === 'more') return from ? h('a', {class: 'more', href: route('more', {...owner, path, from})}, text) : quiet(text);
  return numberOrText(text);
}

const numberOrText = text => h('span', {class: /^(NaN|[+-]Inf)$/.test(text) ? 'mono odd' : 'mono'}, text);

function buttonsFor(row, owner) {
  const field = owner.name + row.path;
  const plot = async () => {
    await act('curve', {field, on: true});
    location.hash = route('curves');
  };
  return [
    owner.kind === 'resource' && row.kind === 'number' && h('button', {class: 'small', 'aria-label': `Plot ${field}`, onclick: plot}, 'Plot'),
    ' ',
    status.editable && row.editable && h('button', {class: 'small', 'aria-label': `Edit ${field}`, onclick: () => edit(row, owner)}, 'Edit'),
  ];
}

// The editor is a dialog, so that refreshes cannot disturb what is being typed.
function edit({path, text}, owner) {
  const [dialog, input, error] = ['editor', 'edit-value', 'edit-error'].map(id => document.getElementById(id));
  patch(document.getElementById('edited'), h('b', {}, owner.name + path), owner.entity && ` of entity ${owner.entity}`);
  patch(error);
  input.value = text;
  dialog.querySelector('form').onsubmit = event => {
    event.preventDefault();
    change('edit', {...owner, path, value: input.value}).then(() => dialog.close(), refusal => patch(error, refusal.message));
  };
  document.getElementById('edit-cancel').onclick = () => dialog.close();
  dialog.showModal();
  input.select();
}

function changeLog(changes) {
  const side = text => h('td', {}, text ? numberOrText(text) : quiet('absent'));
  const rows = changes.toReversed().map(c => h('tr', {},
    h('td', {class: 'tight'}, count(c.step)), h('td', {}, c.system || quiet('between steps')), h('td', {}, c.field), side(c.old), side(c.new)));
  return card(['Changes', quiet(' latest first')], rows.length
    ? h('div', {id: 'changes', class: 'long changes', tabindex: 0}, table([['Step'], ['System'], ['Field'], ['From'], ['To']], rows))
    : quiet('No system has changed it yet.'));
}
