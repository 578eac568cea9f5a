// Bundles src/ into dist/. Node.js spends more time finding and opening a small module than running it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { build } from "rolldown";
import { parseAst } from "rolldown/parseAst";
import { root } from "./process.mjs";

/** Packages that nearly every start needs. They are bundled, less what Rumo does not use. All others stay imports. */
const BUNDLED = ["canonicalize", "commander", "js-yaml", "zod"];

/**
 * What is commonly loaded together, each with all that it imports. Modules that the same ones of these need share a
 * file, so none loads code for another. What no group needs is split at each `import()`.
 */
const GROUPS = {
  cli: ["cli/cli.ts", "cli/lifetime.ts", "cli/program.ts"],
  library: ["index.ts"],
  files: ["catalog/reading/json.ts", "catalog/reading/yaml.ts"],
  cedar: ["policy/cedar/rules.ts", "policy/cedar/engine.ts", "policy/cedar/lint.ts"],
  engine: ["engines/local/engine.ts", "store/sql-store.ts", "store/migrations/list.ts"],
  sqlite: ["store/sqlite/open.ts"],
};

/** These run in a browser and in Temporal's sandbox, so what they share with a group is kept apart from the rest of it. */
const OUTSIDE_NODE = { client: ["client/index.ts"], workflow: ["engines/temporal/workflow.ts"] };

const src = join(root, "src");
const pathInSrc = (id) => relative(src, id).replaceAll(sep, "/");
const isOwn = (id) => id.startsWith(src + sep);
const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
const isPackage = (specifier) => /^(@|[a-z][\w.-]*(\/|$)|node:)/.test(specifier);

/** Names a module's file after the groups that need it. */
function groupNamer() {
  let needs;
  return (id, context) => {
    needs ??= Object.entries({ ...GROUPS, ...OUTSIDE_NODE }).map(([name, roots]) => {
      const modules = new Set(roots.map((file) => join(src, file)));
      for (const module of modules) {
        const info = context.getModuleInfo(module);
        if (info === null && isOwn(module))
          throw new Error(`The group "${name}" names ${module}, which nothing imports.`);
        for (const imported of info?.importedIds ?? []) modules.add(imported);
      }
      return { name, modules };
    });
    const names = needs.filter(({ modules }) => modules.has(id)).map(({ name }) => name);
    return names.some((name) => name in GROUPS) ? names.join("_") : null;
  };
}

/** The nodes of the code that pass the test, last first, so that an edit of one moves none of the rest. */
function placesIn(code, test) {
  const found = [];
  const visit = (node) => {
    if (typeof node !== "object" || node === null) return;
    if (test(node)) found.push(node);
    for (const key in node) visit(node[key]);
  };
  visit(parseAst(code, { lang: "ts" }));
  return found.sort((a, b) => b.start - a.start);
}

const isModuleUrl = (node) => node.type === "MemberExpression" && node.object.type === "MetaProperty";
const extendsSpread = ({ type, properties }) =>
  type === "ObjectExpression" && properties.length > 1 && properties[0].type === "SpreadElement";

/**
 * Node.js 20 makes `{ ...a, b }` by cloning `a`, and then gives each clone a hidden class of its own for `b`. That takes
 * twenty times as long as `{ ...null, ...a, b }`, which means the same, and slows all code that reads the object.
 */
const quickSpreads = {
  name: "quick-spreads",
  renderChunk: (code) => {
    const cuts = placesIn(code, extendsSpread).map(({ properties }) => properties[0].start);
    return [...cuts, 0]
      .map((start, index) => code.slice(start, cuts[index - 1]))
      .reverse()
      .join("...null, ");
  },
};

const URL_MARK = /__urlInDist\("([^"]+)"\)/g;

/** `import.meta.url` stays what it would be with a file for each module, so paths from it hold in src/ and in dist/. */
const keepModuleUrls = {
  name: "keep-module-urls",
  transform: {
    filter: { code: "import.meta" },
    handler(code, id) {
      if (!isOwn(id)) return null;
      if (/(\brequire|\.url\))\("\./.test(code)) throw new Error(`${id} requires a relative path. Use a URL.`);
      const mark = `__urlInDist("${pathInSrc(id).replace(/ts$/, "js")}")`;
      return placesIn(code, isModuleUrl).reduce((text, { start, end, property }) => {
        if (property.name !== "url") throw new Error(`${id} uses import.meta.${property.name}. Use its url.`);
        // From its true URL it finds packages even inside a user's own bundle.
        if (code.endsWith("createRequire(", start)) return text;
        return text.slice(0, start) + mark + text.slice(end);
      }, code);
    },
  },
  renderChunk(code, { fileName }) {
    const from = (file) => relative(dirname(fileName), file).replaceAll(sep, "/");
    // Without `String`, a user's bundler would take this for a file to include.
    return code.replace(URL_MARK, (_, file) => `new URL("./${from(file)}", String(import.meta.url)).href`);
  },
};

function licensesOf(chunks) {
  const folders = chunks
    .flatMap((chunk) => chunk.moduleIds ?? [])
    .flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []);
  const sections = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = ["LICENSE", "NOTICE"].map((file) => join(folder, file)).filter((file) => existsSync(file));
    if (texts.length === 0) throw new Error(`${name} has no LICENSE file, so it cannot be bundled.`);
    return `## ${name} ${version} (${license})\n\n${texts.map((file) => readFileSync(file, "utf8").trim()).join("\n\n")}\n`;
  });
  return ["# Licences\n\nRumo's files hold code of these packages.\n", ...sections].join("\n");
}

/** `entries` are paths in dist/. They share one copy of every module. Returns the paths that it wrote. */
export async function bundle(entries) {
  const { output } = await build({
    cwd: root,
    input: Object.fromEntries(entries.map((file) => [file.slice(0, -3), join(src, file.replace(/js$/, "ts"))])),
    platform: "node",
    external: (specifier) => isPackage(specifier) && !BUNDLED.includes(packageOf(specifier)),
    preserveEntrySignatures: "allow-extension",
    plugins: [keepModuleUrls, quickSpreads],
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    output: {
      dir: join(root, "dist"),
      chunkFileNames: "chunks/[name]-[hash].js",
      // Even the removal of dead code would undo `quickSpreads`.
      minify: false,
      minifyInternalExports: false,
      comments: { legal: true, annotation: false, jsdoc: false },
      codeSplitting: { groups: [{ name: groupNamer(), debugName: "groups", includeDependenciesRecursively: false }] },
    },
  });
  writeFileSync(join(root, "dist/licenses.md"), licensesOf(output));
  return [...output.map(({ fileName }) => fileName), "licenses.md"];
}
