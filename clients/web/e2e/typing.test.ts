// What the page makes of a typed move. These need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Json } from "../src/games/plain/json";
import { typedMove } from "../src/games/plain/typing";

const CASES: [rule: string, listed: Json[], typed: string, sent: string | undefined][] = [
  ["JSON goes as it is typed", [{ bid: 1 }], '{"raise": 2}', '{"raise": 2}'],
  ["quotes keep a word bare", [{ word: "a" }], '"dog"', '"dog"'],
  ["broken JSON is no word", ["cat"], "[1,", undefined],
  ["a bare word is a string", [{ from: 1, to: 2 }], "dog", '"dog"'],
  ["a bare number is a number", ["pass"], "07", "7"],
  ["null is a word among words", ["cat"], "null", '"null"'],
  ["null is null among numbers", [1], "null", "null"],
  ["digits are a string among strings of digits", ["1234"], "0042", '"0042"'],
  ["a number goes under the key of the listed numbers", ["pass", { bid: 1 }], "37", '{"bid":37}'],
  ["a word goes under the key of the listed words", ["pass", { word: "cat" }], "dog", '{"word":"dog"}'],
  ["a key may be named", [{ bid: 1 }, { bid: 2 }, { raiseTo: 5 }], "raise to 9", '{"raiseTo":9}'],
  ["a button's label is its move", [{ pass: true }, { word: "cat" }], "pass", '{"pass":true}'],
];

for (const [rule, listed, typed, sent] of CASES) test(rule, () => assert.equal(typedMove(typed, listed), sent));
