import { createRumo } from "rumo";
import { bankTools, SETTINGS } from "../bank.js";
import type { Reply, Start, Transfer } from "../way-in.js";

export const start: Start = async ({ catalog, bankUrl }) => {
  const rumo = await createRumo({ catalog });
  const [, governed] = bankTools(bankUrl).map(({ name, execute }) => rumo.governFunction(name, execute, SETTINGS));
  const transfer = async (input: Transfer, scope: string): Promise<Reply> => ({
    told: (await governed(input, { user: "ana", scope })) as Reply["told"],
    saved: JSON.stringify([input, scope]),
  });
  return { transfer, resume: (saved) => transfer(...(JSON.parse(saved) as [Transfer, string])), close: rumo.close };
};
