import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { CONSOLE_FOLDER } from "../../src/server/http/console.js";

const assets = readdirSync(join(CONSOLE_FOLDER, "assets")).map((name) => `assets/${name}`);
const read = (name: string): Buffer => readFileSync(join(CONSOLE_FOLDER, name));

test("all the pages together, with the typeface, are under 300 kB gzipped, so any first load is", () => {
  const sizes = ["index.html", "icon.svg", ...assets].map((name) => gzipSync(read(name)).length);
  expect(assets.filter((name) => /-page-.*\.js$/.test(name)).length).toBeGreaterThanOrEqual(7);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(300_000);
});

test("the page has no inline script or style, and names no other host", () => {
  const page = read("index.html").toString();
  expect(page).toMatch(/<script [^>]*src="\.\/assets\//);
  expect(page).not.toMatch(/<script(?![^>]* src=)|<style|style=|\/\//);
});
