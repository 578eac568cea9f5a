import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compileSchema } from "../../src/catalog/json-schema.js";
import { decodeValue, encodeValue } from "../../src/model/codec.js";
import { Decimal } from "../../src/model/decimal.js";
import { newFacts } from "../../src/model/facts.js";
import { jsonText, parseJson, stringifyJson } from "../../src/model/json.js";
import { decodeText } from "../../src/model/text.js";
import { compileExpression } from "../../src/policy/expression.js";

const SEEDED = { seed: 15, numRuns: 500 };
/** Its last digit is not zero, so that it has one spelling. */
const digits = fc.stringMatching(/^-?[1-9][0-9]{0,19}(\.[0-9]{0,24}[1-9])?$/);

function evaluate(source: string, facts = {}) {
  const principal = { tenant: "t", user: "u", roles: [] };
  const evaluation = compileExpression(source).evaluate({ facts: newFacts(facts), principal, now: 0 });
  return evaluation.known ? stringifyJson(evaluation.value) : "unknown";
}

describe("JSON", () => {
  it("keeps every number's digits through reading, storing and writing", () => {
    fc.assert(
      fc.property(fc.array(digits), fc.string(), (numbers, note) => {
        const text = `{"list":[${numbers}],"same":"${numbers}","note":${JSON.stringify(note)}}`;
        expect(stringifyJson(decodeValue(encodeValue(parseJson(text))))).toBe(text);
      }),
      SEEDED,
    );
  });

  it("reads every double as that double", () => {
    const doubles = fc.double({ noNaN: true, noDefaultInfinity: true }).map((each) => each.toExponential());
    fc.assert(
      fc.property(doubles, (text) => parseJson(text) === Number(text)),
      SEEDED,
    );
  });

  it.each(["1e400", "1e-400", "1234567890123456789.0", "1.234567890123456789E+3"])("keeps %s as written", (text) => {
    expect(parseJson(text)).toEqual(new Decimal(text));
  });

  it.each(["9".repeat(5000), "1e999999999"])("refuses a number too long to work with", (text) => {
    expect(() => parseJson(`[${text}]`)).toThrow(/over 4096 digits/);
  });

  it("shows long numbers and bytes in forms that any parser keeps", () => {
    const shown = jsonText([2n ** 63n, new Decimal("0.10000000000000000001"), Buffer.from("hi"), Uint8Array.of(255)]);
    expect(JSON.parse(shown)).toEqual([
      "9223372036854775808",
      "0.10000000000000000001",
      { base64: "aGk=" },
      { base64: "/w==" },
    ]);
  });
});

describe("expressions", () => {
  const facts = parseJson(
    '{"a":100.000000000000000001,"b":-2.50000000000000000001,"id":1234567890123456789}',
  ) as object;

  it.each([
    ["facts.a > 100 && facts.a != 100 && facts.a < 100.00000000000001", "true"],
    ["facts.a == 100.000000000000000001 && facts.a != 100.000000000000000002", "true"],
    ["[facts.a + 0.1, facts.a - facts.a, -facts.a]", "[100.100000000000000001,0,-100.000000000000000001]"],
    ["[facts.a * 3, facts.a / 4, facts.a % 100]", "[300.000000000000000003,25.00000000000000000025,1e-18]"],
    ["[facts.id / 100, facts.id + 0.5]", "[12345678901234567.89,1234567890123456789.5]"],
    ["[math.ceil(facts.a), math.floor(facts.b), math.round(facts.b), int(facts.b)]", "[101,-3,-3,-2]"],
    ["[math.abs(facts.b), math.greatest(100, facts.a)]", "[2.50000000000000000001,100.000000000000000001]"],
    [
      '[string(facts.a), "%.2f".format([facts.a]), "1.00000000000000000001"]',
      '["100.000000000000000001","100.00","1.00000000000000000001"]',
    ],
    ['[decimal("1.10"), decimal("7"), decimal("1.10") == 1.1]', "[1.10,7,true]"],
    ['"%.2f".format([facts.id])', "unknown"],
    ["string(-0.000000012)", '"-0.000000012"'],
    ['decimal("01")', "unknown"],
  ])("%s is %s", (source, expected) => {
    expect(evaluate(source, facts)).toBe(expected);
  });

  it("lose no digit in a sum that is taken back", () => {
    const long = digits.filter((text) => parseJson(text) instanceof Decimal).map(parseJson);
    fc.assert(
      fc.property(long, long, (a, b) => {
        expect(evaluate("facts.a + facts.b - facts.b == facts.a", { a, b })).toBe("true");
      }),
      SEEDED,
    );
  });
});

it.each([
  [{ maximum: 100 }, "100.000000000000000001", false],
  [{ maximum: 100 }, "99.999999999999999999", true],
  [{ type: "integer" }, "1.000000000000000001", false],
  [{ type: "integer", format: "int64" }, "1234567890123456789", true],
  [{ multipleOf: 0.01 }, "19.99", true],
  [{ multipleOf: 0.01 }, "19.991", false],
  [{ type: "object" }, "1.000000000000000001", false],
  [{ uniqueItems: true }, "[1234567890123456789,1234567890123456790]", true],
  [{ uniqueItems: true }, "[1234567890123456789,1234567890123456789]", false],
])("the schema %j judges %s: %s", (schema, text, fits) => {
  expect(compileSchema(schema)(parseJson(text)).ok).toBe(fits);
});

it("decodes by the mark, else by the stated encoding, and never guesses", () => {
  expect(decodeText(Buffer.from("\uFEFFé", "utf16le"), "windows-1252")).toBe("é");
  expect(decodeText(Uint8Array.of(0x80, 0x96), "windows-1252")).toBe("€–");
  expect(decodeText(Uint8Array.of(0x80, 0x96))).toBeUndefined();
});
