// node service.mjs [port] [permits]: a pretend safety system. Seven permits in ten qualify for release.
import { found, isMain, ok, router, serve } from "../serve.mjs";

const PAGE_SIZE = 500;

function newPermit(index) {
  const id = `WP-${index + 1}`;
  const lastDigit = index % 10;
  return [id, { id, status: lastDigit === 9 ? "DRAFT" : "APPROVED", trained: lastDigit !== 7 && lastDigit !== 8 }];
}

export function createSafetySystem(count = 1000) {
  const permits = new Map(Array.from({ length: count }, (_, index) => newPermit(index)));
  const released = [];
  const queued = [];
  const entriesByKey = new Map();

  function listOpen({ query }) {
    const open = [...permits.values()].filter(({ status }) => status !== "RELEASED");
    const start = (Number(query.get("page")) - 1) * PAGE_SIZE;
    return ok({ permits: open.slice(start, start + PAGE_SIZE).map(({ id }) => ({ id })) });
  }

  function release(permitId) {
    const permit = permits.get(permitId);
    if (permit?.status !== "APPROVED") return { error: `${permitId} is not approved` };
    permit.status = "RELEASED";
    released.push(permitId);
    return { permitId };
  }

  /** One entry for each item. An item whose key has been seen gets its first entry again. */
  const forEachItem =
    (apply) =>
    ({ json: { items, keys } }) =>
      ok(
        items.map(({ permitId }, index) => {
          if (!entriesByKey.has(keys[index])) entriesByKey.set(keys[index], apply(permitId));
          return entriesByKey.get(keys[index]);
        }),
      );

  const handle = router({
    "GET /permits": listOpen,
    "GET /permits/:id": (_, id) => found(permits.get(id)),
    "POST /releases": forEachItem(release),
    "POST /reviews": forEachItem((permitId) => ({ place: queued.push(permitId) })),
    "GET /totals": () => ok({ released: released.length, queued: queued.length }),
  });
  return { handle, permits, released, queued };
}

if (isMain(import.meta.url)) {
  const { handle } = createSafetySystem(Number(process.argv[3] ?? 1000));
  const { url } = await serve(handle, Number(process.argv[2] ?? 4016));
  console.log(`export SST_URL=${url}`);
}
