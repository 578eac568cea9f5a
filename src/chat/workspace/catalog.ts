import { z } from "zod";
import type { GovernedTool } from "../../calls/tool.js";
import type { ToolSettings } from "../../calls/tool-settings.js";
import type { HandlerContext } from "../../model/handler.js";
import type { Principal } from "../../model/principal.js";
import { parseInput } from "../../plan-mode/inputs.js";
import { listFolder, readPage, requireNoSecret, searchFolder } from "./browsing.js";
import { LONGEST_COMMAND_MS, RUN_COMMAND, runInFolder } from "./commands.js";
import { editedText, placeToWrite } from "./editing.js";
import type { Folder } from "./folder.js";
import { SecretFileError } from "./secret-files.js";
import { LARGEST_FILE, refusingFileErrors, replaceFile } from "./text-files.js";

export const READ_FILE = "workspace.read";

export interface WorkspaceTool {
  tool: GovernedTool;
  description: string;
  input: z.ZodType;
  /**
   * The input as policy and the approver are to see it. It refuses what is bound to fail, so nobody is asked in vain,
   * and asks the person before it reads a file that usually holds secrets.
   */
  prepare(given: unknown, by: Principal): Promise<object>;
}

interface Definition<Input> {
  id: string;
  description: string;
  input: z.ZodType<Input>;
  settings: ToolSettings;
  check?(input: NoInfer<Input>, by: Principal): unknown;
  run(input: Input, context: HandlerContext): unknown;
}

const path = z.string().min(1).max(1000).describe("Relative to the workspace.");
const offset = z.int().min(0).default(0).describe("The `nextOffset` of the page before.");
const text = z
  .string()
  .max(LARGEST_FILE)
  .refine((each) => !/\p{Surrogate}/u.test(each), "Holds half of a character");
const word = z.string().refine((each) => !each.includes("\0"), "Holds a NUL character");

const resource = "file/${facts.input.path}";
const READING: ToolSettings = { effect: "read", resource };
const writing = (verb: string): ToolSettings => ({ risk: "MEDIUM", resource, summary: `${verb} \${facts.input.path}` });

function toolIn<Input extends { path: string }>(folder: Folder, definition: Definition<Input>): WorkspaceTool {
  const { id, description, input, settings, check, run } = definition;
  const isRead = settings.effect === "read";
  const tool: GovernedTool = {
    name: id,
    // A write that was confirmed for one folder is not confirmed for another.
    settings: { origin: folder.root, domain: "workspace", ...settings },
    code: String(run),
    schema: () => null,
    declared: { description, untrusted: isRead || id === RUN_COMMAND, runsAgentCode: id === RUN_COMMAND },
    execute(given, context) {
      const parsed = input.parse(given);
      return refusingFileErrors(parsed.path, () => run(parsed, context));
    },
  };
  return {
    tool,
    description,
    input,
    async prepare(given, by) {
      const parsed = parseInput(input, given);
      const checked = (): object =>
        refusingFileErrors(parsed.path, () => {
          const access = isRead || id === RUN_COMMAND ? "read" : "write";
          const prepared = { ...parsed, path: folder.canonical(parsed.path, access) };
          check?.(prepared, by);
          return prepared;
        });
      try {
        return checked();
      } catch (error) {
        if (error instanceof SecretFileError && (await folder.askToRead(error.path))) return checked();
        throw error;
      }
    },
  };
}

/** `mayRead` keeps a search from showing a file that policy would not let the agent read. */
export function workspaceTools(folder: Folder, mayRead: (by: Principal, path: string) => boolean): WorkspaceTool[] {
  // Nobody is asked about a file that policy denies anyway.
  const checkReading = (input: { path: string }, by: Principal): unknown =>
    mayRead(by, input.path) && requireNoSecret(folder, input.path);
  return [
    toolIn(folder, {
      id: "workspace.list",
      description: "Lists a folder. The names of folders end in a slash.",
      input: z.strictObject({ path: path.default("."), offset }),
      settings: READING,
      run: (input) => listFolder(folder, input.path, input.offset),
    }),
    toolIn(folder, {
      id: READ_FILE,
      description: "Reads a text file, a page at a time.",
      input: z.strictObject({ path, offset }),
      settings: READING,
      check: checkReading,
      run: (input) => readPage(folder, input.path, input.offset),
    }),
    toolIn(folder, {
      id: "workspace.search",
      description: "Finds the lines that hold a text, in any letter case. The text is no pattern.",
      input: z.strictObject({ text: z.string().min(1).max(1000), path: path.default(".") }),
      settings: READING,
      check: checkReading,
      run: (input, { principal, signal }) =>
        searchFolder(folder, input, { mayRead: (file) => mayRead(principal, file), signal }),
    }),
    toolIn(folder, {
      id: "workspace.write",
      description: "Creates a file, with its folders, or replaces the whole of one.",
      input: z.strictObject({ path, content: text }),
      settings: writing("Create or replace"),
      check: (input) => placeToWrite(folder, input.path),
      run(input) {
        replaceFile(placeToWrite(folder, input.path), input.content);
        return { written: input.path };
      },
    }),
    toolIn(folder, {
      id: "workspace.edit",
      description: "Replaces a text that occurs exactly once in a file.",
      input: z.strictObject({ path, oldText: text.min(1), newText: text }),
      settings: writing("Edit"),
      // Whether `oldText` is there says something of the file, and policy has yet to judge the edit.
      check: (input, by) => (mayRead(by, input.path) ? editedText(folder, input) : placeToWrite(folder, input.path)),
      run(input) {
        replaceFile(placeToWrite(folder, input.path), editedText(folder, input));
        return { edited: input.path };
      },
    }),
    toolIn(folder, {
      id: RUN_COMMAND,
      description: "Runs a program, with no shell, once the user has confirmed it. It counts as a write.",
      input: z.strictObject({
        command: z
          .array(word)
          .min(1)
          .refine(([program]) => program !== "", "Names no program"),
        path: path.default(".").describe("The folder to run it in."),
        timeoutMs: z.int().min(1).max(LONGEST_COMMAND_MS).default(120_000),
      }),
      settings: {
        risk: "HIGH",
        resource: "command/${facts.input.command[0]}",
        summary: "Run a command with all of your rights. It is not sandboxed.",
        timeoutMs: LONGEST_COMMAND_MS + 10_000,
      },
      check: (input) => folder.locateFolder(input.path),
      run: (input) => runInFolder(folder.locateFolder(input.path), input.command, input.timeoutMs),
    }),
  ];
}
