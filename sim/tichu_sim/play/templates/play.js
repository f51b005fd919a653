// The person's side of the table: it shows what the server tells, at the chosen pace, and sends
// clicks and keys back. It knows no rule. The server moves a bot only when this page asks.

const POLL = 1000; // milliseconds, as all times here
const LEAST_FOR_A_BOMB = 700;
const LAST_CHANCE = 2500;
const OWN_MOVE = 0.2; // of the pace: long enough to hide that a bot weighs a bomb in reply
const LINGERS = { trick: 1.3, gift: 1.8, dog: 1.6, wish: 1.4, grand: 1.6, tichu: 1.6, bomb: 1.6, pass: 0.7, choose: 0, eight: 0.5, fourteen: 0.5 };
const TAB = String(Math.random());

const stored = (() => {
  try {
    return localStorage;
  } catch {
    return {}; // the browser forbids it, so settings last as long as the tab
  }
})();

let view = null; // the server's latest word
let shown = 0; // how many of the deal's frames have been shown
let shownAt = 0;
let picked = []; // names of cards; in the exchange, one place each for left, partner and right
let slot = 0;
let verdict = null; // the server's, on the picked cards
let hint = null;
let pause = ""; // why the clock stands: "bomb" while one is weighed, "received" after the exchange
let bombs = []; // those offered at this frame; they stay in reach while the next is fetched
let isCalling = false; // a Tichu waits to be confirmed, and the clock stands too
let complaint = "";
let isOffline = false;
let isBusy = false;
let timer = null;
let requests = Promise.resolve();
let hints = Promise.resolve();

const isCaughtUp = () => shown === view.history.length;
const frameShown = () => view.frames.at(shown - view.history.length - 1);
const asked = () => (isCaughtUp() ? view.ask : null);
const myCards = () => [...document.querySelectorAll("#seat-0 .card")];
const isByStep = () => byId("pace").value === "step";
const pace = () => (isByStep() ? 400 : Number(byId("pace").value));

// Talking to the server

async function fetchJson(path, body) {
  const headers = { "Content-Type": "application/json" };
  try {
    const answer = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) });
    const json = await answer.json();
    isOffline = false;
    return { ...json, isStale: answer.status === 409 };
  } catch {
    isOffline = true;
    return { error: "", isStale: true };
  }
}

// One at a time, so that answers come in the order of their questions.
const inOrder = (task) => (requests = requests.then(task, task));

function act(action) {
  if (isBusy && action.do !== "tichu") return;
  const at = view.at;
  isBusy = true;
  document.body.dataset.at = "";
  clearTimeout(timer);
  const least = ["play", "wish"].includes(asked()?.kind) && OWN_MOVE * pace();
  const moved = least && new Promise((done) => setTimeout(done, least));
  inOrder(async () => {
    const answer = await fetchJson("act", { at, ...action });
    const news = answer.isStale ? await fetchJson("screen") : answer;
    await moved;
    isBusy = false;
    complaint = news.error ?? "";
    if (news.at) receive(news);
    update();
  });
}

async function poll() {
  if (!document.hidden || !view) {
    await inOrder(async () => {
      const wasOffline = isOffline;
      const news = await fetchJson("screen");
      const isNews = news.at && JSON.stringify(news) !== JSON.stringify(view);
      if (isNews) receive(news);
      if (wasOffline) shownAt = performance.now(); // or a chance to bomb would be over at once
      if (view && (isNews || wasOffline !== isOffline)) update();
      else if (view && timer === null) setClock();
    });
  }
  setTimeout(poll, POLL);
}

function receive(news) {
  const isSameDeal = view?.game === news.game && view.deal === news.deal;
  const [before, count] = [view, news.history.length];
  view = news;
  if (before?.at === news.at) return;
  if (!isSameDeal || before.ask?.kind === "exchange" !== (news.ask?.kind === "exchange")) picked = [];
  [verdict, hint, slot, complaint] = [null, null, Math.max(nextSlot(), 0), ""];
  isCalling &&= news.may_call;
  if (pause === "received") pause = "";
  if (!isSameDeal || count - shown >= news.frames.length || count < shown) show(count);
  else if (count > shown) show(shown + 1);
  else meetDecision();
}

function show(count) {
  [shown, shownAt] = [count, performance.now()];
  if (frameShown().kind === "choose" && !isCaughtUp()) shown += 1;
  const held = view.states[frameShown().seats[0]].hand.map(([name]) => name);
  picked = picked.filter((name) => view.ask?.kind === "exchange" || held.includes(name));
  if (frameShown().kind === "exchange" && !view.ask && isCaughtUp()) pause = "received";
  bombs = [];
  meetDecision();
}

function meetDecision() {
  if (asked()) bombs = asked().bombs ?? [];
  if (pause === "bomb" && !bombs.length) pause = "";
  checkPicked();
}

function checkPicked() {
  verdict = null;
  if (!asked()?.bombs || !picked.length) return;
  const question = { at: view.at, do: "play", cards: [...picked] };
  inOrder(async () => {
    const answer = await fetchJson("check", question);
    if (!answer.plays || question.at !== view.at || `${question.cards}` !== `${picked}`) return;
    verdict = answer;
    draw();
  });
}

function askForHint() {
  if (isBusy) return;
  const at = view.at;
  hint = [{ text: "Playing your choices out… The very first hint compiles for a minute.", choices: [] }];
  if (asked().kind === "bomb") pause = "bomb";
  update();
  // One at a time: a browser has few connections, and slow hints could hold them all.
  const isWanted = () => at === view.at && hint;
  hints = hints.then(async () => {
    const answer = isWanted() && (await fetchJson("hint", { at, do: "play" }));
    if (!isWanted()) return;
    hint = answer.notes ?? (answer.error ? [{ text: answer.error, choices: [] }] : null);
    draw();
  });
}

// The clock: what happens next if the person does nothing, and when

function unprompted() {
  if (!isCaughtUp()) return () => (show(shown + 1), update());
  if (isCalling || pause === "received" || (pause && view.ask) || view.end || view.failed) return null;
  if (!view.ask) return () => act({ do: "next" });
  const mustPass = view.ask.kind === "play" && !view.ask.may_play && byId("auto-pass").checked;
  return view.ask.kind === "bomb" || mustPass ? () => act({ do: "play" }) : null;
}

function waitingTime() {
  const isOut = !myCards().length;
  const usual = pace() * (LINGERS[frameShown().kind] ?? 1) * (isOut ? 0.5 : 1);
  if (asked()?.kind !== "bomb") return usual;
  return Math.max(usual, view.ask.is_urgent ? LAST_CHANCE : LEAST_FOR_A_BOMB);
}

// Of several tabs, the one used last keeps the time: another would pass up a bomb for it.
const takeOver = () => (stored.tab = TAB);
const keepsTime = () => !document.hidden && (stored.tab ?? TAB) === TAB;

function setClock() {
  clearTimeout(timer);
  timer = null;
  const next = unprompted();
  const waitsForAStep = isByStep() && isCaughtUp() && (view.ask || !bombs.length);
  if (!next || isBusy || isOffline || complaint || waitsForAStep) return;
  const fire = () => ((timer = null), (keepsTime() || !isCaughtUp()) && next());
  timer = setTimeout(fire, shownAt + waitingTime() - performance.now());
}

function update() {
  draw();
  setClock();
}

// Choosing cards

const nextSlot = () => [0, 1, 2].findIndex((place) => !picked[place]);

function pick(names) {
  picked = names;
  complaint = "";
  checkPicked();
  update();
}

function toggle(name) {
  if (asked()?.kind !== "exchange") {
    return pick(picked.includes(name) ? picked.filter((one) => one !== name) : [...picked, name]);
  }
  const place = picked.indexOf(name);
  picked[place < 0 ? slot : place] = place < 0 ? name : null;
  slot = place < 0 ? (nextSlot() < 0 ? slot : nextSlot()) : place;
  pick(picked);
}

function takeUpBomb() {
  if (asked()?.kind !== "play") pause = "bomb";
  const current = bombs.findIndex((bomb) => `${bomb}` === `${picked}`);
  pick([...bombs[(current + 1) % bombs.length]]);
}

function pass() {
  if (isBusy) return;
  if (view.ask.may_pass) [picked, pause] = [[], ""];
  act({ do: "play" });
}

async function playPicked(value) {
  await requests;
  if (!asked()?.bombs || isBusy) return;
  if (hasReadings() && value === undefined) return byId("panel").querySelector("button").focus();
  if (!verdict?.plays.length) {
    complaint = verdict?.refusal ?? "Pick the cards to play.";
    return draw();
  }
  // The cards leave at once. A wait for the server would tell that a bot is weighing a bomb.
  for (const node of myCards()) node.hidden = picked.includes(node.dataset.name);
  pause = "";
  act({ do: "play", cards: picked, value });
}
