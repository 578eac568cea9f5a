// Whole processes, from their start to their exit, taking turns; then the weight of an installation.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { printPackageWeight } from "../support/package-weight.js";

const ROUNDS = 21;
const folder = mkdtempSync(join(tmpdir(), "rumo-startup-"));
const program = (text: string): string[] => ["--input-type=module", "--eval", text];

const POLICY = `{ policies: [{ text: "permit (principal, action, resource);" }] }`;
const FIRST_CALL = `
  import { createRumo } from "rumo";
  const rumo = await createRumo({ db: \`\${process.env.FOLDER}/\${process.pid}.db\`, catalog: ${POLICY} });
  console.log(await rumo.governFunction("pay", () => "paid")({ sum: 1 }));
  await rumo.close();`;
const PLAN = "plan release -f examples/work-permit/rumo.yaml --input permitId=WP-1001 --role technician";

const WORK = [
  { name: "Node.js alone", args: program("") },
  { name: '`import "@langchain/langgraph"`', args: program('import "@langchain/langgraph";') },
  { name: '`import "rumo"`', args: program('import "rumo";') },
  {
    name: "Import, `createRumo` and a first write under Cedar, to a new store",
    args: program(FIRST_CALL),
    prints: "paid",
  },
  { name: "`rumo --version`", args: ["dist/cli/main.js", "--version"] },
  {
    name: "`rumo plan` on the work permit",
    args: ["dist/cli/main.js", ...PLAN.split(" ")],
    prints: "Plan for release",
  },
].map((work) => ({ ...work, times: [] as number[] }));

function measure(): void {
  const env = { ...process.env, FOLDER: folder, SST_URL: "http://127.0.0.1:4010", NO_COLOR: "1" };
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const { name, args, prints = "", times } of WORK) {
      const start = performance.now();
      const { status, stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8" });
      times.push(performance.now() - start);
      if (status !== 0 || !stdout.includes(prints)) throw new Error(`${name} failed: ${stdout}${stderr}`);
    }
  }
}

function print(): void {
  const medians = WORK.map(({ times }) => times.sort((a, b) => a - b)[ROUNDS >> 1] ?? 0);
  const [node = 0, langGraph = 0] = medians;
  console.log("| A whole process | Median ms | Share of LangGraph's import | The same, less Node.js's own start |");
  console.log("|---|--:|--:|--:|");
  for (const [index, ms] of medians.entries()) {
    const shares = [ms / langGraph, (ms - node) / (langGraph - node)].map((share) => share.toFixed(2));
    console.log(`| ${WORK[index]?.name} | ${ms.toFixed(0)} | ${shares.join(" | ")} |`);
  }
}

try {
  measure();
  print();
  printPackageWeight(folder);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
