// Requests to the server.

import { state, update } from "./state.js";

// The token leaves the address bar, and stays with this origin for reloads and other tabs.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}

export class Offline extends Error {
  message = "Handrail cannot be reached. Is `handrail web` still running?";
}

export const get = (path, query = {}, signal = null) =>
  request(`${path}?${new URLSearchParams(query)}`, { signal });

export const post = (path, body) => request(path, { method: "POST", body: JSON.stringify(body) });

/** For requests that are safe to repeat: try until the connection is back. */
export async function patiently(attempt) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

async function request(path, options) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  let response, value;
  try {
    response = await fetch(`/api/${path}`, { ...options, headers });
    value = await response.json();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    update({ offline: true });
    throw new Offline();
  }
  const lockedOut = response.status === 401 ? value.error : null;
  if (state.offline || state.lockedOut !== lockedOut) update({ offline: false, lockedOut });
  if (!response.ok) throw new Error(value.error);
  return value;
}
