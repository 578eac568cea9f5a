import { run } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { compileExpression, type Evaluation, ExpressionError } from "../../src/policy/expression.js";
import { NOW, scopeOf } from "./fixtures.js";

const FACTS = {
  price: 2.5,
  n: 3,
  big: 2n ** 60n,
  small: 3n,
  nan: Number.NaN,
  text: "secret",
  nothing: null,
  list: [3, 1, 2],
  holes: [undefined],
  order: { id: "A", gone: undefined, lines: [{ cents: 5 }, { cents: 7 }] },
  at: new Date("2030-01-02T03:04:05Z"),
  iso: "2030-01-02T03:04:05Z",
  bytes: new Uint8Array([104, 105]),
  map: new Map([["a", 1]]),
  "any name": 1,
};

function evaluate(source: string, facts: Record<string, unknown> = FACTS): Evaluation {
  return compileExpression(source).evaluate(scopeOf(facts));
}

afterEach(() => vi.unstubAllEnvs());

describe("values", () => {
  test.each<[string, unknown]>([
    ["facts.price * 2", 5],
    ["facts.n + 1", 4],
    ["7 / 2", 3.5],
    ["int(7 / 2)", 3],
    ["facts.n % 2", 1],
    ["0 * -1", 0],
    ["1 + 0.5 > 1u", true],
    ["facts.list[facts.n - 1]", 2],
    ["size(facts.list) == facts.n", true],
    ["facts.small == 3 && facts.small in facts.list", true],
    ["facts.big + 1", 2n ** 60n + 1n],
    ["facts.big / facts.big", 1],
    ["9007199254740991 + 2", 9007199254740993n],
    ["facts.order.lines.map(l, l.cents).sum()", 12],
    ["facts.list.map(x, x > 1, x * 2)", [6, 4]],
    ["facts.list.filter(x, x < 3).sort()", [1, 2]],
    ["facts.list.exists_one(x, x == 1)", true],
    ["facts.order.lines.sortBy(l, -l.cents)[0].cents", 7],
    ["facts.list.map(x, facts.list.filter(y, y < x).size())", [2, 0, 1]],
    ["[[1], [1, 2]].flatten().distinct().reverse().slice(0, 1)", [2]],
    ["[facts.list.min(), facts.list.max(), math.greatest(1, 4), math.round(-2.5)]", [1, 3, 4, -3]],
    ["sets.contains(facts.list, [1, 2]) && !sets.intersects(facts.list, lists.range(1))", true],
    ["facts.order.keys()", ["id", "lines"]],
    ["has(facts.order.gone) || has(facts.missing) || 'missing' in facts", false],
    ["has(facts.nothing) && facts.nothing == null && facts.holes[0] == null", true],
    ["facts['any name']", 1],
    ["{'a': [1, duration('1m')], 2: now}", { a: [1, "60s"], 2: new Date(NOW) }],
    ["facts.at < now && facts.iso < now && facts.iso == facts.at", true],
    ["now - facts.at > duration('24h')", true],
    ["timestamp(60) + duration('1h30m')", new Date("1970-01-01T01:31:00Z")],
    ["string(facts.bytes) + base64.encode(facts.bytes)", "hiaGk="],
    ["'%.2f for %d, %s'.format([facts.n, facts.n, facts.list])", "3.00 for 3, [3,1,2]"],
    ["'a,b,c'.split(',', 2)", ["a", "b,c"]],
    ["'a.b.c'.replace('.', '$&', 1)", "a$&b.c"],
    ["'😀ab'.substring('😀ab'.indexOf('b'))", "b"],
    ["facts.text.matches('^s.c') && 'clerk' in principal.roles", true],
    ["type(facts.n) == int && type(facts.text) == string", true],
    ["principal", { tenant: "acme", user: "ana", roles: ["clerk"] }],
    ["false && facts.missing", false],
    ["facts.missing || true", true],
    ["[0, 1].exists(x, 1 / x == 1) // a comment", true],
  ])("%s", (source, value) => {
    expect(evaluate(source)).toEqual({ known: true, value });
  });

  test("names of Object.prototype are ordinary names", () => {
    const facts = JSON.parse('{"__proto__": {"constructor": 1}, "empty": {}}');
    const scope = { ...scopeOf(), facts };
    const source = "[facts.__proto__.constructor, has(facts.constructor), has(facts.empty.toString), {'__proto__': 2}]";
    const evaluation = compileExpression(source).evaluate(scope);
    expect(JSON.stringify(evaluation)).toBe('{"known":true,"value":[1,false,false,{"__proto__":2}]}');
  });

  test("accessors read UTC, even in an hour that the host's zone skips", () => {
    vi.stubEnv("TZ", "America/New_York");
    const source = "[now.getHours(), now.getDayOfYear(), now.getHours('Asia/Tokyo'), now.getDate('-03:00')]";
    expect(evaluate(source)).toEqual({ known: true, value: [2, 68, 11, 9] });
  });

  test("only the facts that are read are touched", () => {
    const untouched = vi.fn();
    const facts = Object.defineProperty({ a: true }, "b", { get: untouched, enumerable: true });
    expect(compileExpression("facts.a || facts.b").evaluate({ ...scopeOf(), facts }).known).toBe(true);
    expect(untouched).not.toHaveBeenCalled();
  });
});

describe("unknown is never false", () => {
  test.each(["facts.missing", "facts.order.missing == 1", "!facts.nothing.x", "facts.order[facts.text]"])(
    "absent: %s",
    (source) => {
      expect(evaluate(source)).toMatchObject({ known: false, absent: true });
      expect(JSON.stringify(evaluate(source))).not.toContain("secret");
    },
  );

  test.each([
    "facts.text > 1",
    "facts.nothing < 1",
    "facts.nan > 1",
    "facts.nan != 1",
    "facts.n / 0",
    "facts.n % 0",
    "facts.big * facts.big",
    "facts.list[3]",
    "facts.list[0.5]",
    "facts.missing && facts.text",
    "has(facts.text.x)",
    "has(facts.map.a)",
    "int(facts.text)",
    "int('')",
    "double('')",
    "timestamp(facts.text)",
    "timestamp('2030-02-30')",
    "timestamp('2030-01-01T00:00:00')",
    "duration(facts.text)",
    "now.getHours(facts.text)",
    "'a'.matches(facts.text + '(')",
    "facts.list.all(x, x.y)",
    "result",
  ])("error: %s", (source) => {
    expect(evaluate(source)).toEqual({ known: false, reason: expect.not.stringContaining("secret") });
  });
});

describe("compiling", () => {
  test("finds the facts read, and sees past comprehension variables", () => {
    const source =
      "has(facts.a) && 'b' in facts && facts['c d'].all(facts, facts.no) && item.x.map(result, result) == []";
    const { facts, variables } = compileExpression(source);
    expect(facts).toEqual(["a", "b", "c d"]);
    expect([...variables]).toEqual(["facts", "item"]);
  });

  test.each<[string, string, RegExp]>([
    ["a computed name", "facts[item]", /fixed name/],
    ["all facts", "size(facts)", /fixed name/],
    ["a bare fact", "permit.ok", /unknown variable "permit"/],
    ["env", "env.KEY", /only be read in a template/],
    ["a function", "'a'.startswith('b')", /startsWith/],
    ["an inherited function", "constructor(1)", /unknown function/],
    ["arguments", "size(1, 2)", /number of arguments/],
    ["principal", "principal.role", /no field "role"/],
    ["syntax", "1 +", /syntax error/],
    ["deep bad syntax", `${"[(".repeat(15)}1 +`, /syntax error/],
    ["nothing", " ", /empty/],
    ["length", "1".repeat(10_001), /longer/],
    ["brackets", `${"(".repeat(4000)}1${")".repeat(4000)}`, /nested/],
    ["a chain", `1${"+1".repeat(4000)}`, /nested/],
    ["conditionals", `${"a?1:".repeat(2400)}1`, /nested|unknown/],
  ])("refuses %s", (_, source, message) => {
    expect(() => compileExpression(source)).toThrow(message);
    expect(() => compileExpression(source)).toThrow(ExpressionError);
  });
});

describe("limits", () => {
  const list = Array.from({ length: 100_000 }, (_, index) => index);

  test("a long list is well within them", () => {
    expect(evaluate("facts.list.filter(x, x % 2 == 0).map(x, x + 1).size()", { list })).toEqual({
      known: true,
      value: 50_000,
    });
  });

  test.each([
    "facts.list.all(x, facts.list.all(y, true)) || true",
    "facts.list.all(x, x in facts.list)",
    `['ab']${".map(s, s + s)".repeat(40)}`,
    "lists.range(1000000000)",
  ])("stop %s", (source) => {
    expect(evaluate(source, { list })).toEqual({ known: false, reason: expect.stringContaining("operations") });
  });

  test("cyclic data overflows no stack", () => {
    const [a, b]: unknown[][] = [[], []];
    a?.push(a);
    b?.push(b);
    expect(evaluate("facts.a == facts.b", { a, b })).toMatchObject({ reason: expect.stringContaining("nested") });
  });
});

test("agrees with the reference interpreter on whole numbers, strings, lists and three-valued logic", () => {
  const joined = (...parts: (string | fc.Arbitrary<string>)[]): fc.Arbitrary<string> =>
    fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
  const { truth } = fc.letrec<Record<"truth" | "int" | "text" | "list", string>>((tie) => ({
    int: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("0", "1", "(-2)", "7", "(1 % 0)"),
      joined("(", tie("int"), fc.constantFrom(" + ", " - ", " * ", " % "), tie("int"), ")"),
      joined("size(", fc.oneof(tie("list"), tie("text")), ")"),
      joined(tie("list"), "[", tie("int"), "]"),
    ),
    text: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("'a'", "' Ab'", "''"),
      joined("(", tie("text"), " + ", tie("text"), ")"),
      joined(tie("text"), fc.constantFrom(".trim()", ".lowerAscii()", ".substring(1)", ".replace('a', 'bb')")),
    ),
    list: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("[]", "[0, 1, 2]"),
      joined("[", tie("int"), ", 1]"),
      joined(tie("list"), ".filter(x, 2 % x < ", tie("int"), ")"),
      joined(tie("list"), ".map(x, x + ", tie("int"), ")"),
    ),
    truth: fc.oneof(
      { maxDepth: 3 },
      joined("(", tie("int"), fc.constantFrom(" < ", " == ", " >= "), tie("int"), ")"),
      joined("(", tie("text"), fc.constantFrom(" <= ", " != "), tie("text"), ")"),
      joined("(", tie("int"), " in ", tie("list"), ")"),
      joined("(!", tie("truth"), fc.constantFrom(" && ", " || "), tie("truth"), ")"),
      joined("(", tie("truth"), " ? ", tie("truth"), " : ", tie("truth"), ")"),
      joined(tie("list"), fc.constantFrom(".all", ".exists", ".exists_one"), "(x, 3 % x == ", tie("int"), ")"),
    ),
  }));
  fc.assert(
    fc.property(truth, (source) => {
      const reference = run(source, {}, { funcs: strings });
      const expected = typeof reference === "boolean" ? { known: true, value: reference } : { known: false };
      expect(evaluate(source)).toMatchObject(expected);
    }),
    { seed: 1, numRuns: 400 },
  );
}, 60_000);
