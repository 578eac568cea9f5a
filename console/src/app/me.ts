import { createContext, useContext } from "react";
import type { Me } from "../../../src/client/index.js";

export const MeContext = createContext<Me | undefined>(undefined);

export function useMe(): Me {
  const me = useContext(MeContext);
  if (me === undefined) throw new Error("Nobody is signed in.");
  return me;
}
