/** Apart from the receiver, so that `--help` can name it without loading the validator. */
export const DEFAULT_PORT = 24770;
