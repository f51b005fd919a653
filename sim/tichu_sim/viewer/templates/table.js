// Draws the frames that viewer/frames.py makes, for the viewer and for play. It knows no rule.
"use strict";

const SIDES = ["bottom", "right", "top", "left"]; // Tichu goes round to the right
const PLACES = ["", "Out 1st", "Out 2nd", "Out 3rd", "Last"];
const SUITS = { r: "star", g: "jade", b: "pagoda", s: "sword" };
const BEATEN_SHOWN = 4;

const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter((child) => child !== null));
  return node;
}

// What stays the same keeps its nodes, and so its focus and a click that is half made.
const drawnFrom = new WeakMap();
function fill(node, facts, children) {
  if (drawnFrom.get(node) === JSON.stringify(facts)) return;
  drawnFrom.set(node, JSON.stringify(facts));
  node.replaceChildren(...children().filter((child) => child !== null));
}

const seatMark = (deal, seat) => make("span", `number team-${seat % 2}`, deal.marks[seat]);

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
  const node = make("div", badge === null ? "card" : "card gift", svg, badge);
  if (name !== null) node.dataset.name = name;
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", (node.title = spoken(name)));
  return node;
}

const fan = (names) => make("span", "fan", ...names.map((name) => card(name).firstChild));

// Hidden cards go first, so that their places tell nothing about their ranks.
function drawHand(node, deal, held, viewer) {
  const known = held.filter(([, seenBy]) => viewer === null || (seenBy >> viewer) & 1);
  const backs = held.slice(known.length);
  if (backs.length) node.dataset.count = held.length;
  else delete node.dataset.count;
  fill(node, [known, backs.length], () => [
    ...backs.map(() => card(null)),
    ...known.map(([name, , badge]) => card(name, badge === null ? null : seatMark(deal, badge))),
  ]);
}

function drawLabel(node, deal, seat, state) {
  const tag = (kind, text) => (text ? make("span", `tag ${kind}`, text) : null);
  const name = make("bdi", "", deal.names[seat] || deal.labels[seat]);
  name.title = name.textContent;
  const points = make("small", "", `${state.points} pts`);
  const place = tag("place", PLACES[state.place]);
  node.replaceChildren(
    make("span", "plate", seatMark(deal, seat), name, points),
    make("span", "tags", tag("call", state.call), place, tag("pass", state.has_passed && "Pass")),
  );
}

function trick(deal, frame, sideOf) {
  const plays = frame.trick.map(([, names]) =>
    make("div", names.length > 7 ? "cards long" : "cards", ...names.map((name) => card(name))),
  );
  const [top, owner] = [plays.pop(), frame.trick.at(-1)[0]];
  top.dataset.from = sideOf(owner);
  const beaten = make("div", "beaten", ...plays.slice(-BEATEN_SHOWN));
  const label = make("bdi", "", deal.labels[owner]);
  return [beaten, top, make("p", "", label, ` \u00b7 ${frame.trick_points} pts`)];
}

function scoreSheet(deal, lines) {
  const teams = deal.teams.map((name, team) => make("th", `team-${team}`, name));
  const rows = lines.map(([label, points]) => {
    const head = make("th", "", label);
    head.scope = "row";
    const cells = points.map((value) => make("td", "", value));
    return make("tr", label === "Score" ? "total" : "", head, ...cells);
  });
  const head = make("thead", "", make("tr", "", make("td", ""), ...teams));
  return make("table", "", head, make("tbody", "", ...rows));
}

// `viewer` is the seat at the bottom, or null for all hands; `acting` is the seat to light up.
function drawTable(deal, frame, viewer, acting, onEmptyTable) {
  const sideOf = (seat) => SIDES[(seat - (viewer ?? 0) + 4) % 4];
  frame.seats.forEach((index, seat) => {
    const [node, state] = [byId(`seat-${seat}`), deal.states[index]];
    node.dataset.side = sideOf(seat);
    node.classList.toggle("acting", acting === seat);
    drawLabel(node.querySelector(".label"), deal, seat, state);
    drawHand(node.querySelector(".cards"), deal, state.hand, viewer);
  });
  frame.points.forEach((points, team) => (byId(`points-${team}`).textContent = points));
  byId("wish").textContent = frame.wish && `Wish: ${frame.wish}`;
  const isTaken = ["trick", "gift"].includes(frame.kind);
  byId("middle").dataset.to = isTaken ? sideOf(frame.seat) : "";
  fill(byId("middle"), [frame.score_lines, frame.trick, viewer, onEmptyTable], () => {
    if (frame.score_lines.length) return [scoreSheet(deal, frame.score_lines)];
    return frame.trick.length ? trick(deal, frame, sideOf) : [make("p", "", onEmptyTable)];
  });
}

function note({ text, choices, unit }) {
  const rows = choices.map(({ label, worth, cards, remark }) => {
    const words = [make("div", "", label), cards.length ? fan(cards) : null];
    return make("tr", "", make("td", "", ...words), make("td", "", worth, make("small", "", remark)));
  });
  const head = make("tr", "", make("th", "", "Choice"), make("th", "", unit));
  return [make("p", "", text), ...(rows.length ? [make("table", "", head, ...rows)] : [])];
}

function historyItem({ move, caption, kind }) {
  const item = make("li", "", make("span", "", move), make("span", "", caption));
  item.dataset.kind = kind;
  return item;
}
