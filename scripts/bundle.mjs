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

function* placesOfModuleUrl(node) {
  if (node?.type === "MemberExpression" && node.object.type === "MetaProperty") yield node;
  else if (typeof node === "object" && node !== null)
    for (const child of Object.values(node)) yield* placesOfModuleUrl(child);
}

const URL_MARK = /__urlInDist\("([^"]+)"\)/g;

/** `import.meta.url` stays what it would be with a file for each module, so paths from it hold in src/ and in dist/. */
const keepModuleUrls = {
  name: "keep-module-urls",
  transform: {
    filter: { code: "import.meta" },
    handler(code, id) {
      if (!isOwn(id)) return null;
      const mark = `__urlInDist("${pathInSrc(id).replace(/ts$/, "js")}")`;
      return [...placesOfModuleUrl(parseAst(code, { lang: "ts" }))]
        .sort((a, b) => b.start - a.start)
        .reduce((text, { start, end, property }) => {
          if (property.name !== "url") throw new Error(`${id} uses import.meta.${property.name}. Use its url.`);
          return text.slice(0, start) + mark + text.slice(end);
        }, code);
    },
  },
  renderChunk(code, { fileName }) {
    const from = (file) => relative(dirname(fileName), file).replaceAll(sep, "/");
    return code.replace(URL_MARK, (_, file) => `new URL("./${from(file)}", import.meta.url).href`);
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
    plugins: [keepModuleUrls],
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    output: {
      dir: join(root, "dist"),
      chunkFileNames: "chunks/[name]-[hash].js",
      minifyInternalExports: false,
      comments: { legal: true, annotation: false, jsdoc: false },
      codeSplitting: { groups: [{ name: groupNamer(), debugName: "groups", includeDependenciesRecursively: false }] },
    },
  });
  writeFileSync(join(root, "dist/licenses.md"), licensesOf(output));
  return [...output.map(({ fileName }) => fileName), "licenses.md"];
}
