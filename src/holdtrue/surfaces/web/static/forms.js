// Forms that change something: sent once however they are pressed, and never losing what was typed.
const root = document.body.dataset.root;
const DRAFT_MS = 7 * 24 * 3600 * 1000;
const DRAFT = `draft:${document.body.dataset.member}:`;
const NOT_TYPED = /^(once|at|kind|shown:.*)$/;

const read = (key) => JSON.parse(localStorage.getItem(key));

const drafts = () => Object.keys(localStorage).filter((name) => name.startsWith("draft:"));

const fieldsOf = (form) => [...form.elements].filter((field) => field.name && field.tagName !== "BUTTON" && field.type !== "radio" && !NOT_TYPED.test(field.name));

function keepDraft(form) {
  const values = Object.fromEntries(fieldsOf(form).map((field) => [field.name, field.value]));
  localStorage.setItem(DRAFT + form.dataset.draft, JSON.stringify({ at: Date.now(), values }));
}

// A draft brings its own version back with it, so it is refused if the memory has changed meanwhile.
function restoreDraft(form) {
  const draft = read(DRAFT + form.dataset.draft);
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

// Another member's drafts go too: their sign-in ended in this browser without their signing out.
function dropOldDrafts() {
  const sent = sessionStorage.getItem("sent");
  if (sent && document.querySelector(".done")) localStorage.removeItem(DRAFT + sent);
  sessionStorage.removeItem("sent");
  for (const key of drafts()) {
    if (!key.startsWith(DRAFT) || !(Date.now() - read(key)?.at < DRAFT_MS)) localStorage.removeItem(key);
  }
}

const statusOfViewer = () => fetch(`${root}/alive`).then((response) => response.status, () => 0);

// Typed text leaves the page only once the viewer is known to be there for it.
let state = "idle";
async function send(event) {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  if ("dropsDrafts" in form.dataset) drafts().forEach((key) => localStorage.removeItem(key));
  if (state === "checked") return (state = "sent");
  if (state !== "idle") return event.preventDefault();
  if (!form.dataset.draft) return (state = "sent");
  event.preventDefault();
  keepDraft(form); // also what was typed before this script had loaded
  state = "checking";
  const status = await statusOfViewer();
  if (status === 204) {
    state = "checked";
    sessionStorage.setItem("sent", form.dataset.draft);
    form.requestSubmit(submitter);
  } else {
    state = "idle";
    const notice = document.getElementById(status === 401 && document.body.dataset.member ? "signed-out" : "stopped");
    notice.before(notice.content);
  }
}

dropOldDrafts();
document.querySelectorAll("form[data-draft]").forEach(watchDraft);
document.addEventListener("submit", send);
addEventListener("pageshow", () => (state = "idle"));
