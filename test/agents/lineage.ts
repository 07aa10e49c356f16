/** Every session as `[id, title, mode]`, followed by its edge and its parent if it has them. */
export async function family(w) {
  const sessions = await sessionsOf(w);
  return sessions.map(({ nativeId, title, mode, edge, parent }) => [
    nativeId,
    title,
    mode,
    ...(edge ? [edge, sessions.find(({ id }) => id === parent).nativeId] : []),
  ]);
}

export async function sessionsOf(w) {
  await w.sync();
  return w.api.sessions().toSorted((a, b) => (a.nativeId < b.nativeId ? -1 : 1));
}

export const promptsWithChanges = (w, session = 'a') => w.api.turnGroups(session).map(({ prompt }) => prompt);
