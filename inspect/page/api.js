// Talking to the program. The reply to each view carries the status, which goes out as an event.

export const events = new EventTarget();

/** An error with the HTTP status, which is 0 if the program did not answer. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Moves a token out of the address, where others could read it, and keeps it for this tab. */
export function takeToken() {
  const given = location.hash.match(/^#token=([\w.~-]+)$/);
  if (!given) return;
  sessionStorage.setItem('token', given[1]);
  history.replaceState(null, '', '#/world');
}

async function send(address, options) {
  const token = sessionStorage.getItem('token');
  const headers = {...options.headers, ...token && {Authorization: `Bearer ${token}`}};
  let response;
  try {
    response = await fetch(`api/${address}`, {...options, headers});
  } catch {
    throw new Refusal(0, 'The program does not answer. It may have ended.');
  }
  if (!response.ok) {
    const reason = await response.json().then(reply => reply.error, () => response.statusText);
    throw new Refusal(response.status, reason);
  }
  return response;
}

const given = params => Object.entries(params).filter(([, value]) => value !== undefined).map(([key, value]) => [key, String(value)]);

/** Returns the data of a view. */
export async function get(view, params = {}) {
  const response = await send(`${view}?${new URLSearchParams(given(params))}`, {});
  const {status, data} = await response.json();
  events.dispatchEvent(new CustomEvent('status', {detail: status}));
  return data;
}

/** Posts, and returns the response as it is. */
export function post(action, params) {
  return send(action, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(Object.fromEntries(given(params)))});
}

let lastChange = Promise.resolve();

/**
 * Does an action, after those asked for earlier, and has the screen refreshed. The status in its
 * reply is not used: it could overtake that of a view, or be overtaken, and the page would flicker back.
 */
export async function change(action, params = {}) {
  const done = lastChange.then(() => post(action, params)).then(response => response.json());
  lastChange = done.catch(() => {});
  await done;
  events.dispatchEvent(new Event('changed'));
}

/** Is change for a button: a refusal is shown at the top of the page. */
export function act(action, params) {
  return change(action, params).catch(error => events.dispatchEvent(new CustomEvent('refused', {detail: error})));
}

/** Returns a view of bytes that were sent as base64. */
export function unpack(base64) {
  const text = atob(base64 ?? '');
  const raw = new Uint8Array(text.length);
  for (let i = 0; i < raw.length; i++) raw[i] = text.charCodeAt(i);
  return new DataView(raw.buffer);
}

/** Returns floats that were sent as their bits. */
export function unpackFloats(base64) {
  const raw = unpack(base64);
  const values = new Float64Array(raw.byteLength / 8);
  for (let i = 0; i < values.length; i++) values[i] = raw.getFloat64(8 * i, true);
  return values;
}
