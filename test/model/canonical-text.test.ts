import fc from "fast-check";
import { expect, it } from "vitest";
import { canonicalText, encodeValue } from "../../src/model/codec.js";

const byKey = (_key, part) =>
  typeof part === "object" && part !== null && !Array.isArray(part)
    ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
    : part;

// Stores hold digests of these texts, by which a repeated call is known.
it("is the encoded value with its keys sorted", () => {
  const key = fc.oneof(fc.constantFrom("10", "9", "$", "__proto__", "toJSON", "é"), fc.string());
  const value = fc.anything({ key, withBigInt: true, withDate: true, withMap: true, withSet: true, maxDepth: 3 });
  fc.assert(
    fc.property(value, (given) => {
      const encoded = encodeValue(given);
      expect(canonicalText(given)).toBe(encoded.slice(0, 2) + JSON.stringify(JSON.parse(encoded.slice(2)), byKey));
    }),
    { seed: 1, numRuns: 500 },
  );
});
