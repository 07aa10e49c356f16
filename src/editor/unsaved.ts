import * as vscode from 'vscode';
import { allTabs } from './diffs/tabs';

/** Looks at tabs as well as documents, because an image or hex editor has no document that we can see. */
export function unsavedUris(): vscode.Uri[] {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  const inTabs = allTabs().flatMap(({ isDirty, input }) =>
    isDirty && input instanceof vscode.TabInputCustom ? [input.uri] : [],
  );
  const inDocuments = [...textDocuments, ...notebookDocuments].flatMap(({ isDirty, uri }) =>
    isDirty ? [uri] : [],
  );
  return [...inDocuments, ...inTabs].filter(({ scheme }) => scheme === 'file');
}
