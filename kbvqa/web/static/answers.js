// Earlier answers, each of which opens to show its facts.

import { audit } from "./api.js";
import { attempt, byId, effectView, factView, fill, link, make, percent } from "./dom.js";

const PAGE = 25;

let shown = PAGE;
let most;

export function start(about) {
  most = about.limits.rows;
  byId("older").onclick = () => {
    shown = Math.min(2 * shown, most);
    attempt(byId("history"), show);
  };
}

export async function show() {
  const answers = await audit("latest", { limit: shown });
  byId("older").hidden = answers.length < shown || shown === most;
  fill(byId("history"), answers.length ? answers.map(answerView) : make("li.empty", {}, "No answer is recorded yet."));
}

function answerView(answer) {
  const id = answer.answer_id;
  const facts = make("ul.list");
  const load = async () => {
    const rows = await audit("answer", { id });
    fill(facts, rows.length ? rows.map(supportView) : make("li.muted", {}, "No fact supported this answer."));
  };
  const details = [percent(answer.confidence), answer.image, answer.model, new Date(answer.created).toLocaleString()];
  return make("li", {}, make("details", { ontoggle: ({ target }) => target.open && attempt(facts, load) },
    make("summary", {}, `${answer.question} `, make("strong", {}, answer.answer),
      make("div.muted.small", {}, details.filter(Boolean).join(" · "))),
    facts,
    make("p.small", {}, make("a", { href: link("audits", { name: "details", id }) }, `Audit ${id}`))));
}

const supportView = (row) =>
  make(row.retracted ? "li.row.off" : "li.row", {},
    factView(row, row.sources.join(", "), row.fact_id, row.retracted && "since retracted"),
    row.effect !== null && effectView(row.effect));
