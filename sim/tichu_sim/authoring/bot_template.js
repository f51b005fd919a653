// Sheds its low cards first, and lets its partner's tricks stand.
//
// Try it:  tichu-sim check my_bot.toml
//          tichu-sim match my_bot.toml greedy
//
// Standard output is for answers alone: print with console.error.

const PARTNER = 2; // seats count from yours: 0 you, 1 next, 2 partner, 3 previous
const LENGTH = 2.5; // ranks that shedding one more card is worth

// Each hook gets a question, and returns one of question.legal. Take any chance from question.seed.
// The hooks that are left out have defaults: grand, exchange, tichu, bomb, wish and gift.
const hooks = {
  // Return an index into question.plays. The pass, where it is legal, is the first.
  play(question) {
    if (question.owner === PARTNER && question.plays[0].kind === "pass") return 0;
    const worths = question.plays.map((option) =>
      option.kind === "pass" ? -Infinity : LENGTH * option.cards.length - option.rank,
    );
    return worths.indexOf(Math.max(...worths));
  },
};

// The rest speaks the protocol: a line of JSON in, a line of JSON out.
function replyTo(message) {
  if ("protocol" in message) return { protocol: 1, hooks: Object.keys(hooks) };
  return { id: message.id, answer: hooks[message.ask](message) };
}

let unread = "";
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = (unread + text).split("\n");
  unread = lines.pop();
  for (const line of lines) process.stdout.write(JSON.stringify(replyTo(JSON.parse(line))) + "\n");
});
