/** Decodes SQLite's records: the values of one row or of one index entry. */

export type Value = null | number | bigint | string | Buffer;

const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8];

/** Reads a buffer from a position onwards. Running past its end throws a `RangeError`. */
export class Cursor {
  constructor(
    private readonly bytes: Buffer,
    public at = 0,
  ) {}

  /** The numbers that we store this way are sizes and row ids, which stay far below 2⁵³. */
  varint(): number {
    let value = 0;
    for (let count = 0; count < 7; count++) {
      const byte = this.bytes.readUInt8(this.at++);
      value = value * 128 + (byte & 0x7f);
      if (byte < 0x80) return value;
    }
    throw new RangeError('A number is too large.');
  }

  take(length: number): Buffer {
    if (this.at + length > this.bytes.length) throw new RangeError('A value runs past its end.');
    return this.bytes.subarray(this.at, (this.at += length));
  }

  pageNumber(): number {
    return this.take(4).readUInt32BE();
  }
}

/** Throws a `RangeError` unless the bytes are exactly one record. */
export function valuesOf(record: Buffer): Value[] {
  const header = new Cursor(record);
  const bodyAt = header.varint();
  const body = new Cursor(record, bodyAt);
  const values: Value[] = [];
  while (header.at < bodyAt) values.push(valueOf(header.varint(), body));
  if (header.at !== bodyAt || body.at !== record.length) throw new RangeError('A record has the wrong size.');
  return values;
}

function valueOf(type: number, body: Cursor): Value {
  if (type === 0) return null;
  const integerBytes = INTEGER_BYTES[type];
  if (integerBytes === 8) return body.take(8).readBigInt64BE();
  if (integerBytes !== undefined) return body.take(integerBytes).readIntBE(0, integerBytes);
  if (type === 7) return body.take(8).readDoubleBE();
  if (type === 8 || type === 9) return type - 8;
  if (type < 12) throw new RangeError('A value has a reserved type.');
  const bytes = body.take(Math.floor((type - 12) / 2));
  return type % 2 === 0 ? bytes : bytes.toString();
}
