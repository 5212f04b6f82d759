// Choosing a photo, asking about it, and switching the answer's facts off and on.

import { post, request } from "./api.js";
import { attempt, bar, byId, effectView, factView, fill, link, make, onSubmit, percent, showBlob, tell } from "./dom.js";
import { retractButton } from "./facts.js";

const SUGGESTIONS = {
  cat: "Which animal here can purr?",
  coffee: "Which drink here keeps you awake?",
  rocket: "Which thing here can travel to space?",
};

const form = byId("ask-form");
let limits;
let chosen; // The promise of {id, file}, so that a question can be sent while its photo is still uploading.
let latest = 0; // A reply that a newer question has overtaken is dropped.

export async function start(about) {
  limits = about.limits;
  byId("limits").textContent = `Photos up to ${limits.upload_bytes / 1e6} MB and ${limits.pixels / 1e6} megapixels, ` +
    `questions up to ${limits.question_characters} characters.`;
  fill(form.model, about.models.map((name) => new Option(name)));
  byId("examples").append(...(await Promise.all(about.examples.map(exampleButton))));

  byId("file").onchange = ({ target }) => {
    chooseFile(target.files[0]);
    target.value = "";
  };
  document.onpaste = (event) => chooseFile(event.clipboardData.files[0]);
  document.ondragover = document.ondragleave = document.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") chooseFile(event.dataTransfer.files[0]);
  };
  onSubmit(form, async ({ question, model, prior, choices }) => {
    const photo = await chosen;
    if (!photo) throw new Error("Choose a photo first.");
    const listed = choices.split(",").map((choice) => choice.trim()).filter(Boolean);
    await answer({ photo, options: { question, model, prior: prior || null, choices: listed }, off: new Map() });
    byId("result").scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
}

async function exampleButton(id) {
  const image = make("img", { alt: id });
  showBlob(image, await (await request("GET", `photos/${id}`)).blob());
  const onclick = () => {
    const typed = form.question.value && !Object.values(SUGGESTIONS).includes(form.question.value);
    if (!typed) form.question.value = SUGGESTIONS[id] ?? "";
    choose(async () => ({ id }));
  };
  return make("button", { type: "button", onclick }, image);
}

function chooseFile(file) {
  if (!file) return;
  location.hash = "ask";
  choose(async () => ({ id: await upload(file), file }));
}

/** Show a photo as the server read it. If it is refused, the one before stays. */
function choose(getPhoto) {
  let photo;
  const before = chosen;
  tell("");
  chosen = attempt(byId("drop"), async () => {
    photo = await before;
    const next = await getPhoto();
    showBlob(byId("preview"), await (await request("GET", `photos/${next.id}`)).blob());
    [photo, byId("preview").hidden, byId("picture").hidden] = [next, false, true];
    latest++;
    fill(byId("result"), make("p.empty", {}, "Now ask a question about it."));
  }).then(() => photo);
}

async function upload(file) {
  if (file.size > limits.upload_bytes) throw new Error(`${file.name} is larger than ${limits.upload_bytes / 1e6} MB.`);
  const body = new FormData();
  body.append("image", file);
  return (await post("photos", body)).id;
}

/** The server remembers only its latest photos, so one that it has dropped is sent again. */
async function send(path, photo, body) {
  const post = () => request("POST", path, { ...body, photo: photo.id });
  return post().catch(async (error) => {
    if (error.status !== 404 || !photo.file) throw error;
    photo.id = await upload(photo.file);
    return post();
  });
}

/** `asking` holds the photo, the options, the facts that are switched `off` and the `first`, recorded, answer. */
async function answer(asking) {
  const turn = ++latest;
  const body = { ...asking.options, without: [...asking.off.keys()] };
  const given = await (await send("ask", asking.photo, { ...body, record: !asking.first })).json();
  if (turn !== latest) return;
  asking.first ??= given;
  showAnswer(asking, given);

  const picture = byId("picture");
  attempt(picture, async () => {
    const reply = await send("explain", asking.photo, body).catch((error) => {
      picture.hidden = true; // It shows the answer before.
      throw error;
    });
    const png = await reply.blob();
    if (turn !== latest) return;
    showBlob(picture.firstElementChild, png);
    Object.assign(picture, { href: picture.firstElementChild.src, hidden: false });
  });
}

function showAnswer(asking, given) {
  const { first, off } = asking;
  const others = given.alternatives.map((other) => `${other.answer} (${percent(other.confidence)})`);
  const facts = [...off.values(), ...given.facts];
  byId("result").classList.toggle("unsure", given.unsure);
  fill(byId("result"),
    make("p.muted", {}, given.question),
    make("p.verdict", {},
      make("strong", { id: "answer" }, given.answer),
      make("span.confidence", {}, `${percent(given.confidence)} confidence`)),
    bar(given.confidence),
    others.length && make("p.muted", {}, `Alternatives: ${others.join(", ")}`),
    given.notes.map((note) => make("p.note", {}, note)),
    off.size && make("p.note", { id: "what-if" },
      `With every fact on, the answer was “${first.answer}” (${percent(first.confidence)}). The store is unchanged.`),
    facts.length && make("h2", {}, "Supporting facts"),
    make("ul.list.support", {}, facts.map((fact) => supportView(asking, fact))),
    !off.size && make("p.muted.small", {}, "Recorded as ",
      make("a", { href: link("audits", { name: "answer", id: first.id }) }, first.id)));
}

function supportView(asking, fact) {
  const isOn = !asking.off.has(fact.id);
  const onchange = () => {
    if (!asking.off.delete(fact.id)) asking.off.set(fact.id, fact);
    attempt(byId("result"), () => answer(asking));
  };
  const askAfresh = () => answer({ ...asking, off: new Map(), first: undefined });
  return make(isOn ? "li" : "li.off", {}, make("div.row", {},
    make("input", { type: "checkbox", role: "switch", ariaLabel: "Use this fact", checked: isOn, onchange }),
    factView(fact, fact.sources.join(", "), `weight ${fact.weight.toFixed(2)}`),
    isOn && effectView(fact.effect),
    retractButton(fact, askAfresh)));
}
