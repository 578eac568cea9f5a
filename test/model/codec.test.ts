import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decodeValue, encodeValue } from "../../src/model/codec.js";

describe("the codec", () => {
  it("gives back what it was given", () => {
    const key = fc.oneof(fc.string(), fc.constantFrom("$", "v", "__proto__"));
    const values = fc.anything({
      key,
      withBigInt: true,
      withDate: true,
      withMap: true,
      withSet: true,
      stringUnit: "binary",
    });
    fc.assert(
      fc.property(values, (value) => {
        const text = encodeValue(value);
        expect(decodeValue(text)).toEqual(value);
        expect(encodeValue(decodeValue(text))).toBe(text);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("keeps its stored format", () => {
    expect(decodeValue('1j{"a":[1,null]}')).toEqual({ a: [1, null] });
    expect(decodeValue('1t{"at":{"$":"date","v":0},"n":{"$":"bigint","v":"7"}}')).toEqual({ at: new Date(0), n: 7n });
    expect(() => decodeValue("2j{}")).toThrow(/newer/);
  });

  it("says what it cannot store", () => {
    const loop: unknown[] = [];
    loop.push(loop);
    expect(() => encodeValue(loop)).toThrow(/refers to itself/);
    expect(() => encodeValue({ run: () => 1 })).toThrow(/function/);
    expect(() => encodeValue([Promise.resolve()])).toThrow(/Promise/);
  });
});
