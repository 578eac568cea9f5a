import type { ReactNode } from "react";
import { useMe } from "../../app/me.js";
import { phrases } from "../../text/phrases.js";

const t = phrases({
  needsRole: ["Changing this needs the role reviewer or admin.", "Alterar isto exige o papel reviewer ou admin."],
});

/** Only a courtesy: the service judges every change. */
export function ForReviewers({ children }: { children: ReactNode }): ReactNode {
  const { can, delegate, roles } = useMe();
  const mayReview = can.decide && !delegate && (roles.includes("reviewer") || roles.includes("admin"));
  return mayReview ? children : <p className="muted">{t.needsRole}</p>;
}
