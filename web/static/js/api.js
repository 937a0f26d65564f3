// Requests to the server.

import { state, update } from "./state.js";

// The token leaves the address bar. Once the server has taken it, it stays with this origin for reloads and
// other tabs. Until then it replaces nothing, so an old link cannot lock out a tab that works.
let offered = new URLSearchParams(location.search).get("token");
if (offered) history.replaceState(null, "", location.pathname + location.hash);

const MILLISECONDS_BETWEEN_TRIES = 1000;

/** The server is away, or was started anew with another token. The banner says so while that lasts. */
export class Unreachable extends Error {
  name = "Unreachable";
}

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const get = (path, query = {}, signal = null) =>
  request(`${path}?${new URLSearchParams(query)}`, { signal });

export const post = (path, body) => request(path, { method: "POST", body: JSON.stringify(body) });

/** For requests that are safe to repeat: try until the server is back, or that many times. */
export async function patiently(attempt, tries = Infinity) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Unreachable) || !--tries) throw error;
      await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_TRIES));
    }
  }
}

async function request(path, options) {
  const [isNew, token] = [Boolean(offered), offered ?? localStorage.getItem("token")];
  let response, value;
  try {
    response = await fetch(`/api/${path}`, { ...options, headers: { Authorization: `Bearer ${token}` } });
    value = await response.json();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    update({ unreachable: "away" });
    throw new Unreachable("Handrail cannot be reached.");
  }
  const isLockedOut = response.status === 401;
  if (isNew) {
    offered = null;
    if (isLockedOut) return request(path, options);
    localStorage.setItem("token", token);
  }
  const unreachable = isLockedOut ? "locked out" : null;
  if (state.unreachable !== unreachable) update({ unreachable });
  if (isLockedOut) throw new Unreachable(value.error);
  if (!response.ok) throw new Refusal(value.error, response.status);
  return value;
}
