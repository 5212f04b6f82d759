// Starting the page, and showing the view that the address names, as in #facts?concept=cat.

import * as answers from "./answers.js";
import { get } from "./api.js";
import * as ask from "./ask.js";
import * as audits from "./audits.js";
import { attempt, byId } from "./dom.js";
import * as facts from "./facts.js";

const views = { ask, facts, answers, audits };

function show() {
  const [named, query] = location.hash.slice(1).split("?");
  const current = Object.hasOwn(views, named) ? named : "ask";
  for (const name of Object.keys(views)) {
    byId(`${name}-view`).hidden = name !== current;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === current;
  }
  attempt(byId(`${current}-view`), () => views[current].show?.(Object.fromEntries(new URLSearchParams(query))));
}

attempt(document.body, async () => {
  const about = await get("about");
  await Promise.all(Object.values(views).map((view) => view.start(about)));
  window.onhashchange = show;
  show();
});
