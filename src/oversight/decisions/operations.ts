export const decisionOperations = {};
