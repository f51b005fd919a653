// What the person sees around the table, and the keys. play.js holds the state that it shows.

// A choice is [label, what it does, its look, its key].
function button([label, action, look = "", key = ""]) {
  const node = make("button", look, label);
  Object.assign(node, { type: "button", title: key && `Key: ${key}` });
  node.dataset.key = key;
  node.setAttribute("aria-disabled", !action);
  // The second half of a double click would land on whatever has taken this button's place.
  node.onclick = (event) => (event.detail < 2 || label === "Go on") && action && action();
  return node;
}

function drawButtons(id, choices) {
  const wanted = choices.filter(Boolean).map(button);
  fill(byId(id), wanted.map((node) => node.outerHTML), () => wanted);
  wanted.forEach((node, place) => (byId(id).children[place].onclick = node.onclick));
}

function setCalling(isWanted) {
  [isCalling, shownAt] = [isWanted, performance.now()];
  update();
}

const answer = (kind, value) => () => act({ do: kind, value });

function mainChoices() {
  const ask = asked();
  if (isCalling) {
    const call = () => (setCalling(false), act({ do: "tichu" }));
    return [["Call Tichu", call, "loud"], ["Not now", () => setCalling(false), "main", "Escape"]];
  }
  if (pause === "received") return [["Start", answer("next"), "main"]];
  if (!isCaughtUp() || view.failed) return [];
  if (view.end) return [[view.end.result ? "New game" : "Next deal", answer("deal"), "main"]];
  if (bombs.length && ask?.kind !== "play" && (!ask || !pause)) {
    const goOn = isByStep() && ["Go on", ask && pass, "main", "p"];
    return [["Bomb!", takeUpBomb, isByStep() ? "loud" : "loud fuse", "b"], goOn];
  }
  if (!ask) return isByStep() || complaint ? [["Go on", answer("next"), "main"]] : [];
  if (ask.kind === "wish") return [];
  if (ask.kind === "exchange") {
    const give = () => act({ do: "exchange", cards: picked.toReversed() });
    return [["Give these cards", nextSlot() < 0 && give, "main"]];
  }
  if (ask.options) {
    const looks = ask.kind === "grand" ? ["loud", "main"] : ["", ""];
    return ask.options.map(([value, label], place) => [label, answer(ask.kind, value), looks[place]]);
  }
  const label = ask.kind === "bomb" ? "No bomb" : "Pass";
  const passing = [label, pass, ask.may_pass ? (ask.may_play ? "" : "main") : "barred", "p"];
  const what = verdict?.plays.length === 1 ? ` ${verdict.plays[0].name}` : "";
  return [!ask.is_lead && passing, ask.may_play && [`Play${what}`, () => playPicked(), "main"]];
}

function extraChoices() {
  const ask = asked();
  if (isCalling || (view.end && isCaughtUp())) return [];
  return [
    ["Hint", ask && askForHint, "", "h"],
    view.may_call && ["Tichu", () => setCalling(true), "", "t"],
    ask && bombs.length > (ask.kind === "play" ? 0 : pause ? 1 : Infinity) && ["Bomb", takeUpBomb, "", "b"],
  ];
}

function link(label, path) {
  return Object.assign(make("a", "", label), { href: path, target: "_blank" });
}

function giftSlots(names, sides, onClick) {
  const slots = [3, 2, 1].map((seat, place) => {
    const face = names[place] ? card(names[place]) : make("div", "card");
    const node = make(onClick ? "button" : "div", "slot", face, `${sides} ${view.labels[seat]}`);
    node.setAttribute("aria-current", Boolean(onClick) && place === slot && !names[place]);
    node.onclick = () => onClick?.(place);
    return node;
  });
  return make("div", "slots", ...slots);
}

function endOfDeal({ twin, has_twin, result }) {
  const path = `${view.game}/${view.deal}`;
  const links = [
    link("Review this deal", `review/${path}`),
    result ? link("Review the game", `review/${view.game}`) : null,
    link("Replay", `replay/${path}`),
    has_twin ? link("The bot's play", `replay/${path}?bot`) : null,
  ];
  const title = make("h2", "", result || `Deal ${view.deal}`);
  const sheet = scoreSheet(view, frameShown().score_lines);
  return make("div", "box sheet", title, sheet, make("p", "", twin), make("p", "", ...links));
}

function failure({ who, others }) {
  const seat = (bot) => button([bot ?? "Try again", () => act({ do: "seat", bot })]);
  const words = make("p", "", "The terminal says why. Mend it and try again, or seat another bot:");
  const choices = make("div", "others", ...[null, ...others].map(seat));
  return make("div", "box", make("h2", "", `${who} has failed`), words, choices);
}

const hasReadings = () => verdict?.plays.length > 1;

function panel() {
  const [ask, frame] = [asked(), frameShown()];
  if (view.failed) return failure(view.failed);
  if (view.end && isCaughtUp()) return endOfDeal(view.end);
  if (ask?.kind === "wish") {
    const ranks = ask.options.map(([value, label]) => {
      const short = value > 10 ? label[0] : value ? label : "None";
      return Object.assign(button([short, answer("wish", value)]), { ariaLabel: label });
    });
    return make("div", "box ranks", ...ranks);
  }
  if (hasReadings()) {
    const reading = ({ name, value }) => button([`Play ${name}`, () => playPicked(value)]);
    return make("div", "box readings", ...verdict.plays.map(reading));
  }
  if (ask?.kind === "exchange") {
    return giftSlots(picked, "To", (place) => ((picked[place] = null), (slot = place), update()));
  }
  if (frame.kind !== "exchange") return null;
  const hand = view.states[frame.seats[0]].hand;
  return giftSlots([3, 2, 1].map((seat) => hand.find((held) => held[2] === seat)[0]), "From");
}

function drawMyCards() {
  const cards = myCards();
  const current = cards.find((node) => node.tabIndex === 0 && node.hasAttribute("tabindex")) ?? cards[0];
  for (const node of cards) {
    const isPicked = picked.includes(node.dataset.name);
    node.setAttribute("role", "checkbox");
    node.setAttribute("aria-checked", isPicked);
    node.classList.toggle("given", isPicked && asked()?.kind === "exchange");
    Object.assign(node, { tabIndex: node === current ? 0 : -1, hidden: node.hidden && isBusy });
    node.onclick = () => toggle(node.dataset.name);
  }
}

function drawHint() {
  byId("hint").hidden = !hint;
  fill(byId("hint"), hint, () => {
    const close = button(["×", () => ((hint = null), draw())]);
    close.setAttribute("aria-label", "Close the hint");
    return hint ? [close, ...hint.flatMap(note)] : [];
  });
  const choices = hint?.flatMap((one) => one.choices) ?? [];
  byId("hint").querySelectorAll("tr:has(td)").forEach((row, place) => {
    if (!choices[place].cards.length) return;
    row.tabIndex = 0;
    row.onclick = () => {
      if (getComputedStyle(byId("hint")).position === "absolute") hint = null; // it hides the table
      pick([...choices[place].cards]);
      myCards()[0].focus({ preventScroll: true });
    };
  });
}

function drawStanding() {
  const { game, deal, game_score, target, teams, sheet } = view;
  const totals = teams.map((name, team) => make("b", `team-${team}`, `${name} ${game_score[team]}`));
  byId("score").replaceChildren(...totals, `to ${target}`);
  byId("tally").textContent = view.tally;
  byId("setting").textContent = `${view.setting} Game ${game}, deal ${deal}.`;
  fill(byId("sheet"), [game, sheet], () => {
    const row = (tag, ...cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
    const lines = sheet.map(({ deal, score, lead }) =>
      row("td", deal, ...score, lead > 0 ? `+${lead}` : lead, link("Review", `review/${game}/${deal}`)),
    );
    return lines.length ? [make("table", "", row("th", "Deal", ...teams, "vs bot", ""), ...lines)] : [];
  });
}

function drawHistory(told) {
  const list = byId("history");
  fill(list, told, () => told.map(historyItem));
  const extent = `${told.length} ${list.clientHeight}`;
  if (list.dataset.extent !== extent) list.scrollTop = list.scrollHeight;
  list.dataset.extent = extent;
}

function promptText() {
  if (isOffline) return ["The server does not answer. Start it again with the same --out.", "refused"];
  if (complaint) return [complaint, "refused"];
  if (isCalling) return ["Call Tichu, and win or lose 100 points?", ""];
  if (verdict?.refusal && picked.length > 1) return [verdict.refusal, "soft"];
  if (hasReadings()) return ["The Phoenix can make either play. Choose one.", ""];
  return [asked()?.prompt ?? "", asked()?.kind === "bomb" && !view.ask.is_urgent ? "soft" : ""];
}

function draw() {
  const frame = frameShown();
  const focused = document.activeElement;
  const told = view.history.slice(0, shown);
  document.body.style.setProperty("--pace", `${isByStep() ? 1000 : pace()}ms`);
  document.body.style.setProperty("--fuse", `${waitingTime()}ms`);
  const isTaking = ["trick", "gift"].includes(frame.kind);
  drawTable(view, frame, 0, isCaughtUp() ? view.turn : isTaking ? frame.seat : null, "");
  drawMyCards();
  const shows = [isCaughtUp() && [view.end, view.ask?.kind], view.failed, frame.kind === "exchange", hasReadings() && verdict];
  fill(byId("panel"), [shows, asked()?.kind === "exchange" && [picked, slot]], () => [panel()]);
  drawButtons("extras", extraChoices());
  drawButtons("actions", mainChoices());
  for (const fuse of byId("actions").getAnimations({ subtree: true })) fuse.currentTime = performance.now() - shownAt;
  drawHint();
  if (isCaughtUp()) drawStanding();
  byId("caption").textContent = told.at(-1).caption;
  [byId("prompt").textContent, byId("prompt").className] = promptText();
  drawHistory(told);
  document.body.dataset.at = isCaughtUp() && !isBusy ? view.at : "";
  if (!focused.isConnected && focused.matches(".card")) {
    myCards().find((node) => node.dataset.name === focused.dataset.name)?.focus({ preventScroll: true });
  }
}

// The keyboard

// What the arrow keys go along.
function focusRow() {
  const inBox = [...document.querySelectorAll(".box button")];
  if (inBox.length && (!hasReadings() || inBox.includes(document.activeElement))) return inBox;
  const isOfButtons = isCalling || ["grand", "gift"].includes(asked()?.kind);
  return isOfButtons ? [...byId("actions").children] : myCards();
}

function moveFocus(by) {
  const row = focusRow();
  const place = row.indexOf(document.activeElement);
  const next = row.at(place < 0 ? Math.min(by, 0) : (place + by) % row.length);
  if (next?.matches(".card")) for (const node of row) node.tabIndex = node === next ? 0 : -1;
  next?.focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  if (!view || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
  const key = event.key.length > 1 ? event.key : event.key.toLowerCase();
  const shortcut = document.querySelector(`#buttons [data-key="${CSS.escape(key)}"]`);
  if (key === "ArrowLeft" || key === "ArrowRight") moveFocus(key === "ArrowLeft" ? -1 : 1);
  else if (event.repeat && (shortcut || key === "Enter")) event.preventDefault();
  else if (shortcut) shortcut.click();
  else if (key === "Escape") [hint, slot] = [null, 0], pick([]);
  else if (key === " " && event.target.matches(".card, tr")) event.target.click();
  else if (key === "Enter" && event.target.matches("tr")) event.target.click();
  else if (key === "Enter" && !event.target.matches("button, a, summary, input")) document.querySelector("#actions .main")?.click();
  else return;
  event.preventDefault();
});

for (const [id, property] of [["pace", "value"], ["auto-pass", "checked"]]) {
  if (stored[id]) byId(id)[property] = JSON.parse(stored[id]);
  byId(id).addEventListener("change", () => {
    stored[id] = JSON.stringify(byId(id)[property]);
    if (view) update();
  });
}
for (const kind of ["pointerdown", "keydown", "focus"]) window.addEventListener(kind, takeOver, true);
window.addEventListener("pagehide", () => stored.tab === TAB && delete stored.tab);
document.addEventListener("visibilitychange", () => (shownAt = performance.now()));
takeOver();
poll();
