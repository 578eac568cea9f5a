import type { Suggestion } from "../../api/learning.js";
import { visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";

const PATTERNS: Readonly<Record<string, string | undefined>> = phrases({
  synonym: ["A phrase is misunderstood", "Uma frase é mal entendida"],
  term: ["A word causes confusion", "Uma palavra causa confusão"],
  "unclear-phrase": ["A phrase needs clarifying", "Uma frase pede esclarecimento"],
  "unclear-intent": ["An intent needs clarifying", "Uma intenção pede esclarecimento"],
  "repeated-question": ["The agent keeps asking", "O agente repete uma pergunta"],
  reference: ["A reference is ambiguous", "Uma referência é ambígua"],
  "repeated-error": ["A call keeps failing", "Uma chamada falha com frequência"],
  "frequent-sequence": ["Calls often come together", "Chamadas costumam vir juntas"],
  "knowledge-gap": ["Searches find little", "As buscas acham pouco"],
  "poor-documentation": ["Users must ask about a capability", "Uma capacidade gera dúvidas"],
  "ui-gap": ["An element cannot be used", "Um elemento não pode ser usado"],
  "avoidable-model-call": ["A model call is avoidable", "Uma chamada de modelo é evitável"],
  "cacheable-question": ["An answer could be kept", "Uma resposta poderia ser guardada"],
});

/** What was found, and where. A pattern that the console does not know reads as it is. */
export function titleOf({ pattern, summary }: Suggestion): string {
  const found = PATTERNS[pattern] ?? pattern;
  return visible(summary ? `${found}: ${summary}` : found);
}
