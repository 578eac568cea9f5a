import { expect, test } from "vitest";
import { ExpressionError } from "../../src/policy/expression.js";
import { compileTemplate, renderText, templatesIn, textOf } from "../../src/policy/template.js";
import { scopeOf } from "./fixtures.js";

const scope = scopeOf({ n: 5, order: { id: 1 }, trick: "${env.KEY}" }, { env: { KEY: "k" } });

test.each<[string, unknown]>([
  ["", ""],
  ["${facts.n}", 5],
  [" ${facts.n}", " 5"],
  ["$${facts.n}", "$5"],
  ["\\${facts.n} ${facts.n}", "${facts.n} 5"],
  ["${ {'a': {'b': '}'}}.a.b }!", "}!"],
  ['${\'\\\'}\' + r\'\\\' + """}"}"""}', "'}\\}\"}"],
  ["${'http://x'}/${env.KEY}", "http://x/k"],
  ["order ${facts.order}", 'order {"id":1}'],
  ["${facts.trick}.", "${env.KEY}."],
  ["${has(env.NONE) ? env.NONE : 'default'}", "default"],
])("%s", (source, value) => {
  expect(compileTemplate(source).evaluate(scope)).toEqual({ known: true, value });
});

test("it lists what it reads", () => {
  const template = compileTemplate("${env.A}/${facts.x}/${env['B'] + facts.x}");
  expect(template).toMatchObject({ facts: ["x"], envNames: ["A", "B"] });
  expect(template.parts).toHaveLength(5);
});

test("rendering gives text, or says what is missing", () => {
  expect(renderText("${facts.n}", scope)).toEqual({ known: true, value: "5" });
  expect(renderText("a${env.NONE}", scope)).toEqual({ known: false, absent: true, reason: "env.NONE is missing" });
  expect(renderText("${env.constructor}", scope).known).toBe(false);
});

test.each(["${facts.n", "${'}", "${}", "${env}", "${env[facts.n]}"])("%s is refused", (source) => {
  expect(() => compileTemplate(source)).toThrow(ExpressionError);
});

test("values that JSON lacks read as text too", () => {
  expect(textOf([1n, new Date(0), Buffer.from("hi")])).toBe('["1","1970-01-01T00:00:00.000Z","aGk="]');
  expect([new Date(0), 2n, null].map(textOf)).toEqual(["1970-01-01T00:00:00.000Z", "2", "null"]);
});

test("strings are found at any depth", () => {
  let deep: unknown = "c";
  for (let level = 0; level < 20_000; level += 1) deep = [deep];
  expect(templatesIn({ x: "a", y: [1, null, { z: "b" }], deep })).toEqual(["a", "b", "c"]);
});
