import { graphAgent, toolNodeGraph } from "../graphs.js";

export const start = graphAgent(toolNodeGraph);
