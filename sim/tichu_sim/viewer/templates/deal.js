// Steps through a finished deal, which table.js draws.

const deal = JSON.parse(document.getElementById("deal").textContent);
const LAST = deal.frames.length - 1;
const HINTS = {
  eight: "Step with the buttons or the arrow keys.",
  choose: "A number shows the seat that gets the card.",
  exchange: "A number shows the seat that gave the card.",
};

let index = 0;
let viewer = deal.seat; // null: all hands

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
  drawTable(deal, frame, viewer, frame.seat, HINTS[frame.kind] ?? "");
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
  const item = historyItem(frame);
  item.classList.toggle("noted", moveAt(place) in deal.notes);
  item.addEventListener("click", () => goTo(place));
  byId("history").append(item);
});
window.addEventListener("hashchange", readAddress);
readAddress();
