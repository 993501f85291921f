// Where the time of a step goes, and how the step is planned.

import {act, get, post} from './api.js';
import {status} from './controls.js';
import {card, count, duration, h, leftOut, meterCell, numberCell, patch, quiet} from './dom.js';

export function systemsScreen() {
  const timing = h('input', {id: 'timing', type: 'checkbox', onchange: () => act('timing', {on: timing.checked})});
  const times = h('div', {class: 'scroll', tabindex: 0, role: 'region', 'aria-label': 'Times of the systems'});
  const plan = h('div', {id: 'plan', class: 'stack'});
  const element = h('div', {class: 'stack'},
    card('',
      h('div', {class: 'row apart'},
        h('h2', {}, 'Time of one run', quiet(' summed over the workers')),
        h('label', {}, timing, ' Time every run', quiet(', not one in 32 of a short stage'))),
      times),
    plan, profiler());

  async function refresh() {
    const {stages, remarks, stats} = await get('systems');
    timing.checked = status.timing;
    patch(times, stats.total ? [timeTable(stats.items), leftOut(stats)] : quiet('The scheduler has no systems.'));
    patch(plan, card(['Plan', quiet(' stages run in turn, and the lines of a stage overlap')],
      partsAt(0, stages.items), leftOut(stages), remarks.map(text => h('p', {class: 'waits'}, text))));
  }
  return {element, refresh};
}

function timeTable(stats) {
  const all = stats.reduce((sum, s) => sum + s.Time, 0);
  const heading = (text, kind, colspan) => h('th', {class: kind, colspan, scope: 'col'}, text);
  const part = (kind, text) => heading([h('span', {class: `swatch ${kind}`}), text], 'first', 3);
  const three = [['Last', 'number first'], ['Mean', 'number'], ['Worst', 'number']];
  const cells = ({Last, Mean, Worst}) => [numberCell(duration(Last), 'time first'), numberCell(duration(Mean), 'time'), numberCell(duration(Worst), 'time')];
  return h('table', {id: 'times', class: 'times'},
    h('thead', {},
      h('tr', {}, heading(''), heading('', 'share'), heading('', '', 2), part('job', 'Job'), part('commands', 'Commands and sends')),
      h('tr', {}, [['System'], ['', 'share'], ['Share', 'number'], ['Runs', 'number'], ...three, ...three].map(([text, kind]) => heading(text, kind)))),
    h('tbody', {}, stats.map(s => h('tr', {},
      h('td', {}, s.Name, s.Skipped > 0 && quiet(` ${count(s.Skipped)} skipped`)),
      meterCell(s.Job.Mean * s.Runs / all, s.Commands.Mean * s.Runs / all),
      numberCell(`${Math.round(100 * s.Time / all || 0)}%`), numberCell(count(s.Runs)), cells(s.Job), cells(s.Commands)))));
}

/** Draws the stages and groups at depth, up to the end of the group that they are in. */
function partsAt(depth, stages) {
  const parts = [];
  for (let i = 0; i < stages.length && stages[i].depth >= depth; i++) {
    const {group, title, waits, passes} = stages[i];
    if (stages[i].depth > depth) continue; // its group has drawn it
    if (group) {
      const [{name, notes}] = passes[0].systems;
      parts.push(h('div', {class: 'group'}, h('p', {}, 'Group ', h('b', {}, name), notes && quiet(` ${notes}`)), partsAt(depth + 1, stages.slice(i + 1))));
    } else {
      parts.push(h('div', {class: 'stage'}, h('b', {}, title), passes.map(passLine), waits && h('p', {class: 'waits'}, `Waits: ${waits}`)));
    }
  }
  return parts;
}

function passLine({systems, manner}) {
  const chips = systems.map(({name, notes}) => h('span', {class: 'chip'}, h('b', {}, name), notes && quiet(` ${notes}`)));
  return h('div', {class: 'row pass'}, chips.length > 0 && h('span', {class: chips.length > 1 ? 'chips fused' : 'chips'}, chips), quiet(manner));
}

function profiler() {
  const seconds = h('input', {id: 'seconds', type: 'number', min: 1, max: 60, value: 5, required: true});
  const outcome = h('p', {id: 'profiled', class: 'grow quiet', role: 'status'}, 'It labels each sample with its system.');
  let recording = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (recording) return;
    recording = true;
    patch(outcome, 'Recording…');
    try {
      const href = URL.createObjectURL(await (await post('profile', {seconds: seconds.value})).blob());
      const link = h('a', {href, download: 'cpu.pprof'}, 'cpu.pprof');
      patch(outcome, 'Recorded ', link, '. Open it with ', h('code', {}, 'go tool pprof -http=localhost:0 cpu.pprof'), '.');
      link.click();
    } catch (error) {
      patch(outcome, h('span', {class: 'odd'}, error.message));
    }
    recording = false;
  }
  return card('CPU profile', h('form', {class: 'row', onsubmit}, h('label', {}, seconds, ' seconds'), h('button', {id: 'record'}, 'Record'), outcome));
}
