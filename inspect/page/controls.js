// The header, which shows the status and steers the steps, and the notices beneath it.

import {act, events} from './api.js';
import {bytes, count, entityLink, h, patch, plural, route} from './dom.js';

const byId = id => document.getElementById(id);

/** The latest status from the program. */
export let status;
let trouble; // why there is no later one
let refusal; // of the last action
let mark; // an earlier step and its time, for the rate

events.addEventListener('status', event => {
  status = event.detail;
  trouble = undefined;
  showHeader();
  showRate();
  showNotices();
});
events.addEventListener('changed', () => { refusal = undefined; });
events.addEventListener('refused', event => {
  refusal = event.detail.message;
  showNotices();
});

byId('pause').onclick = () => status && act('pause', {on: !status.paused});
byId('forward').onclick = () => act('step');
byId('back').onclick = () => act('back');
byId('history').onchange = event => act('history', {on: event.target.checked});
byId('nan').onchange = event => act('nan', {on: event.target.checked});

/** Says that the program does not answer, until it does. */
export function showTrouble(state, message) {
  trouble = message;
  showState(state, state === 'Waiting' ? '' : 'lost');
  showNotices();
}

function showState(text, kind) {
  patch(byId('state'), text);
  byId('state').className = `state ${kind}`;
}

function showHeader() {
  const {paused, idle, back, history, nan, watched} = status;
  showState(paused ? 'Paused' : idle ? 'Idle' : 'Running', paused || idle ? '' : 'running');
  patch(byId('step'), count(status.step));
  patch(byId('count'), count(status.entities));
  patch(byId('pause'), paused ? 'Resume' : 'Pause');
  // It stays focusable, and if pressed says why it cannot go back.
  byId('back').ariaDisabled = String(back === 0);
  byId('back').title = back ? `Undo one step (,) of ${back} kept` : 'No earlier step is kept: turn on Keep history';
  byId('history').checked = history.on;
  patch(byId('kept'), history.bytes > 0 && `${plural(back, 'step')}, ${bytes(history.bytes)} of ${bytes(history.budget)}`);
  byId('nan').checked = nan.on;
  patch(byId('ignored'), nan.ignored && `except ${nan.ignored.join(', ')}`);
  patch(byId('watching'), watched && ['Watching ', entityLink(watched)]);
}

function showRate() {
  const now = {step: BigInt(status.step), time: performance.now()};
  if (status.paused || status.idle || !mark || now.step < mark.step) {
    mark = now;
    patch(byId('rate'), status.behind > 0 && `${plural(status.behind, 'step')} undone`);
  } else if (now.time - mark.time >= 1000) {
    const rate = 1000 * Number(now.step - mark.step) / (now.time - mark.time);
    patch(byId('rate'), `${rate < 10 ? rate.toFixed(1) : count(Math.round(rate))} steps a second`);
    mark = now;
  }
}

const notice = (kind, text, ...buttons) =>
  h('div', {class: `notice row apart ${kind}`}, h('p', {class: 'grow'}, text), h('div', {class: 'row'}, buttons));
const button = (id, text, onclick) => h('button', {id, onclick}, text);

function showNotices() {
  byId('screen').classList.toggle('stale', Boolean(trouble));
  const dismiss = () => {
    refusal = undefined;
    showNotices();
  };
  patch(byId('notices'),
    status?.nan.found && nanNotice(status.nan.found),
    status?.history.problem && notice('', `No history is kept: ${status.history.problem}`),
    refusal && notice('bad', refusal, button('dismiss', 'Dismiss', dismiss)),
    trouble && notice('', trouble));
}

function nanNotice({step, system, entity, resource, field, family, since}) {
  const where = entity
    ? [h('b', {}, field), ' of entity ', entityLink(entity)]
    : h('a', {href: route('resource', {name: resource})}, h('b', {}, field));
  const text = system
    ? ['In step ', count(step), ', system ', h('b', {}, system), ' left a NaN in ', where, '.']
    : ['A NaN was in ', where, ' before step ', count(step), ' began.'];
  return notice('bad', text,
    since > 0 && since <= status.back && button('nan-back', 'Go back to before that step', () => act('back', {steps: since})),
    button('nan-ignore', `Ignore ${family}`, () => act('nan', {on: true, ignore: true})),
    button('nan-dismiss', 'Dismiss', () => act('nan', {on: false})));
}
