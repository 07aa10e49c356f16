/** The index that finds sessions by their words. */
export const SEARCH = `
`;
