import { tmpdir } from "node:os";
import { describe, expect, it, vi } from "vitest";
import { failureOf, resultOf, type Subject, serve, subject } from "./harness.js";

const command = (argv: string[], env = {}): Subject => subject({ kind: "command", argv, cwd: tmpdir() }, { env });
const shell = (script: string, env = {}): Subject => command(["sh", "-c", script], env);

describe("a command handler", () => {
  it("reads its input as JSON and answers in JSON, text or nothing", async () => {
    expect(resultOf(await command(["cat"]).call({ a: [1], n: 2n ** 63n }))).toEqual({ a: [1], n: 2n ** 63n });
    expect(resultOf(await shell("echo $RUMO_IDEMPOTENCY_KEY $A", { A: "b" }).call())).toBe("key b");
    expect(resultOf(await command(["true"]).call({ unread: "x".repeat(1_000_000) }))).toBeNull();
  });

  it("gets a batch on standard input", async () => {
    expect((await command(["cat"]).batch([{ a: 1 }, { a: 2 }])).map(resultOf)).toEqual([{ a: 1 }, { a: 2 }]);
  });

  it("passes a value as one argument, with no shell", async () => {
    const v = "a b; $(echo c) *";
    expect(resultOf(await command(["printf", "<%s>", "${facts.v}"]).call({ v }))).toBe(`<${v}>`);
  });

  it.each([
    [["echo", "${facts.v}"], "-n"],
    [["echo", "${facts.v}-n"], ""],
    [["echo", "${facts.v}", "--"], "-n"],
    [["echo", "${facts.v}"], "a\0b"],
    [["${facts.v}"], "true"],
    [["/nonexistent/program"], ""],
  ])("does not start %j with %j", async (argv, v) => {
    expect(failureOf(await command(argv).call({ v }))).toMatchObject({ delivery: "unsent", transient: false });
  });

  it("allows a dash after -- and inside an option", async () => {
    const outcome = await command(["echo", "a", "--n=${facts.v}", "--", "${facts.v}"]).call({ v: "-1" });
    expect(resultOf(outcome)).toBe("a --n=-1 -- -1");
  });

  it.each([
    ["exit 117", "refused"],
    ["exit 1", "errored"],
    ["kill -9 $$", "unknown"],
    ["head -c 40000000 /dev/zero", "unknown"],
  ])("after `%s` is %s", async (script, delivery) => {
    expect(failureOf(await shell(script).call())).toMatchObject({ delivery, transient: false });
  });

  it("quotes standard error without env values", async () => {
    const outcome = await shell('echo "bad $API_KEY" >&2; exit 3', { API_KEY: "s3cr3t" }).call();
    expect(failureOf(outcome).message).toBe("The command exited with status 3: bad [env.API_KEY]");
  });

  it("ends with its children on an abort", async () => {
    let connected = true;
    const server = await serve((_, response) => {
      response.on("close", () => {
        connected = false;
      });
      return "hang";
    });
    const env = { NODE: process.execPath, URL: server.url };
    const invocation = shell(`"$NODE" -e 'http.get(process.env.URL)' & wait`, env).start();
    await vi.waitFor(() => expect(server.requests).toHaveLength(1), 10_000);
    invocation.abort();
    expect(failureOf((await invocation.outcomes)[0]).delivery).toBe("unknown");
    await vi.waitFor(() => expect(connected).toBe(false), 10_000);
  }, 20_000);
});
