// Searching, adding and retracting facts, and a concept's neighbourhood.

import { audit, get, post, request } from "./api.js";
import { attempt, byId, factView, fill, make, onSubmit, tell } from "./dom.js";
import { drawGraph } from "./graph.js";

const MOST_NEIGHBOURS = 40;

const conceptField = byId("concept-form").concept;
const inWords = (fact) => `${fact.subject} ${fact.relation} ${fact.target}`;

export function start(about) {
  fill(byId("relations"), about.relations.map((relation) => new Option(relation)));
  onSubmit(byId("search-form"), async ({ text }) => showFacts(await get("facts", { text })));
  onSubmit(byId("concept-form"), show);
  onSubmit(byId("add-form"), async (fields) => {
    const fact = await post("facts", fields);
    byId("add-form").reset();
    showFacts([fact]);
    tell(`Added: ${inWords(fact)}`);
    await show({ concept: fact.subject });
  });
}

export async function show({ concept }) {
  conceptField.value = concept ?? conceptField.value;
  const facts = await audit("neighbourhood", { concept: conceptField.value, limit: MOST_NEIGHBOURS + 1 });
  fill(byId("graph"),
    facts.length
      ? drawGraph(conceptField.value, facts.slice(0, MOST_NEIGHBOURS), byId("graph").clientWidth)
      : make("p.empty", {}, `No fact names “${conceptField.value}”.`),
    facts.length > MOST_NEIGHBOURS && make("p.muted.small", {}, `These are its ${MOST_NEIGHBOURS} heaviest facts.`));
  if (concept) byId("concept-form").scrollIntoView({ block: "nearest" });
}

function showFacts(facts) {
  const items = facts.map((fact) => {
    const afterwards = () => {
      item.remove();
      return show({});
    };
    const item = make("li.row", {}, factView(fact, fact.sources.join(", "), fact.id), retractButton(fact, afterwards));
    return item;
  });
  fill(byId("found"), items.length ? items : make("li.empty", {}, "No fact matches."));
}

export function retractButton(fact, afterwards) {
  const retract = async () => {
    if (!confirm(`Retract “${inWords(fact)}”? It will support no new answer until it is added again.`)) return;
    await request("DELETE", `facts/${fact.id}`);
    tell(`Retracted: ${inWords(fact)}`);
    await afterwards();
  };
  return make("button.quiet", { onclick: ({ target }) => attempt(target, retract) }, "Retract");
}
