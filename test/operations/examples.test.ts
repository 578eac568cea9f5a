import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, it } from "vitest";

const FILE = fileURLToPath(new URL("./examples.virtual.ts", import.meta.url));
const PRELUDE = `
  import * as library from "../../dist/index.js";
  import { capability, check, createRumo, importMcp, importOpenApi, isToolNotice } from "../../dist/index.js";
  import { createClient, type RumoClient } from "../../dist/client/index.js";
  declare const rumo: library.Rumo;
  declare const client: RumoClient;
  const roots = { library, createClient, rumo, client };`;
/** An example may use a name that it does not declare. */
const UNDECLARED = [2304, 2552, 2580, 2584, 2591, 18004];

function compile(text: string): ts.Program {
  const options = {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    lib: ["lib.es2023.d.ts"],
    strict: true,
    skipLibCheck: true,
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === FILE ? text : readFile(name));
  return ts.createProgram([FILE], options, host);
}

/** Each public function and method, with the examples that an editor shows for it. */
function publicExamples(): Map<string, string[]> {
  const program = compile(PRELUDE);
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(FILE) as ts.SourceFile;
  const roots = (source.statements.at(-1) as ts.VariableStatement).declarationList.declarations[0];
  const found = new Map<string, string[]>();
  const visit = (type: ts.Type, path: string): void => {
    for (const property of type.getProperties()) {
      const own = checker.getTypeOfSymbol(property);
      const [signature] = own.getCallSignatures();
      if (own.getConstructSignatures().length > 0) continue;
      if (signature === undefined) visit(own, `${path}${property.name}.`);
      else {
        const tags = [...property.getJsDocTags(checker), ...signature.getJsDocTags()].filter(
          ({ name }) => name === "example",
        );
        found.set(
          path + property.name,
          tags.map(({ text }) => ts.displayPartsToString(text)),
        );
      }
    }
  };
  visit(checker.getTypeAtLocation(roots), "");
  return found;
}

it("every public method has an example that an editor shows, and that fits its types", () => {
  const examples = publicExamples();
  expect([...examples.keys()]).toEqual(expect.arrayContaining(["library.check", "rumo.learn.report", "client.wait"]));
  expect([...examples].filter(([, texts]) => texts.length === 0).map(([name]) => name)).toEqual([]);

  const program = compile(
    [PRELUDE, ...[...new Set([...examples.values()].flat())].map((text) => `{ ${text} }`)].join("\n"),
  );
  const problems = program
    .getSemanticDiagnostics(program.getSourceFile(FILE))
    .filter(({ code }) => !UNDECLARED.includes(code));
  const described = ({ file, start = 0, messageText }: ts.Diagnostic): string =>
    `${file?.text.slice(start, start + 60)}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`;
  expect(problems.map(described)).toEqual([]);
});
