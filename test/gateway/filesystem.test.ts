import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it, vi } from "vitest";
import { runCli, tempProject } from "../support/cli.js";
import {
  ALLOW,
  approve,
  type ClientOptions,
  connectTo,
  FILESYSTEM,
  gatewayIn,
  noticeIn,
  PATIENTLY,
  project,
  REVISIONS,
  textIn,
} from "./harness.js";

function offeringRoots(folders: () => string[]): ClientOptions {
  return {
    capabilities: { roots: { listChanged: true } },
    prepare: (client) =>
      client.setRequestHandler("roots/list", () => ({
        roots: folders().map((each) => ({ uri: pathToFileURL(each).href })),
      })),
  };
}

describe.each(REVISIONS)("the filesystem server, to a client of %i", (revision) => {
  it("is seen through the gateway as it is directly", async () => {
    const files = tempProject({ "a.txt": "one\ntwo\n", "dot.png": "not really" });
    const direct = await connectTo([FILESYSTEM, files]);
    const gateway = await gatewayIn(
      project({ policies: ALLOW }),
      { revision },
      "--",
      process.execPath,
      FILESYSTEM,
      files,
    );

    // The revision of 2026 has no `execution`.
    const own = (await direct.client.listTools()).tools.map((tool) =>
      revision === 2025 ? tool : { ...tool, execution: undefined },
    );
    const { tools } = await gateway.client.listTools();
    expect(tools.slice(0, -2)).toEqual(own);
    expect(tools.slice(-2).map(({ name }) => name)).toEqual(["rumo_result", "rumo_repeat"]);
    expect(gateway.client.getServerCapabilities()).toEqual(direct.client.getServerCapabilities());

    const calls: [string, object][] = [
      ["read_text_file", { path: join(files, "a.txt"), head: 1 }],
      ["read_media_file", { path: join(files, "dot.png") }],
      ["read_text_file", { path: join(files, "missing.txt") }],
      ["read_text_file", { path: 7 }],
      ["directory_tree", { path: files }],
      ["write_file", { path: join(files, "b.txt"), content: "é\u0000😀" }],
      ["write_file", { path: join(files, "b.txt"), content: "é\u0000😀" }],
      ["write_file", { path: join(files, "no", "such.txt"), content: "" }],
      ["edit_file", { path: join(files, "a.txt"), edits: [{ oldText: "absent", newText: "" }] }],
    ];
    for (const [name, input] of calls) {
      const { _meta, ...through } = await gateway.call(name, input);
      expect(through, name).toEqual(await direct.call(name, input));
      expect(_meta?.["rumo/notice"]).toBeUndefined();
    }
  });

  it("is given the client's roots, and an approved write stays within those that it was asked in", async () => {
    const [cwd, first, second] = [project({}), tempProject(), tempProject()];
    const start = (root: string) =>
      gatewayIn(cwd, { revision, ...offeringRoots(() => [root]) }, "--", process.execPath, FILESYSTEM);
    const asking = await start(first);
    await expect.poll(async () => textIn(await asking.call("list_allowed_directories")), PATIENTLY).toContain(first);
    const { runId } = noticeIn(await asking.call("write_file", { path: "note.txt", content: "hello" }));
    await asking.client.close();
    await approve(runId, { cwd });

    const elsewhere = await start(second);
    const alike = noticeIn(await elsewhere.call("write_file", { path: "note.txt", content: "hello" }));
    expect(alike).toMatchObject({ runId, message: expect.stringContaining("other roots") });
    expect(textIn(await elsewhere.call("rumo_result", { runId, waitSeconds: 1 }))).toMatch(/^RUNNING.*other roots/);
    expect((await (await start(first)).call("rumo_result", { runId })).isError).toBeUndefined();
    expect(readFileSync(join(first, "note.txt"), "utf8")).toBe("hello");
    expect(existsSync(join(second, "note.txt"))).toBe(false);
  });
});

it("asks no window about a call that waits under other roots", async () => {
  const [cwd, first, second] = [project({}), tempProject(), tempProject()];
  const roots = offeringRoots(() => [second]);
  const asked = vi.fn(() => ({ action: "accept" as const }));
  const accepting: ClientOptions = {
    capabilities: { ...roots.capabilities, elicitation: {} },
    prepare: (client) => [roots.prepare?.(client), client.setRequestHandler("elicitation/create", asked)],
  };
  const notices = [];
  for (const options of [offeringRoots(() => [first]), accepting]) {
    const window = await gatewayIn(cwd, options, "--", process.execPath, FILESYSTEM);
    notices.push(noticeIn(await window.call("write_file", { path: "note.txt", content: "hello" })));
  }
  expect(notices[1]).toMatchObject({ rumo: "AWAITING_CONFIRMATION", message: expect.stringContaining("other roots") });
  expect(asked).not.toHaveBeenCalled();
});

it("takes a write for a repeat after the roots have changed", async () => {
  const [files, more] = [tempProject({ "a.txt": "x" }), tempProject()];
  const roots = [files];
  const gateway = await gatewayIn(
    project({ policies: ALLOW }),
    offeringRoots(() => roots),
    "--",
    process.execPath,
    FILESYSTEM,
  );
  const edit = () =>
    gateway.call("edit_file", { path: join(files, "a.txt"), edits: [{ oldText: "x", newText: "x+" }] });
  const isAllowed = (root: string) =>
    expect.poll(async () => textIn(await gateway.call("list_allowed_directories")), PATIENTLY).toContain(root);
  await isAllowed(files);
  await edit();
  roots.push(more);
  await gateway.client.sendRootsListChanged();
  await isAllowed(more);
  expect([noticeIn(await edit()).rumo, readFileSync(join(files, "a.txt"), "utf8")]).toEqual(["ALREADY_DONE", "x+"]);
});

it("shows the approver the path of a long text, and the model a guard's error as the server gave it", async () => {
  const files = tempProject();
  const run = { tool: { name: "read_text_file", arguments: { path: "${facts.input.path}" } } };
  const constraints = [{ id: "read", before: "edit_file", expression: 'facts.file.content != ""' }];
  const cwd = project({
    tools: { edit_file: {} },
    capabilities: [{ id: "get", provides: ["file"], run }],
    constraints,
  });
  const gateway = await gatewayIn(cwd, { env: { PROJECT_ROOT: files } }, "--", process.execPath, FILESYSTEM, files);
  const path = join(files, "target.txt");
  const { runId } = noticeIn(await gateway.call("write_file", { content: "word ".repeat(3000), path }));
  expect((await runCli(["show", runId], { cwd })).stdout).toContain("target.txt");
  expect(noticeIn(await gateway.call("edit_file", { path, edits: [] })).message).toContain(path);
});

it("passes a change of roots on", async () => {
  const [first, second] = [tempProject(), tempProject()];
  writeFileSync(join(second, "b.txt"), "second");
  let root = first;
  const gateway = await gatewayIn(
    project({}),
    offeringRoots(() => [root]),
    "--",
    process.execPath,
    FILESYSTEM,
  );
  await expect.poll(async () => textIn(await gateway.call("list_allowed_directories")), PATIENTLY).toContain(first);
  root = second;
  await gateway.client.sendRootsListChanged();
  await expect
    .poll(async () => textIn(await gateway.call("read_text_file", { path: "b.txt" })), PATIENTLY)
    .toBe("second");
});
