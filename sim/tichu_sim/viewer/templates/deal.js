// Displays the frames that viewer/frames.py made. It knows no rule of the game.
"use strict";

const deal = JSON.parse(document.getElementById("deal").textContent);
const LAST = deal.frames.length - 1;
const SIDES = ["bottom", "right", "top", "left"]; // Tichu goes round to the right
const PLACES = ["", "Out 1st", "Out 2nd", "Out 3rd", "Last"];
const SUITS = { r: "star", g: "jade", b: "pagoda", s: "sword" };
const HINTS = {
  eight: "Step with the buttons or the arrow keys.",
  choose: "A number shows the seat that gets the card.",
  exchange: "A number shows the seat that gave the card.",
};
const BEATEN_SHOWN = 4;

let index = 0;
let viewer = deal.seat; // null: all hands

const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter((child) => child !== null));
  return node;
}

const seatNumber = (seat) => make("span", `number team-${seat % 2}`, seat);

function spoken(name) {
  if (name === null) return "hidden card";
  return name.length > 2 ? name : `${name[0].replace("T", "10")} ${SUITS[name[1]]}`;
}

function card(name, badge = null) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 100 144");
  use.setAttribute("href", `#card-${name ?? "back"}`);
  svg.append(use);
  const node = make("div", badge === null ? "card" : "card gift", svg);
  if (badge !== null) node.append(seatNumber(badge));
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", (node.title = spoken(name)));
  return node;
}

// Hidden cards go first, so that their places tell nothing about their ranks.
function hand(held) {
  const known = held.filter(([, seenBy]) => viewer === null || (seenBy >> viewer) & 1);
  const backs = held.slice(known.length).map(() => card(null));
  const node = make("div", "cards", ...backs, ...known.map(([name, , badge]) => card(name, badge)));
  if (backs.length) node.dataset.count = held.length;
  return node;
}

function drawSeat(frame, seat) {
  const state = deal.states[frame.seats[seat]];
  const tag = (kind, text) => (text ? make("span", `tag ${kind}`, text) : null);
  const name = make("bdi", "", deal.names[seat] || deal.labels[seat]);
  name.title = name.textContent;
  const plate = make("span", "plate", seatNumber(seat), name, make("small", "", `${state.points} pts`));
  const tags = make(
    "span",
    "tags",
    tag("call", state.call),
    tag("place", PLACES[state.place]),
    tag("pass", state.has_passed && "Pass"),
  );
  const node = byId(`seat-${seat}`);
  node.dataset.side = SIDES[(seat - (viewer ?? 0) + 4) % 4];
  node.classList.toggle("acting", frame.seat === seat);
  node.replaceChildren(make("div", "label", plate, tags), hand(state.hand));
}

function trick(frame) {
  const plays = frame.trick.map(([, names]) =>
    make("div", names.length > 7 ? "cards long" : "cards", ...names.map((name) => card(name))),
  );
  const top = plays.pop();
  const owner = make("bdi", "", deal.labels[frame.trick.at(-1)[0]]);
  const beaten = make("div", "beaten", ...plays.slice(-BEATEN_SHOWN));
  return [beaten, top, make("p", "", owner, ` \u00b7 ${frame.trick_points} pts`)];
}

function scoreSheet(lines) {
  const teams = [0, 1].map((team) => make("th", `team-${team}`, `${team} & ${team + 2}`));
  const rows = lines.map(([label, points]) => {
    const head = make("th", "", label);
    head.scope = "row";
    const cells = points.map((value) => make("td", "", value));
    return make("tr", label === "Score" ? "total" : "", head, ...cells);
  });
  const head = make("thead", "", make("tr", "", make("td", ""), ...teams));
  return make("table", "", head, make("tbody", "", ...rows));
}

function middle(frame) {
  if (frame.score_lines.length) return [scoreSheet(frame.score_lines)];
  return frame.trick.length ? trick(frame) : [make("p", "", HINTS[frame.kind] ?? "")];
}

function note({ text, choices, unit }) {
  const rows = choices.map(({ label, worth, cards, remark }) => {
    const fan = make("span", "fan", ...cards.map((name) => card(name).firstChild));
    const words = [make("div", "", label), cards.length ? fan : null, make("small", "", remark)];
    return make("tr", "", make("td", "", ...words), make("td", "", worth));
  });
  const head = make("tr", "", make("th", "", "Choice"), make("th", "", unit));
  return [make("p", "", text), ...(rows.length ? [make("table", "", head, ...rows)] : [])];
}

// Move 0 is the last step before the first move.
const FIRST_MOVE = deal.frames.findIndex((frame) => frame.move);
const moveAt = (place) => (place === FIRST_MOVE - 1 ? 0 : deal.frames[place].move);

function readAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (key) => (/^\d+$/.test(asked.get(key)) ? Number(asked.get(key)) : null);
  const [move, step, seat] = ["move", "step", "seat"].map(number);
  const place = deal.frames.findIndex((_, place) => moveAt(place) === move);
  index = move === null ? Math.min(step ?? 0, LAST) : place < 0 ? LAST : place;
  viewer = deal.seat ?? (seat < 4 ? seat : null);
  draw();
}

function writeAddress() {
  if (location.protocol === "about:") return; // a notebook's frame has no address of its own
  const move = deal.frames[index].move;
  const view = viewer === deal.seat ? "" : `&seat=${viewer}`;
  history.replaceState(null, "", `#${move ? `move=${move}` : `step=${index}`}${view}`);
}

function drawHistory() {
  const list = byId("history");
  [...list.children].forEach((item, place) => {
    item.setAttribute("aria-current", place === index);
    item.hidden = viewer !== null && place > index; // later plays would give hands away
  });
  // Not scrollIntoView, which would also scroll the page, or the notebook around it.
  const item = list.children[index];
  const lowest = item.offsetTop + 3 * item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), item.offsetTop);
}

function draw() {
  const frame = deal.frames[index];
  frame.seats.forEach((_, seat) => drawSeat(frame, seat));
  frame.points.forEach((points, team) => (byId(`points-${team}`).textContent = points));
  byId("middle").replaceChildren(...middle(frame));
  byId("wish").textContent = frame.wish && `Wish: ${frame.wish}`;
  byId("move").textContent = frame.move ? `Move ${frame.move}` : "";
  byId("caption").textContent = frame.caption;
  const noted = deal.notes[moveAt(index)];
  byId("note").hidden = !noted;
  byId("note").replaceChildren(...(noted ? note(noted) : []));
  byId("slider").value = index;
  if (byId("reason")) byId("reason").hidden = viewer !== null;
  for (const [id, { target }] of Object.entries(STEPS)) {
    byId(id).setAttribute("aria-disabled", target() === index);
  }
  for (const button of document.querySelectorAll("#views button")) {
    button.setAttribute("aria-pressed", button.value === String(viewer ?? ""));
  }
  drawHistory();
}

function goTo(place) {
  index = place;
  draw();
  writeAddress();
}

const stops = deal.frames.flatMap((frame, place) =>
  ["exchange", "trick", "gift"].includes(frame.kind) ? [place] : [],
);
const STEPS = {
  first: { key: "Home", target: () => 0 },
  "earlier-trick": { key: "PageUp", target: () => stops.findLast((stop) => stop < index) ?? 0 },
  back: { key: "ArrowLeft", target: () => Math.max(index - 1, 0) },
  next: { key: "ArrowRight", target: () => Math.min(index + 1, LAST) },
  "later-trick": { key: "PageDown", target: () => stops.find((stop) => stop > index) ?? LAST },
  last: { key: "End", target: () => LAST },
};

for (const [id, { target }] of Object.entries(STEPS)) {
  byId(id).addEventListener("click", () => goTo(target()));
}
document.addEventListener("keydown", (event) => {
  const step = Object.values(STEPS).find(({ key }) => key === event.key);
  if (step && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    goTo(step.target());
  }
});
for (const button of document.querySelectorAll("#views button")) {
  button.addEventListener("click", () => {
    viewer = button.value === "" ? null : Number(button.value);
    goTo(index);
  });
}
byId("slider").max = LAST;
byId("slider").addEventListener("input", (event) => goTo(Number(event.target.value)));
deal.frames.forEach((frame, place) => {
  const item = make("li", "", make("span", "", frame.move), make("span", "", frame.caption));
  item.dataset.kind = frame.kind;
  item.classList.toggle("noted", moveAt(place) in deal.notes);
  item.addEventListener("click", () => goTo(place));
  byId("history").append(item);
});
window.addEventListener("hashchange", readAddress);
readAddress();
