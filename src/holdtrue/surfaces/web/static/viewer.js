// Keys, local times and search as you type. Every form also works without this script.
import "./forms.js";

const root = document.body.dataset.root;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// The token has become a cookie, and a notice is for one viewing: neither stays in the address bar.
const address = new URL(location);
for (const name of ["token", "done", "step", "redacted"]) address.searchParams.delete(name);
if (!address.pathname.startsWith(root)) address.pathname = root + address.pathname;
// A form's address names what it shows, the version too, so that Back can't pass it off as current.
for (const name of document.querySelector("form[data-addressed]") ? ["version", "file", "other", "other_version"] : []) {
  const value = document.querySelector(`form[data-addressed] [name=${name}]`)?.defaultValue;
  if (value) address.searchParams.set(name, value);
}
history.replaceState(null, "", address);

const TIME_FORMS = {
  day: { dateStyle: "medium" },
  clock: { timeStyle: "short" },
  full: { dateStyle: "medium", timeStyle: "short" },
};

function localizeTimes() {
  for (const time of all("time[data-form]")) {
    const moment = new Date(time.dateTime.includes("T") ? time.dateTime : `${time.dateTime}T00:00`);
    if (!isNaN(moment)) time.textContent = moment.toLocaleString(undefined, TIME_FORMS[time.dataset.form]);
  }
}

function searchAsYouType(form) {
  const results = document.getElementById("results");
  let timer, request;
  async function search() {
    request?.abort();
    request = new AbortController();
    const url = `${form.action}?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`;
    try {
      const response = await fetch(url, { signal: request.signal });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      results.replaceChildren(...(page.querySelector("#results") ?? page.querySelector("main") ?? page.body).childNodes);
      history.replaceState(null, "", url);
      localizeTimes();
    } catch (error) {
      if (error.name !== "AbortError") results.textContent = "The viewer has stopped. Run `holdtrue serve` again.";
    }
    document.getElementById("announcer").textContent = results.querySelector("h2")?.textContent ?? "";
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 90);
  });
}

function step(by) {
  const stops = all("[data-stop]");
  const at = stops.findIndex((stop) => stop.contains(document.activeElement));
  const next = stops[Math.max(0, Math.min(stops.length - 1, at + by))];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

// A key presses the control that names it: in the inbox, only within the item that has the focus.
function press(key) {
  const item = document.activeElement.closest(".item");
  const control = all("[data-key]").find((found) => found.dataset.key === key && [null, item].includes(found.closest(".item")));
  if (!control) return false;
  // Rules and warnings take a second, different key, so that a run of approvals can't sweep one up.
  if ("deliberate" in control.dataset) control.focus();
  else control.click();
  control.closest("details[open]")?.querySelector("textarea").focus();
  return true;
}

function onKey(event) {
  const typing = event.target.closest("input, textarea, select");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return typing?.form?.requestSubmit(typing.form.querySelector("button.primary"));
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return typing?.blur();
  const inList = event.target.matches("[type=search], a[data-stop]");
  const by = (inList && { ArrowDown: 1, ArrowUp: -1 }[event.key]) || (!typing && { j: 1, k: -1 }[event.key]);
  if (by) step(by);
  else if (typing || event.repeat) return;
  else if (event.key === "/") {
    const box = document.querySelector("[type=search]");
    if (box) box.focus();
    else location.assign(`${root}/search`);
  } else if (!press(event.key)) return;
  event.preventDefault();
}

async function loadLate(placeholder) {
  const response = await fetch(placeholder.dataset.load);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok) placeholder.replaceWith(...page.body.children);
}

// Without https a browser has no clipboard to offer, and the text is only selected.
async function copy(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  await navigator.clipboard?.writeText(text.textContent).then(() => (button.textContent = "Copied"), () => {});
}

// A page that holds nothing of the reader's catches up when they come back to it.
function reloadOnReturn() {
  if (!document.hidden && !document.activeElement.value && !document.querySelector(".done, [role=alert]")) location.reload();
}

if (document.querySelector("[data-current]")) document.addEventListener("visibilitychange", reloadOnReturn);
localizeTimes();
all("[data-copy]").forEach((button) => button.addEventListener("click", () => copy(button)));
all("[data-load]").forEach(loadLate);
all("form[data-live]").forEach(searchAsYouType);
document.addEventListener("keydown", onKey);
