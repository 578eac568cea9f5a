import { phrases } from "./phrases.js";

/** Words that several pages use. */
export const common = phrases({
  goal: ["Goal", "Meta"],
  status: ["Status", "Situação"],
  step: ["Step", "Etapa"],
  steps: ["Steps", "Etapas"],
  capability: ["Capability", "Capacidade"],
  effect: ["Effect", "Efeito"],
  risk: ["Risk", "Risco"],
  latency: ["Latency", "Latência"],
  cost: ["Cost", "Custo"],
  confidence: ["Confidence", "Confiança"],
  reason: ["Reason", "Motivo"],
  tasks: ["Tasks", "Tarefas"],
  history: ["History", "Histórico"],
  all: ["All", "Tudo"],
  yes: ["Yes", "Sim"],
  no: ["No", "Não"],
  back: ["Back", "Voltar"],
  approve: ["Approve", "Aprovar"],
  reject: ["Reject", "Rejeitar"],
  showMore: ["Show more", "Mostrar mais"],
  ownPlan: ["Submitted plan", "Plano enviado"],
});
