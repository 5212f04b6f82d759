// Running the named audits, and copying their Cypher.

import { audit, get, request } from "./api.js";
import { attempt, byId, fill, make, onSubmit, tell } from "./dom.js";

const EXPORTS = { csv: ["CSV", "csv"], json: ["JSON", "json"], prov: ["PROV-O", "ttl"] };

const menu = byId("audit-name");
let queries;

export async function start() {
  queries = new Map((await get("audits")).map((query) => [query.name, query]));
  fill(menu, [...queries.keys()].map((name) => new Option(name)));
  menu.onchange = () => select(menu.value, {});
  onSubmit(byId("audit-form"), (parameters) => run(menu.value, parameters));
  byId("copy").onclick = copy;
  select("latest", {});
}

export async function show({ name, ...parameters }) {
  if (!queries.has(name)) return;
  select(name, parameters);
  await run(name, parameters);
}

function select(name, values) {
  const query = queries.get(name);
  menu.value = name;
  byId("audit-description").textContent = query.description;
  byId("cypher").textContent = query.text;
  byId("audit-rows").hidden = true;
  fill(byId("audit-parameters"), query.parameters.map((parameter) =>
    make("label", {}, parameter.name,
      make("input", { name: parameter.name, value: values[parameter.name] ?? parameter.default ?? "", required: true }),
      make("span.muted.small", {}, parameter.description))));
}

async function run(name, parameters) {
  const rows = await audit(name, parameters);
  const buttons = Object.entries(EXPORTS).map(([format, [title, suffix]]) => {
    const save = async () => {
      const reply = await request("GET", `audits/${name}?${new URLSearchParams({ ...parameters, export: format })}`);
      const href = URL.createObjectURL(await reply.blob());
      make("a", { href, download: `${name}.${suffix}` }).click();
      URL.revokeObjectURL(href);
    };
    return make("button", { onclick: ({ target }) => attempt(target, save) }, title);
  });
  fill(byId("audit-rows"),
    make("div.row", {}, make("h2.grow", {}, rows.length === 1 ? "1 row" : `${rows.length} rows`), rows.length && buttons),
    rows.length && tableOf(rows)).hidden = false;
}

function tableOf(rows) {
  const cell = (value) => make(textOf(value).length > 30 ? "td.long" : "td", {}, textOf(value));
  return make("div.scroll", { tabIndex: 0 }, make("table", {},
    make("thead", {}, make("tr", {}, Object.keys(rows[0]).map((column) => make("th", {}, column)))),
    make("tbody", {}, rows.map((row) => make("tr", {}, Object.values(row).map(cell))))));
}

function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  return typeof value === "number" && !Number.isInteger(value) ? value.toFixed(2) : String(value ?? "");
}

/** Browsers keep the clipboard from a page served over plain HTTP, unless it is on this machine. */
function copy() {
  getSelection().selectAllChildren(byId("cypher"));
  attempt(byId("copy"), async () => {
    await navigator.clipboard?.writeText(byId("cypher").textContent);
    tell(navigator.clipboard ? "Copied the Cypher." : "The Cypher is selected: copy it with the keyboard.");
  });
}
