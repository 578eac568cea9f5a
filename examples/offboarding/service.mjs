// node service.mjs [port]: three pretend systems, on that port and the next two.
import { randomUUID } from "node:crypto";
import { found, isMain, ok, refuse, router, serve } from "../serve.mjs";

export const SECRET = "example-crm-secret";
const PAGE_SIZE = 100;
const STAFF = Array.from({ length: 250 }, (_, index) => `user${index + 1}@example.com`);

const removed = (existed) => (existed ? ok(undefined, 204) : refuse(404, "Not found"));

/** Lists its members a page at a time. */
export function createChat() {
  const members = new Map(STAFF.map((email, index) => [index + 1, { id: index + 1, email }]));
  function page({ query }) {
    const rest = [...members.values()].filter(({ id }) => id > Number(query.get("after")));
    return ok({ members: rest.slice(0, PAGE_SIZE), next: rest.length > PAGE_SIZE ? rest[PAGE_SIZE - 1].id : null });
  }
  const handle = router({
    "GET /members": page,
    "DELETE /members/:id": (_, id) => removed(members.delete(Number(id))),
  });
  return { handle, members };
}

/** Closes a mailbox in the background. */
export function createMail({ archiveMs = 2000 } = {}) {
  const mailboxes = new Map(STAFF.map((email) => [email, { state: "open" }]));
  function close(_, email) {
    const mailbox = mailboxes.get(email);
    if (mailbox === undefined) return found(mailbox);
    if (mailbox.state === "open") {
      mailbox.state = "archiving";
      setTimeout(() => Object.assign(mailbox, { state: "closed" }), archiveMs).unref();
    }
    return ok(mailbox, 202);
  }
  const handle = router({
    "GET /mailboxes/:email": (_, email) => found(mailboxes.get(email)),
    "DELETE /mailboxes/:email": close,
  });
  return { handle, mailboxes };
}

/** Wants an OAuth token. */
export function createCrm() {
  const users = new Set(STAFF);
  const tokens = new Set();
  function issue({ headers }) {
    if (headers.authorization !== `Basic ${btoa(`offboarding:${SECRET}`)}`) return refuse(401, "invalid_client");
    const token = randomUUID();
    tokens.add(token);
    return ok({ access_token: token, token_type: "Bearer", expires_in: 3600 });
  }
  const isSignedIn = ({ headers }) => tokens.has(headers.authorization?.replace("Bearer ", ""));
  const handle = router({
    "POST /token": issue,
    "DELETE /users/:email": (request, email) =>
      isSignedIn(request) ? removed(users.delete(email)) : refuse(401, "invalid_token"),
  });
  return { handle, users, tokens };
}

if (isMain(import.meta.url)) {
  const port = Number(process.argv[2] ?? 4013);
  const systems = [createChat(), createMail(), createCrm()];
  const [chat, mail, crm] = await Promise.all(systems.map(({ handle }, index) => serve(handle, port && port + index)));
  console.log(`export CHAT_URL=${chat.url} MAIL_URL=${mail.url} CRM_URL=${crm.url} CRM_SECRET=${SECRET}`);
}
