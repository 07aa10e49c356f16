/** What led to a turn. */
export const CAUSES = `
`;
