/* A file that holds 32 secret bytes, as hex and a line feed. */
#ifndef EE_EVIDENCE_SECRET_H
#define EE_EVIDENCE_SECRET_H

#include "base/files.h"

/* Durable, mode 0600, and never over an existing file. */
ee_status ee_secret_write(const char *path, const ee_digest *secret);

/* Refuses a file that holds anything else, as EE_BAD_EVIDENCE under `code`. */
ee_status ee_secret_read(ee_digest *out, const char *path, const char *code);

#endif
