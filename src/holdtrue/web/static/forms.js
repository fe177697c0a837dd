// Forms that change something: sent once however they are pressed, and never losing what was typed.
const root = document.body.dataset.root;
const REPEAT_MS = 700; // longer than a double click
const DRAFT_MS = 7 * 24 * 3600 * 1000;
const DRAFT = `draft:${document.body.dataset.member}:`;
const NOT_TYPED = ["once", "at", "kind"];

function read(storage, key) {
  try {
    return JSON.parse(storage.getItem(key));
  } catch {
    return null;
  }
}

// The second half of a double click or double key may land on the next page, where it would decide something else.
let gesture = null;
export function isRepeat(now) {
  const sent = read(sessionStorage, "gesture");
  gesture = { ...now, at: Date.now() };
  if (!sent || gesture.at - sent.at > REPEAT_MS) return false;
  return now.key ? now.key === sent.key : Math.hypot(now.x - sent.x, now.y - sent.y) < 6;
}

function ignoreRepeatedClick(event) {
  if (event.detail && isRepeat({ x: event.clientX, y: event.clientY })) {
    event.preventDefault();
    event.stopPropagation();
  }
}

const fieldsOf = (form) => [...form.elements].filter((field) => field.name && field.tagName !== "BUTTON" && field.type !== "radio" && !NOT_TYPED.includes(field.name));

function keepDraft(form) {
  const values = Object.fromEntries(fieldsOf(form).map((field) => [field.name, field.value]));
  localStorage.setItem(DRAFT + form.dataset.draft, JSON.stringify({ at: Date.now(), values }));
}

// A draft brings its own version back with it, so it is refused if the memory has changed meanwhile.
function restoreDraft(form) {
  const draft = read(localStorage, DRAFT + form.dataset.draft);
  const differing = fieldsOf(form).filter((field) => draft && field.name in draft.values && field.value !== draft.values[field.name]);
  if (!differing.some((field) => field.type !== "hidden")) return;
  for (const field of differing) {
    field.value = draft.values[field.name];
    field.closest("details")?.setAttribute("open", "");
  }
  form.querySelector(".restored").hidden = false;
}

function watchDraft(form) {
  if (!("refused" in form.dataset)) restoreDraft(form);
  form.addEventListener("input", () => keepDraft(form));
  for (const control of form.querySelectorAll("[data-discard]")) {
    control.addEventListener("click", () => localStorage.removeItem(DRAFT + form.dataset.draft));
  }
}

function dropOldDrafts() {
  const sent = sessionStorage.getItem("sent");
  if (sent && document.querySelector(".done")) localStorage.removeItem(DRAFT + sent);
  sessionStorage.removeItem("sent");
  for (const key of Object.keys(localStorage).filter((name) => name.startsWith("draft:"))) {
    if (!(Date.now() - read(localStorage, key)?.at < DRAFT_MS)) localStorage.removeItem(key);
  }
}

const isRunning = () => fetch(`${root}/alive`).then((response) => response.ok, () => false);

// Typed text leaves the page only once the viewer is known to be there for it.
let state = "idle";
async function send(event) {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  if (state === "checked") return (state = "sent");
  if (state !== "idle") return event.preventDefault();
  sessionStorage.setItem("gesture", JSON.stringify(gesture));
  if (!form.dataset.draft) return (state = "sent");
  event.preventDefault();
  state = "checking";
  if (await isRunning()) {
    state = "checked";
    sessionStorage.setItem("sent", form.dataset.draft);
    form.requestSubmit(submitter);
  } else {
    state = "idle";
    const notice = document.getElementById("stopped");
    notice.before(notice.content);
  }
}

dropOldDrafts();
document.querySelectorAll("form[data-draft]").forEach(watchDraft);
document.addEventListener("click", ignoreRepeatedClick, true);
document.addEventListener("submit", send);
addEventListener("pageshow", () => (state = "idle"));
