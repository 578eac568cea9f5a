import { phrases } from "../../text/phrases.js";

export const runWords = phrases({
  run: ["Run", "Execução"],
  requester: ["Requester", "Solicitante"],
  health: ["Health", "Saúde"],
  replans: ["Replans", "Replanejamentos"],
  started: ["Started", "Início"],
  estimated: ["Estimated", "Estimado"],
  actual: ["Actual", "Real"],
});
