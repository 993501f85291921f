// Finding entities, a page at a time.

import {get} from './api.js';
import {card, count, entityLink, h, patch, plural, quiet, route} from './dom.js';

const pageSize = 50;

/** A form for a filter, which calls submit with its text. */
export function filterForm(filter, placeholder, submit) {
  const input = h('input', {
    id: 'filter', class: 'grow mono', type: 'search', value: filter, placeholder,
    'aria-label': 'Filter', autocomplete: 'off', spellcheck: 'false',
  });
  const onsubmit = event => {
    event.preventDefault();
    submit(input.value.trim());
  };
  return h('form', {class: 'row grow', onsubmit}, input, h('button', {id: 'find'}, 'Find'));
}

export function entitiesScreen({filter = '', from = '0'}) {
  const first = Number(from);
  const results = h('div', {class: 'stack'});
  const go = text => {
    location.hash = /^\d+v\d+$/.test(text) ? route('entity', {entity: text}) : route('entities', {filter: text});
  };
  const example = (code, meaning) => h('span', {}, h('code', {class: 'chip'}, code), ` ${meaning}`);
  const element = h('div', {class: 'stack'},
    card('',
      filterForm(filter, 'All entities', go),
      h('p', {class: 'error', role: 'alert'}),
      h('p', {class: 'row quiet'},
        example('Position', 'has it'), example('!Velocity', 'lacks it'), example('Position.X >= 10', 'compares'),
        example('Mass == NaN', 'finds NaNs'), example('12v1', 'opens one'), 'Join terms with commas.')),
    results);

  async function refresh() {
    const {items, total} = await get('entities', {filter, from});
    const pageLink = (id, text, start) => h('a', {id, href: route('entities', {filter, from: start})}, text);
    patch(results, card('',
      h('div', {class: 'row apart'},
        h('h2', {}, plural(total, 'entity', 'entities')),
        h('div', {class: 'row'},
          items.length > 0 && quiet(`${count(first + 1)}–${count(first + items.length)}`),
          first > 0 && pageLink('previous', 'Previous', Math.max(0, Math.min(first, total) - pageSize)),
          first + pageSize < total && pageLink('next', 'Next', first + pageSize))),
      items.length > 0 && h('table', {id: 'found'}, h('tbody', {}, items.map(entityRow)))));
  }
  return {element, refresh, clear: () => patch(results)};
}

function entityRow({entity, components: {items, total}}) {
  return h('tr', {},
    h('td', {class: 'tight'}, entityLink(entity)),
    h('td', {}, h('div', {class: 'chips'},
      items.map(({name, text}) => h('span', {class: 'chip'}, name, text && [' ', h('span', {class: 'mono'}, text)])),
      total > items.length && quiet(`and ${total - items.length} more`))));
}
