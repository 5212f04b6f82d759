// Calling the server. A token, if one is needed, is kept for this tab only.

import { byId } from "./dom.js";

export async function request(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const token = sessionStorage.getItem("token");
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(isJson && { "Content-Type": "application/json" }),
  };
  const response = await fetch(`api/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body })
    .catch(() => Promise.reject(new Error("The server does not answer. Is kbvqa serve still running?")));
  if (response.status === 401) {
    await askForToken(token);
    return request(method, path, body);
  }
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({ detail: `The server failed with ${response.status}.` }));
    throw Object.assign(new Error(detail), { status: response.status });
  }
  return response;
}

export const get = async (path, query = {}) => (await request("GET", `${path}?${new URLSearchParams(query)}`)).json();
export const post = async (path, body) => (await request("POST", path, body)).json();
export const audit = (name, parameters) => get(`audits/${name}`, parameters);

function askForToken(refused) {
  const dialog = byId("token-dialog");
  const field = dialog.querySelector("input");
  Object.assign(field, { value: "", placeholder: refused ? "That token was refused" : "" });
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(sessionStorage.setItem("token", field.value.trim())), { once: true }));
}
