// The least that a program can do: read each question, and give the first answer that is no pass.
// Its arguments are the hooks that it offers.
const hooks = process.argv.slice(2);

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, ask, legal = [], plays } = JSON.parse(line);
    const first = ask === "play" && plays[0].kind === "pass" ? 1 : 0;
    const answer = ask === "exchange" ? legal.slice(0, 3) : legal[first];
    console.log(JSON.stringify(ask ? { id, answer } : { protocol: 1, hooks }));
  });
