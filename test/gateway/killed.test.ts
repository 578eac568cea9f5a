import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { CLI, runCli, tempProject } from "../support/cli.js";
import { ALLOW, FILESYSTEM, gatewayIn, noticeIn, PATIENTLY, project, Shop, textIn } from "./harness.js";

/** Makes the real filesystem server stop just after it has changed a file and before it replies, until `go` exists. */
const STALL = `
import { existsSync, promises, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
const { rename } = promises;
promises.rename = async (...paths) => {
  await rename(...paths);
  writeFileSync(new URL("pid", import.meta.url), String(process.pid));
  while (!existsSync(new URL("go", import.meta.url))) await sleep(20);
};`;

/** Each time that this edit is made, the file has one more "+". */
function filesystem() {
  const control = new Shop();
  const files = tempProject({ "count.txt": "count" });
  writeFileSync(join(control.folder, "stall.mjs"), STALL);
  const command = [process.execPath, "--import", join(control.folder, "stall.mjs"), FILESYSTEM, files];
  const path = join(files, "count.txt");
  return {
    control,
    cwd: project({ servers: [{ id: "files", command }], policies: ALLOW }),
    edit: { path, edits: [{ oldText: "count", newText: "count+" }] },
    content: () => readFileSync(path, "utf8"),
    stalled: () => expect.poll(() => control.pid, PATIENTLY).toBeGreaterThan(0),
  };
}

describe("during a write to the filesystem server, nothing is sent twice", () => {
  it("when the client cancels", async () => {
    const { control, cwd, edit, content, stalled } = filesystem();
    const gateway = await gatewayIn(cwd);
    const cancelling = new AbortController();
    const first = gateway.client.callTool({ name: "edit_file", arguments: edit }, { signal: cancelling.signal });
    await stalled();
    cancelling.abort();
    await expect(first).rejects.toThrow();
    const second = gateway.call("edit_file", edit);
    control.set("go");
    expect([noticeIn(await second).rumo, content()]).toEqual(["ALREADY_DONE", "count+"]);
  });

  it("when the client is killed", async () => {
    const { control, cwd, edit, content, stalled } = filesystem();
    const script = `
      import { Client } from "@modelcontextprotocol/client";
      import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
      const client = new Client({ name: "doomed", version: "1" });
      await client.connect(new StdioClientTransport(${JSON.stringify({ command: process.execPath, args: [CLI, "gateway"], cwd })}));
      await client.callTool(${JSON.stringify({ name: "edit_file", arguments: edit })});`;
    const client = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "ignore" });
    onTestFinished(() => void client.kill("SIGKILL"));
    await stalled();
    client.kill("SIGKILL");
    const second = (await gatewayIn(cwd)).call("edit_file", edit);
    control.set("go");
    expect([noticeIn(await second).rumo, content()]).toEqual(["ALREADY_DONE", "count+"]);
  });

  it.each(["gateway", "server"])("when the %s is killed", async (victim) => {
    const { control, cwd, edit, content, stalled } = filesystem();
    const first = await gatewayIn(cwd);
    const lost = first.call("edit_file", edit).catch(() => undefined);
    await stalled();
    process.kill(victim === "gateway" ? first.pid : control.pid, "SIGKILL");
    await lost;
    control.set("go");

    const gateway = victim === "gateway" ? await gatewayIn(cwd) : first;
    const { rumo, runId } = noticeIn(await gateway.call("edit_file", edit));
    expect(rumo).toBe("IN_DOUBT");
    expect(noticeIn(await gateway.call("edit_file", { ...edit, dryRun: false })).rumo).toBe("BLOCKED");
    expect(textIn(await gateway.call("rumo_repeat", { runId }))).toContain("has not ended");

    await runCli(["settle", runId, "applied", "--reason", "I looked."], { cwd });
    expect(noticeIn(await gateway.call("rumo_result", { runId })).rumo).toBe("ALREADY_DONE");
    await gateway.names();
    expect([noticeIn(await gateway.call("edit_file", edit)).rumo, content()]).toEqual(["ALREADY_DONE", "count+"]);
  });
});

it("leaves a write in doubt as soon as a server on HTTP dies in the middle of it", async () => {
  const shop = new Shop();
  const gateway = await gatewayIn(project({ servers: [{ id: "shop", url: await shop.listen() }], policies: ALLOW }));
  const call = gateway.call("pay", { slow: true });
  await expect.poll(() => shop.payments, PATIENTLY).toHaveLength(1);
  process.kill(shop.pid, "SIGKILL");
  expect(noticeIn(await call).rumo).toBe("IN_DOUBT");
  expect(noticeIn(await gateway.call("pay", { slow: true })).rumo).toBe("IN_DOUBT");
  expect(shop.payments).toHaveLength(1);
});
