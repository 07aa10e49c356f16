/** Whose the lines of a file were, for when its contents have expired. */
export const LASTING_BLAME = `
`;
