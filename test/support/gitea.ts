import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { freePort, spawned, type TestServer } from "./servers.js";

const run = promisify(execFile);

/** So that a few records fill several pages. */
export const PAGE_SIZE = 3;

/** SQLite in one folder, on loopback, with everything off that would call out or listen elsewhere. */
function settings(port: number): string {
  return `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[api]
DEFAULT_PAGING_NUM = ${PAGE_SIZE}
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[log]
LEVEL = Fatal
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[federation]
ENABLED = false
[migrations]
ALLOWED_DOMAINS = none.invalid
[mirror]
ENABLED = false
[oauth2]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
`;
}

/** A Gitea with one user, an administrator, whose token this is. */
export async function startGitea(program: string): Promise<TestServer & { token: string }> {
  const folder = mkdtempSync(join(tmpdir(), "rumo-gitea-"));
  const port = await freePort();
  const address = `http://127.0.0.1:${port}`;
  writeFileSync(join(folder, "app.ini"), settings(port));
  // The git that was installed with it comes first, for this process alone.
  const env = { PATH: `${dirname(realpathSync(program))}${delimiter}${process.env.PATH}`, HOME: folder };
  const where = ["--work-path", folder, "--config", join(folder, "app.ini")];
  const answers = () => fetch(`${address}/api/healthz`).then(({ ok }) => ok);
  const server = await spawned(folder, address, [program, "web", ...where], env, answers);
  try {
    const user = ["--admin", "--username", "rumo", "--email", "rumo@example.test", "--random-password"];
    const token = ["--access-token", "--access-token-scopes", "all", "--must-change-password=false"];
    const { stdout } = await run(program, ["admin", "user", "create", ...where, ...user, ...token], { env });
    return { ...server, token: /\b[0-9a-f]{40}\b/.exec(stdout)?.[0] ?? "" };
  } catch (error) {
    await server.remove();
    throw error;
  }
}
