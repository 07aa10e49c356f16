/** In a file of its own, so that `--help` can name the port without loading the validator. */
export const DEFAULT_PORT = 24770;
