import type { TotalUse, TotalView } from "../../model/total.js";
import { isoTime, withoutAbsent } from "./values.js";

export function describeUse({ id, used, adds, sensitive, binds, roomAt }: TotalUse): string {
  const added = adds > 0 ? `, and this would make ${used + adds}` : "";
  const figures = sensitive ? "has figures that are sensitive" : `has ${used} used${added}`;
  const room = roomAt === undefined ? " Waiting will not make room." : ` There is room from ${isoTime(roomAt)}.`;
  return `The total "${id}" ${figures}.${binds ? room : ""}`;
}

export function viewUse(use: TotalUse): TotalView {
  const { id, by, used, adds, sensitive, binds, roomAt } = use;
  return withoutAbsent({
    id,
    ...(!sensitive && { by: by || undefined, used, adds }),
    binds,
    roomAt: roomAt === undefined ? undefined : isoTime(roomAt),
    text: describeUse(use),
  });
}
