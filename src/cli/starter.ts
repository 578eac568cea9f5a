import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { toJson } from "./terminal/json.js";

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

const CASES = `# \`rumo test\` runs these in memory. No handler but \`expr\` is called, so the guest book stays as it is.

cases:
  - name: nothing is written until you confirm
    goal: greet
    expect: { status: AWAITING_CONFIRMATION, writes: [] }

  - name: a confirmed greeting is written and checked
    goal: greet
    input: { name: Ada }
    results: { guestbook.check: { found: true } }
    approve: [{ user: local }]
    expect:
      status: COMPLETED
      plan: [greeting.draft, guestbook.sign, guestbook.check]
      writes: [guestbook.sign]

  - name: a write that times out, and that its check cannot find, is left to a person
    goal: greet
    failures: { guestbook.sign: TIMEOUT }
    results: { guestbook.check: { found: false } }
    approve: [{ user: local }]
    expect: { status: REQUIRES_REVIEW }
`;

/** A file's first line, which lets an editor complete and check it. */
export function schemaLine(folder: string, name = "rumo.schema.json"): string {
  const schema = fileURLToPath(new URL(`../../schema/${name}`, import.meta.url));
  return `# yaml-language-server: $schema=${encodeURI(relative(folder, schema).split(sep).join("/"))}\n`;
}

export function starterCatalog(folder: string): string {
  return schemaLine(folder) + CATALOG;
}

export function starterCases(folder: string, cases = CASES): string {
  return schemaLine(folder, "test.schema.json") + cases;
}

/** For a catalog that `gateway init` wrote, and one of its writes. */
export function gatewayCases(folder: string, tool: string): string {
  const cases = `# \`rumo test\` runs these in memory, and starts no server. Add a case for each rule that you write.
# A tool that only its server calls a read needs: settings: { effect: read }

defaults:
  tool: ${toJson(tool)}
  input: {}

cases:
  - name: a write waits for your yes
    expect: { status: AWAITING_CONFIRMATION, writes: [] }

  - name: it is sent once you approve
    approve: [{ user: local }]
    expect: { status: COMPLETED }
`;
  return starterCases(folder, cases);
}
