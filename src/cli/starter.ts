import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

const SCHEMA = fileURLToPath(new URL("../../schema/rumo.schema.json", import.meta.url));

const CATALOG = `# Say what can be done and what you want. Rumo works out the steps.
# With no policies, reads are allowed and every write asks you first.

capabilities:
  - id: greeting.draft
    optional: [name]
    provides: [greeting]
    latencyMs: 1
    run: { expr: "'Hello, ' + (has(facts.name) ? facts.name : 'world') + '!'" }

  - id: guestbook.sign
    requires: [greeting]
    provides: [signed]
    effect: write
    resource: guestbook.txt
    summary: "Add a line to the guest book: \${facts.greeting}"
    verify: guestbook.check
    latencyMs: 5
    run: { module: ./handlers.mjs#sign }

  - id: guestbook.check
    requires: [greeting]
    effect: read
    expect: result.found
    latencyMs: 5
    run: { module: ./handlers.mjs#check }

goals:
  - id: greet
    optional: [name]
    achieve: [signed]
`;

export const STARTER_HANDLERS = `// A handler gets the facts that its capability requires, and returns what it provides.
import { appendFile, readFile } from "node:fs/promises";

const guestbook = new URL("./guestbook.txt", import.meta.url);

export async function sign({ greeting }) {
  await appendFile(guestbook, \`\${greeting}\\n\`);
  return greeting;
}

export async function check({ greeting }) {
  const text = await readFile(guestbook, "utf8");
  return { found: text.includes(\`\${greeting}\\n\`) };
}
`;

/** A catalog's first line, which lets an editor complete and check the file. */
export function schemaLine(folder: string): string {
  return `# yaml-language-server: $schema=${encodeURI(relative(folder, SCHEMA).split(sep).join("/"))}\n`;
}

export function starterCatalog(folder: string): string {
  return schemaLine(folder) + CATALOG;
}
