import type { Principal } from "../../model/principal.js";

/** Who a request comes from. Only a credential fills it. */
export interface Caller extends Principal {
  /** Its key may act for other users of the tenant. */
  delegate?: boolean;
}
