// Calls to the service.

import { h, screen } from "./dom.js";

const LARGEST_FILE = 20e6; // bytes; as base64 it still fits a request

export class Unreachable extends Error {}

export async function send(method, path, { query, body, signal } = {}) {
  const address = `api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const options = {
    method,
    signal,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  };
  const response = await fetch(address, options).catch((error) => {
    throw signal?.aborted ? error : new Error("The workbench is not answering. Is `inkgraph serve` running?");
  });
  if (response.ok) return response;
  const detail = await response.json().then(
    (error) => error.detail,
    () => response.statusText,
  );
  if (response.status !== 503) throw new Error(detail);
  showStoppedDatabase(detail);
  throw new Unreachable(detail);
}

export const get = async (path, options) => (await send("GET", path, options)).json();
export const post = async (path, body, signal) => (await send("POST", path, { body, signal })).json();

/** Hands out abort signals, each of which cancels the one before. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/** A user's file as the service takes it. */
export async function upload(file) {
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is larger than ${LARGEST_FILE / 1e6} MB.`);
  const reader = new FileReader();
  await new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${file.name} cannot be read.`));
    Object.assign(reader, { onload, onerror }).readAsDataURL(file);
  });
  return { name: file.name, data: reader.result.split(",").at(-1) };
}

export const pictureUrl = (picture) => `data:image/png;base64,${picture.data}`;

function showStoppedDatabase(detail) {
  async function reconnect({ target }) {
    Object.assign(target, { disabled: true, textContent: "Starting…" });
    await send("POST", "reconnect").then(
      () => location.reload(),
      (error) => showStoppedDatabase(error.message),
    );
  }
  screen(
    "The database is not answering",
    h("p", "Your drawings, symbols and decisions are kept in Neo4j, which seems to have stopped."),
    h("p.quiet", detail),
    h("button.primary", { onclick: reconnect }, "Start it and reconnect"),
  );
}
