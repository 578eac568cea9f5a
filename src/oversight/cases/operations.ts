export const caseOperations = {};
