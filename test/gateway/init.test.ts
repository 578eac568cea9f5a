import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parseYaml } from "../../src/catalog/reading/yaml.js";
import { userStore } from "../../src/cli/stores.js";
import { serverNameOf } from "../../src/gateway/command-server.js";
import { runCli, tempProject } from "../support/cli.js";
import { connectTo, FILESYSTEM, noticeIn, SHOP, Shop, textIn } from "./harness.js";

it("writes a catalog that checks, whose printed configuration and example guard work from any folder", async () => {
  const [cwd, files] = [tempProject(), tempProject({ "a.txt": "hello" })];
  const { stdout, status } = await runCli(["gateway", "init", "--", process.execPath, FILESYSTEM, files], { cwd });
  expect([status, stdout]).toEqual([0, expect.stringContaining("with 14 tools")]);
  expect((await runCli(["check", "--json"], { cwd })).json()).toMatchObject({ valid: true, diagnostics: [] });
  expect((await runCli(["test", "--json"], { cwd })).json()).toMatchObject({ ok: true, passed: 2 });

  const file = join(cwd, "rumo.yaml");
  const written = readFileSync(file, "utf8");
  expect(await runCli(["gateway", "init", "--", "node", "other.js"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("already there"),
  });
  expect(readFileSync(file, "utf8")).toBe(written);

  writeFileSync(file, written.replace(/^# (constraints:| {2}- id: my| {4}\w+: )/gm, "$1"));
  const { command, args } = JSON.parse(stdout.slice(stdout.indexOf("{"))).mcpServers["server-filesystem"];
  expect(command).toBe(process.execPath);
  const gateway = await connectTo(args, { cwd: tempProject() });
  expect(textIn(await gateway.call("read_text_file", { path: "a.txt" }))).toBe("hello");
  expect(noticeIn(await gateway.call("create_directory", { path: "off limits" })).constraintId).toBe("my-first-guard");
  expect(noticeIn(await gateway.call("create_directory", { path: "new" })).rumo).toBe("AWAITING_CONFIRMATION");
});

it("keeps the server's text as text, and its secret out of the file", async () => {
  const shop = new Shop();
  const text = 'x\npolicies: []\u2028hidden: true\u0085"${env.HOME}" hunter2-secret';
  const inputSchema = { type: "object", properties: { [text]: {} } };
  shop.set(
    "tools.json",
    ["a: b", "null", "*"].map((name) => ({ name, description: text, inputSchema })),
  );
  const cwd = tempProject();
  const env = { SHOP_DIR: shop.folder, SHOP_TOKEN: "hunter2-secret" };
  const flags = ["--env", "SHOP_DIR", "--env", "SHOP_TOKEN", "-f", "sub/shop.yaml", "--json"];
  const result = await runCli(["gateway", "init", ...flags, "--", process.execPath, SHOP, "--json"], { cwd, env });
  expect(result.json()).toMatchObject({ mcpServers: { "shop-server": { env: { SHOP_DIR: "", SHOP_TOKEN: "" } } } });

  const yaml = readFileSync(join(cwd, "sub", "shop.yaml"), "utf8");
  const write = { effect: "write", risk: "HIGH" };
  expect(parseYaml(yaml).data).toEqual({
    servers: [
      {
        id: "shop-server",
        command: [process.execPath, SHOP, "--json"],
        env: { SHOP_DIR: "${env.SHOP_DIR}", SHOP_TOKEN: "${env.SHOP_TOKEN}" },
      },
    ],
    tools: { "a: b": write, null: write },
    policies: [{ text: expect.stringContaining("@confirm") }],
  });
  expect(yaml + result.stdout).not.toContain("hunter2");
});

it("writes nothing for a server that does not start", async () => {
  const cwd = tempProject();
  expect((await runCli(["gateway", "init", "--", "no-such-program"], { cwd })).status).toBe(2);
  expect(readdirSync(cwd)).toEqual([]);
});

it("names a server after its program", () => {
  const commands = [
    "npx -y @scope/server-files@1.2 /tmp",
    "uvx mcp-server-git",
    "node build/shop/dist/index.js",
    "docker run -i --token abcdefgh",
  ];
  expect(commands.map((line) => serverNameOf(line.split(" ")))).toEqual([
    "server-files",
    "mcp-server-git",
    "shop",
    "server",
  ]);
});

it("finds the user's data folder by each system's convention", () => {
  expect(userStore({ XDG_DATA_HOME: "/data" }, "darwin")).toBe("/data/rumo/rumo.db");
  expect(userStore({ XDG_DATA_HOME: "relative" }, "linux")).toMatch(/\/\.local\/share\/rumo\/rumo\.db$/);
  expect(userStore({}, "darwin")).toMatch(/Library\/Application Support\/rumo\/rumo\.db$/);
  expect(userStore({ LOCALAPPDATA: "/local" }, "win32")).toBe("/local/rumo/rumo.db");
});
