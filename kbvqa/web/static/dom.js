// Building the page. Users' text only ever becomes text nodes, never HTML.

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;

/** An element from "tag.class.class", its properties and its children. Children that are false are left out. */
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export function bar(share) {
  const filled = make("div");
  filled.style.width = percent(share);
  return make("div.bar", {}, filled);
}

export const link = (view, parameters) => `#${view}?${new URLSearchParams(parameters)}`;

/** A fact whose ends lead to their neighbourhoods, with a line of details below. */
export function factView({ subject, relation, target }, ...details) {
  const end = (concept) => make("a", { href: link("facts", { concept }) }, concept);
  return make("div.grow", {},
    make("div.fact", {}, end(subject), " ", make("span.relation", {}, relation), " ", end(target)),
    make("div.muted.small", {}, details.filter(Boolean).join(" · ")));
}

export const effectView = (effect) =>
  make("div.effect", { title: "How far the confidence falls without this fact" },
    `effect ${effect.toFixed(2)}`, bar(effect));

export function showBlob(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
}

let fading;

export function tell(text, isError = false) {
  const message = Object.assign(byId("message"), { textContent: text, className: isError ? "error" : "", hidden: !text });
  clearTimeout(fading);
  fading = setTimeout(() => (message.hidden = true), isError ? 12000 : 5000);
}

/** Do some work with an element greyed out, and show what went wrong, if anything. */
export async function attempt(element, work) {
  element.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    tell(error.message, true);
  } finally {
    element.ariaBusy = "false";
  }
}

export function onSubmit(form, work) {
  form.onsubmit = (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    tell("");
    attempt(form, () => work(Object.fromEntries(new FormData(form))));
  };
}
