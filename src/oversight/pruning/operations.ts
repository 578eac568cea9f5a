export const pruningOperations = {};
