const MIB = 1024 * 1024;

/** The UTF-8 bytes of one message, without its line ending. */
export const MAX_MESSAGE_BYTES = 64 * MIB;

/** Objects and arrays inside one another. The message itself is level 1. */
export const MAX_DEPTH = 256;

export const MAX_UPLOAD_BYTES = 32 * MIB;

/** The most problems that one message is reported with. */
export const MAX_PROBLEMS = 10;

/** How many rejected live messages are kept, and how many characters of each. */
export const MOST_REJECTED = 200;
export const LONGEST_REJECTED = 64 * 1024;
