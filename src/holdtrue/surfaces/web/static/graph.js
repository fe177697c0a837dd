// The graph, laid out by d3-force and drawn as SVG. Every node is an ordinary link.
const holder = document.querySelector(".graph");
const { nodes, edges, centre } = JSON.parse(holder.dataset.graph);
const filters = document.getElementById("filters");
const svg = d3.select(holder).select("svg");
const canvas = svg.append("g");

const LABEL_CHARACTERS = 30;
const CLICK_PIXELS = 4;
const MAGNIFY_MOST = 1.6; // from far out, nodes are drawn larger, so that they can still be clicked
const LAYOUT_STEPS = 300;
const IN_TEXT = "links-to"; // most edges have this label, so it shows only up close
const label = (node) => (node.title.length > LABEL_CHARACTERS ? `${node.title.slice(0, LABEL_CHARACTERS - 1)}…` : node.title);
let magnification = 1;
const radius = (node) => Math.min(5 + 1.8 * Math.sqrt(node.near.size - 1), 16) * magnification;

const springs = d3.forceLink(edges).id((node) => node.id).distance(80);
const simulation = d3.forceSimulation(nodes).force("link", springs).stop();
for (const node of nodes) node.near = new Set([node]);
for (const { source, target } of edges) {
  source.near.add(target);
  target.near.add(source);
}
// Nodes with no link are drawn in close, or they would shrink all the rest.
const isAlone = (node) => node.near.size === 1;
const pull = (node) => (isAlone(node) ? 0.11 : node.near.size === 2 ? 0.08 : 0.06);
const shape = Math.sqrt(holder.clientWidth / holder.clientHeight);
simulation
  .force("charge", d3.forceManyBody().strength((node) => (isAlone(node) ? -120 : -420)))
  .force("collide", d3.forceCollide(26))
  .force("x", d3.forceX().strength((node) => pull(node) / shape))
  .force("y", d3.forceY().strength((node) => pull(node) * shape))
  .tick(LAYOUT_STEPS);

const edge = canvas.selectAll(".edge").data(edges).join("g").attr("class", "edge");
const line = edge.append("line").attr("marker-end", (link) => (link.rel === "relates-to" ? null : "url(#arrow)"));
const edgeLabel = edge.append("text").attr("dy", "0.3em").text((link) => link.rel);

const node = canvas.selectAll(".node").data(nodes).join("a")
  .attr("class", (found) => (found.id === centre ? "node centre" : "node"))
  .attr("href", (found) => found.href)
  .attr("data-type", (found) => found.type)
  .attr("aria-label", (found) => found.title);
node.append("title").text((found) => `${found.title} (${found.type})`);
const dot = node.append("circle");
const caption = node.append("text").attr("dy", "1.15em").text(label);
// A label that lies over other nodes is drawn again on top of them all, where it takes no clicks.
const overlay = canvas.append("g").attr("aria-hidden", true).selectAll("text").data(nodes).join("text")
  .attr("class", (found) => (found.id === centre ? "over centre" : "over")).attr("dy", "1.15em").text(label);

function draw() {
  dot.attr("r", radius);
  caption.attr("y", radius);
  overlay.attr("x", ({ x }) => x).attr("y", (found) => found.y + radius(found));
  node.attr("transform", ({ x, y }) => `translate(${x},${y})`);
  line.each(function ({ source, target }) {
    const reach = 1 - (radius(target) + 2) / (Math.hypot(target.x - source.x, target.y - source.y) || 1);
    d3.select(this).attr("x1", source.x).attr("y1", source.y)
      .attr("x2", source.x + (target.x - source.x) * reach).attr("y2", source.y + (target.y - source.y) * reach);
  });
  edgeLabel.attr("x", ({ source, target }) => (source.x + target.x) / 2).attr("y", ({ source, target }) => (source.y + target.y) / 2);
}

// Show as many labels as fit without overlapping: the best connected nodes' first, the edges' last.
// Around a chosen node, only it and its neighbours compete for the room.
function declutter(chosen) {
  const { k } = d3.zoomTransform(svg.node());
  const taken = [];
  const fits = (x, y, width) => {
    const free = !taken.some((box) => Math.abs(box.y - y) < 15 && Math.abs(box.x - x) < (box.width + width) / 2);
    return free && taken.push({ x, y, width });
  };
  const shown = nodes.filter((found) => found.shown);
  const rank = (found) => (found === chosen ? 3e6 : 0) + (found.lit ? 2e6 : 0) + (found.id === centre ? 1e6 : 0) + found.near.size;
  const covered = (owner, x, y, width) => shown.filter((other) => {
    const reach = radius(other) * k;
    return other !== owner && Math.abs(other.y * k - y) < 8 + reach && Math.abs(other.x * k - x) < width / 2 + reach;
  });
  for (const found of d3.sort(shown, (one) => -rank(one))) {
    const box = [found.x * k, (found.y + radius(found)) * k + 10, label(found).length * 7];
    const beneath = covered(found, ...box);
    const outranks = rank(found) > 3 && beneath.every((other) => rank(other) < rank(found));
    found.clear = !beneath.length;
    found.labelled = (!chosen || found.lit) && (found.clear || outranks) && fits(...box);
  }
  // A label takes clicks only where it lies over no other node.
  node.classed("crowded", (found) => !found.labelled).classed("clear", (found) => found.clear && (!chosen || found === chosen));
  overlay.attr("display", (found) => (found.shown && found.labelled && !found.clear ? null : "none"));
  const wanted = ({ source, target, rel, shown }) => shown && (chosen ? [source, target].includes(chosen) && rel !== IN_TEXT : k > (rel === IN_TEXT ? 2 : 0.6));
  edge.classed("crowded", (link) => !(wanted(link) && fits((link.source.x + link.target.x) * k / 2, (link.source.y + link.target.y) * k / 2, link.rel.length * 5.5)));
}

function spotlight(chosen) {
  const words = filters.elements.find.value.trim().toLowerCase();
  canvas.classed("spotlight", Boolean(chosen || words));
  for (const found of nodes) found.lit = chosen ? chosen.near.has(found) : Boolean(words) && found.title.toLowerCase().includes(words);
  for (const drawn of [node, overlay]) drawn.classed("lit", (found) => found.lit);
  edge.classed("lit", ({ source, target }) => source === chosen || target === chosen);
  declutter(chosen);
}

function applyFilters() {
  const chosen = new FormData(filters);
  for (const found of nodes) found.shown = chosen.getAll("type").includes(found.type);
  for (const link of edges) link.shown = link.source.shown && link.target.shown && ["", link.rel].includes(chosen.get("rel"));
  if (chosen.get("rel")) {
    const ends = new Set(edges.filter((link) => link.shown).flatMap((link) => [link.source, link.target]));
    for (const found of nodes) found.shown = ends.has(found);
  }
  for (const drawn of [node, edge]) drawn.attr("display", (found) => (found.shown ? null : "none"));
  const links = edges.filter((link) => link.shown).length;
  document.getElementById("drawn-nodes").textContent = nodes.filter((found) => found.shown).length;
  document.getElementById("drawn-links").textContent = `${links} link${links === 1 ? "" : "s"}`;
  spotlight(null);
}

// The filters live in the address, so Back finds them as they were. Where the graph was cut, types are chosen first.
function onFilter({ target }) {
  const address = new URL(location);
  const hide = [...filters.querySelectorAll("[name=type]:not(:checked)")].map((box) => box.value).join(",");
  for (const [name, value] of Object.entries({ hide, rel: filters.elements.rel.value, find: filters.elements.find.value })) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, "", address);
  if (target.name === "type" && "cut" in filters.dataset) location.reload();
  else applyFilters();
}

const zoom = d3.zoom().scaleExtent([0.05, 5]).on("end", () => declutter()).on("zoom", ({ transform }) => {
  canvas.attr("transform", transform).style("--shrink", 1 / transform.k);
  magnification = Math.min(Math.max(1, 0.8 / transform.k), MAGNIFY_MOST);
  draw();
});

function fit() {
  if (!nodes.length) return;
  const [left, right] = d3.extent(nodes, (found) => found.x);
  const [top, bottom] = d3.extent(nodes, (found) => found.y);
  const { clientWidth: width, clientHeight: height } = holder;
  const scale = Math.min(1.4, Math.max(width - 190, width * 0.7) / (right - left || 1), Math.max(height - 90, 50) / (bottom - top || 1));
  svg.call(zoom.transform, d3.zoomIdentity.translate(width / 2, height / 2).scale(scale).translate(-(left + right) / 2, -(top + bottom) / 2));
}

let travelled = 0;
const drag = d3.drag().clickDistance(CLICK_PIXELS)
  .on("start", () => (travelled = 0))
  .on("drag", (event, found) => {
    travelled += Math.hypot(event.dx, event.dy) * d3.zoomTransform(svg.node()).k;
    if (travelled <= CLICK_PIXELS) return; // a hand that trembles is still clicking
    Object.assign(found, { fx: event.x, fy: event.y });
    simulation.alpha(0.12).restart();
  });

node.call(drag).on("pointerenter focus", (_, found) => spotlight(found)).on("pointerleave blur", () => spotlight(null));
simulation.alphaMin(0.02).on("tick", draw).on("end", () => declutter());
filters.addEventListener("input", onFilter);
filters.addEventListener("submit", (event) => event.preventDefault());
d3.selectAll("[data-zoom]").on("click", ({ currentTarget }) => {
  const factor = Number(currentTarget.dataset.zoom);
  return factor ? svg.call(zoom.scaleBy, factor) : fit();
});
svg.call(zoom);
draw();
applyFilters();
fit();
