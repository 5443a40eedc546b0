// Runs before a game's file. It takes away what would make a match differ from its replay, and gives the `ctx` of the
// hooks. `host` has the functions of host.rs.
(host) => {
  const refuse = (sentence) =>
    function () {
      throw Object.assign(new Error(sentence), { [host.ownWords]: true });
    };

  Math.random = refuse("Math.random cannot be checked or replayed; use ctx.random(n) or ctx.shuffle(list)");
  const noClock = refuse("a game has no clock, so it cannot use Date; count turns, and leave time to the table's clock");
  globalThis.Date = Object.assign(noClock, { now: noClock, parse: noClock, UTC: noClock });

  const show = (value) => {
    if (typeof value !== "object" || value instanceof Error) return String(value);
    try {
      return JSON.stringify(value);
    } catch {
      return String(value);
    }
  };
  const log = (...values) => {
    if (host.isLogging()) host.log(values.map(show).join(" "));
  };
  globalThis.console = { log, debug: log, info: log, warn: log, error: log };

  const clone = (value) => {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(clone);
    if (value instanceof Map || value instanceof Set) return new value.constructor([...value].map(clone));
    return Object.fromEntries(Object.entries(value).map(clone));
  };
  globalThis.structuredClone = clone;

  const badBound = refuse("ctx.random(n) needs a whole number from 1 to 4294967295; is a list empty?");
  const noList = refuse("ctx.shuffle(list) needs a list");
  const noChance = refuse("ctx was kept from an earlier call; draw only in start, apply, forfeit and imagine");
  const random = (n) => {
    if (!Number.isInteger(n) || n < 1 || n > 0xffffffff) badBound();
    return host.random(n) ?? noChance();
  };
  const shuffle = (list) => {
    if (!Array.isArray(list)) noList();
    for (let i = list.length - 1; i > 0; i--) {
      const j = random(i + 1);
      [list[i], list[j]] = [list[j], list[i]];
    }
    return list;
  };
  const announce = (value) => {
    const problem = host.announce(value);
    if (problem) refuse(problem)();
  };
  return Object.freeze({ random, shuffle, announce });
};
