import { createRumo, isToolNotice } from "rumo";

const rumo = await createRumo();
const pay = rumo.governFunction("pay", async ({ sum }: { sum: number }, { runId }) => ({ sum, runId }), {
  risk: "HIGH",
});
const paid = await pay({ sum: 1 }, { user: "ana", roles: ["clerk"], scope: "chat", repeatOf: "run" });
export const sum: number | undefined = isToolNotice(paid) ? undefined : paid.sum;
if (isToolNotice(paid) && paid.rumo === "AWAITING_CONFIRMATION") await rumo.wait(paid.runId);
if (isToolNotice(paid)) await pay({ sum: 1 }, { repeatOf: paid.runId });

// @ts-expect-error It may be a notice.
paid.sum;
// @ts-expect-error The input keeps its type.
await pay({ sum: "1" });
