// The frame of the page: which screen is open, when it is refreshed, and the keys.
//
// A screen is a function of the parameters in the address. It returns {element, refresh},
// and perhaps every, the milliseconds between refreshes. If refresh throws because the
// request was wrong, the message goes to the screen's element of class "error".

import {events, get, takeToken} from './api.js';
import {showTrouble} from './controls.js';
import {curvesScreen} from './curves.js';
import {h, route} from './dom.js';
import {entitiesScreen} from './entities.js';
import {gridScreen} from './grid.js';
import {pictureScreen} from './picture.js';
import {systemsScreen} from './systems.js';
import {entityScreen, moreScreen, resourceScreen} from './values.js';
import {worldScreen} from './world.js';

// Each screen, and the tab that it belongs to.
const screens = new Map([
  ['world', [worldScreen, 'world']],
  ['resource', [resourceScreen, 'world']],
  ['entities', [entitiesScreen, 'entities']],
  ['entity', [entityScreen, 'entities']],
  ['more', [moreScreen, 'entities']],
  ['picture', [pictureScreen, 'picture']],
  ['grid', [gridScreen, 'grid']],
  ['curves', [curvesScreen, 'curves']],
  ['systems', [systemsScreen, 'systems']],
]);

const main = document.getElementById('screen');
const tabs = [...document.querySelectorAll('nav a')];
let screen;
let overdue = false; // something has changed since the last refresh began
let wake = () => {};

function open() {
  takeToken();
  const [, name, query] = location.hash.match(/^#\/(\w+)\??(.*)$/) ?? [];
  const [make, tab] = screens.get(name) ?? screens.get('world');
  const focused = main.contains(document.activeElement) && document.activeElement;
  screen = make(Object.fromEntries(new URLSearchParams(query)));
  screen.error = screen.element.querySelector('.error') ?? h('p', {class: 'error', role: 'alert'});
  if (!screen.error.parentNode) screen.element.prepend(screen.error);
  main.replaceChildren(screen.element);
  screen.focusId = focused && focused.id;
  if (focused) main.focus({preventScroll: true});
  restoreFocus(screen);
  scrollTo(0, 0);
  for (const link of tabs) {
    const current = link.hash.split('?')[0] === `#/${tab}`;
    link.ariaCurrent = current ? 'page' : null;
    if (current && name === tab) link.hash = location.hash; // to come back to the same filter or fields
  }
  refreshSoon();
}

// A screen is made anew when its address changes, as on going to the next page. The focus
// then moves to the like element of the new one, which may appear only with its first refresh.
function restoreFocus({focusId}) {
  if (focusId && document.activeElement === main) document.getElementById(focusId)?.focus({preventScroll: true});
}

function refreshSoon() {
  overdue = true;
  wake();
}

async function refresh(shown) {
  const slow = setTimeout(() => showTrouble('Waiting',
    'Waiting for the program to begin a step. To be inspected while it takes none, it must call inspect.Wait or Scheduler.Share.'), 2500);
  try {
    try {
      // A hidden page only says that it is still there, so that its pause does not lapse.
      await (document.hidden ? get('status') : shown.refresh());
      shown.error.textContent = '';
      restoreFocus(shown);
      shown.focusId = undefined;
    } catch (error) {
      if (error.status !== 400 && error.status !== 414 && error.status !== 500) throw error;
      if (shown.error.textContent !== error.message) shown.error.textContent = error.message;
      shown.clear?.();
      await get('status');
    }
  } catch (error) {
    showTrouble(error.status === 503 ? 'Waiting' : 'Not connected', error.message);
    if (error.status === undefined) console.error(error);
  } finally {
    clearTimeout(slow);
  }
}

// One request follows another, so a slow program is never sent a backlog.
async function keepFresh() {
  for (;;) {
    overdue = false;
    await refresh(screen);
    if (overdue) continue;
    await new Promise(resolve => {
      wake = resolve;
      setTimeout(resolve, document.hidden ? 10_000 : screen.every ?? 500);
    });
  }
}

function find() {
  if (!document.getElementById('filter')) {
    history.pushState(null, '', route('entities'));
    open();
  }
  document.getElementById('filter').focus();
}

const press = id => () => document.getElementById(id).click();
const keys = new Map([
  ['p', press('pause')], ['.', press('forward')], [',', press('back')], ['/', find],
  ...tabs.map((link, i) => [String(i + 1), () => link.click()]),
]);

addEventListener('keydown', event => {
  const typing = event.target.closest('input:not([type=checkbox]), select, dialog');
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !keys.has(event.key)) return;
  event.preventDefault();
  keys.get(event.key)();
});
addEventListener('hashchange', open);
addEventListener('resize', refreshSoon);
document.addEventListener('visibilitychange', refreshSoon);
events.addEventListener('changed', refreshSoon);
open();
keepFresh();
