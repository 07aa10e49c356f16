import { applyEdits, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { Refusal } from '../../model/refusal';

/**
 * A strict JSON object with its exact text. Edits return a new document and touch no other character, and
 * `remove` is the exact inverse of `append`. (jsonc-parser's own `modify` reformats neighbouring lines.)
 */
export class JsonDocument {
  readonly root: Node;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    const errors: ParseError[] = [];
    // A space in place of the byte order mark keeps the offsets.
    const root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { disallowComments: true });
    if (errors[0]) throw this.refusal(errors[0].offset, describeError(errors[0], text));
    if (root?.type !== 'object') throw this.refusal(root?.offset ?? 0, 'the settings must be a JSON object');
    this.root = root;
    this.refuseRepeatedKeys(root);
  }

  refusal(offset: number, reason: string): Refusal {
    const line = this.text.slice(0, offset).split(/\r\n?|\n/).length;
    return new Refusal(`${this.file}, line ${line}: ${reason}. The file was left as it is.`);
  }

  /** Adds a last element to an array or, with a key, a last member to an object. */
  append(container: Node, value: unknown, key?: string): JsonDocument {
    const label = key === undefined ? '' : `${JSON.stringify(key)}:${this.indentUnit ? ' ' : ''}`;
    const last = childrenOf(container).at(-1);
    if (last) {
      const lineStart = this.lineStartBefore(last);
      return this.splice(endOf(last), endOf(last), `,${lineStart}${label}${this.print(value, lineStart)}`);
    }
    const outer = this.indentUnit && this.newline + this.indentationAt(container.offset);
    const inner = outer + this.indentUnit;
    return this.fill(container, `${inner}${label}${this.print(value, inner)}${outer}`);
  }

  replace(node: Node, value: unknown): JsonDocument {
    return this.splice(node.offset, endOf(node), this.print(value, this.lineStartBefore(node)));
  }

  /** Takes a value, with its key and comma, out of its container. */
  remove(value: Node): JsonDocument {
    const item = value.parent?.type === 'property' ? value.parent : value;
    const siblings = childrenOf(item.parent);
    const index = siblings.indexOf(item);
    const [previous, next] = [siblings[index - 1], siblings[index + 1]];
    if (previous) return this.splice(endOf(previous), endOf(item), '');
    if (next) return this.splice(item.offset, next.offset, '');
    return this.fill(item.parent ?? this.root, '');
  }

  /** The text between a container's brackets. */
  inside(container: Node): string {
    return this.text.slice(container.offset + 1, endOf(container) - 1);
  }

  fill(container: Node, inside: string): JsonDocument {
    return this.splice(container.offset + 1, endOf(container) - 1, inside);
  }

  private splice(start: number, end: number, content: string): JsonDocument {
    return new JsonDocument(
      this.file,
      applyEdits(this.text, [{ offset: start, length: end - start, content }]),
    );
  }

  private get newline(): string {
    return this.text.includes('\r\n') ? '\r\n' : '\n';
  }

  /** Empty for a file written on one line. */
  private get indentUnit(): string {
    const first = childrenOf(this.root)[0];
    return first ? this.lineStartBefore(first).slice(this.newline.length) : '  ';
  }

  private indentationAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
  }

  /** The line break and indentation before a node that begins its line; else empty. */
  private lineStartBefore({ offset }: Node): string {
    const indentation = this.indentationAt(offset);
    return this.text[offset - indentation.length - 1] === '\n' ? this.newline + indentation : '';
  }

  private print(value: unknown, lineStart: string): string {
    return JSON.stringify(value, null, lineStart && this.indentUnit).replaceAll('\n', lineStart);
  }

  /** With a key given twice, an edit could land in the copy that the agent ignores. */
  private refuseRepeatedKeys(node: Node): void {
    const seen = new Set<string>();
    for (const child of childrenOf(node)) {
      if (child.type === 'property') {
        const key = keyOf(child);
        if (seen.has(key)) throw this.refusal(child.offset, `the key ${JSON.stringify(key)} is repeated`);
        seen.add(key);
      }
      this.refuseRepeatedKeys(child);
    }
  }
}

export function childrenOf(node: Node | undefined): Node[] {
  return node?.children ?? [];
}

export function keyOf(property: Node): string {
  return String(childrenOf(property)[0]?.value);
}

export function memberOf(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== 'object') return undefined;
  return childrenOf(childrenOf(object).find((property) => keyOf(property) === key))[1];
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function describeError({ error, offset }: ParseError, text: string): string {
  const code = printParseErrorCode(error);
  if (code === 'InvalidCommentToken') return 'JSON does not allow comments';
  if (/[\]}]/.test(text.charAt(offset)) && text.slice(0, offset).trimEnd().endsWith(',')) {
    return 'JSON does not allow a comma before this closing bracket';
  }
  return `this is not valid JSON (${code.replace(/\B[A-Z]/g, ' $&').toLowerCase()})`;
}
