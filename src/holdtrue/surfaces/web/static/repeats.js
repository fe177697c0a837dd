// The second half of a double click or double key may land on the next page, where it would decide something else.
// This runs before the page is drawn, so no gesture gets ahead of it.
{
  const REPEAT_MS = 700; // longer than a double click
  const GLANCE_MS = 300; // nobody has read a page that has been up for less
  const NEAR_PIXELS = 6;

  let sent = JSON.parse(sessionStorage.getItem("gesture")); // what sent the form that led here
  let latest = null;
  let shownAt = Infinity;
  sessionStorage.removeItem("gesture");

  const isLike = (one, other) => (one.key ? one.key === other.key : Math.hypot(one.x - other.x, one.y - other.y) < NEAR_PIXELS);

  const screen = (event, gesture) => {
    latest = { ...gesture, at: Date.now() };
    if (sent && isLike(latest, sent) && latest.at < Math.max(sent.at + REPEAT_MS, shownAt + GLANCE_MS)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else sent = null;
  };

  addEventListener("click", (event) => event.detail && screen(event, { x: event.clientX, y: event.clientY }), true);
  addEventListener("keydown", (event) => screen(event, { key: event.key }), true);
  addEventListener("submit", ({ target }) => target.method === "post" && sessionStorage.setItem("gesture", JSON.stringify(latest)), true);
  addEventListener("DOMContentLoaded", () => (shownAt = Date.now()));
}
