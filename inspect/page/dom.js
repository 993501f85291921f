// Building and updating the page. Every string becomes a text node, never markup.

/**
 * Makes an element. In attributes, onclick and the like are handlers, names that begin
 * with "--" are CSS variables, and false or undefined leaves one out.
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) continue;
    if (name.startsWith('on')) element[name] = value;
    else if (name.startsWith('--')) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...nodes(children));
  return element;
}

function nodes(children) {
  return children.flat(Infinity)
    .filter(child => child || child === 0)
    .map(child => child instanceof Node ? child : document.createTextNode(child));
}

/**
 * Makes the contents of parent look like children. It keeps the nodes that are there where
 * it can, so that focus, selection and scrolling outlast each refresh.
 */
export function patch(parent, ...children) {
  const wanted = nodes(children);
  const present = [...parent.childNodes];
  wanted.forEach((node, i) => {
    const old = present[i];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (node instanceof Element) patchElement(old, node);
    else if (old.data !== node.data) old.data = node.data;
  });
  present.slice(wanted.length).forEach(node => node.remove());
}

function patchElement(old, wanted) {
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const {name, value} of wanted.attributes) {
    if (name !== 'style' && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  // The content security policy forbids setting the style attribute as a whole.
  for (const name of wanted.style) old.style.setProperty(name, wanted.style.getPropertyValue(name));
  old.onclick = wanted.onclick;
  patch(old, [...wanted.childNodes]);
}

/** Returns the address of a screen. */
export function route(screen, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return `#/${screen}${query && '?'}${query}`;
}

export const entityLink = entity => h('a', {class: 'mono', href: route('entity', {entity})}, entity);
export const quiet = (...text) => h('span', {class: 'quiet'}, text);
export const card = (title, ...body) => h('section', {class: 'card'}, title && h('h2', {}, title), body);
export const numberCell = (text, extra = '') => h('td', {class: `number ${extra}`}, text);

/** A bar of one or two parts, each a share from 0 to 1. */
export const meterCell = (...shares) =>
  h('td', {class: 'share'}, h('div', {class: 'meter'}, shares.map(share => h('span', {'--share': share || 0}))));

/** A table whose headings are [text, class]. */
export const table = (headings, rows) => h('table', {},
  h('thead', {}, h('tr', {}, headings.map(([text, kind]) => h('th', {class: kind, scope: 'col'}, text)))),
  h('tbody', {}, rows));

/** Says how much of a list from the server is missing, if any. */
export const leftOut = ({items, total}) =>
  total > items.length && h('p', {class: 'quiet'}, `and ${count(total - items.length)} more`);

/** Fills a menu with [value, text] pairs, and selects value. It leaves one that is open alone. */
export function fillMenu(menu, choices, value) {
  const key = JSON.stringify([choices, value]);
  if (menu.filledWith === key) return;
  menu.filledWith = key;
  menu.replaceChildren(...choices.map(([choice, text]) => h('option', {value: choice}, text ?? choice)));
  menu.value = value;
}

/** Lists "Position.X" and so on, for the server's drawables. */
export const fieldsOf = drawables => drawables.flatMap(({name, paths}) => paths.map(path => name + path));

/** Writes a whole number, or its text, with separators. */
export const count = n => BigInt(n).toLocaleString('en');

export const plural = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

function scaled(n, base, units) {
  let unit = 0;
  for (; n >= base && unit < units.length - 1; unit++) n /= base;
  return `${n.toFixed(unit === 0 || n >= 100 ? 0 : n >= 10 ? 1 : 2)} ${units[unit]}`;
}

export const bytes = n => scaled(n, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
export const duration = nanoseconds => nanoseconds ? scaled(nanoseconds, 1000, ['ns', 'µs', 'ms', 's']) : '–';
