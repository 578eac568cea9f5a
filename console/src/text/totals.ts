import type { TotalView } from "../../../src/model/total.js";
import { dateTime, number } from "./format.js";
import { phrases } from "./phrases.js";

const t = phrases({
  of: [(id: string, by: string) => `${id}, for ${by}`, (id: string, by: string) => `${id}, de ${by}`],
  used: [(used: string) => `${used} used.`, (used: string) => `${used} em uso.`],
  adds: [
    (adds: string, sum: string) => `This adds ${adds}, which makes ${sum}.`,
    (adds: string, sum: string) => `Isto soma ${adds}, o que dá ${sum}.`,
  ],
  withheld: ["its figures are withheld.", "seus valores não são exibidos."],
  room: [(time: string) => `There is room from ${time}.`, (time: string) => `Há espaço a partir de ${time}.`],
});

/** From its figures, since the service's own sentence is in English and in UTC. */
export function totalInWords({ id, by, used, adds, roomAt }: TotalView): string {
  const sentences = [
    used === undefined ? t.withheld : t.used(number(used)),
    used !== undefined && adds && t.adds(number(adds), number(used + adds)),
    roomAt && t.room(dateTime(roomAt)),
  ];
  return `${by ? t.of(id, by) : id}: ${sentences.filter(Boolean).join(" ")}`;
}
