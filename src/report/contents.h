/* Which files a result holds, and the list of them that finishes it. */
#ifndef EE_REPORT_CONTENTS_H
#define EE_REPORT_CONTENTS_H

#include "evidence/sums.h"
#include "protocol/protocol.h"

/* Whether the file is a trace, a chain of receipts or the CSV, which may be of any size. */
bool ee_contents_is_streamed(const ee_protocol *protocol, const char *name);
/* Whether a run of this protocol and lock writes a file of that name. */
bool ee_contents_has(const ee_protocol *protocol, const json_t *lock, const char *name);

typedef struct ee_contents {
    const char *folder;
    const ee_protocol *protocol; /* NULL to list every file */
    const json_t *lock;
    const char *key;     /* a private key's file, or NULL */
    json_t *passed_over; /* with a protocol: an object that gets the other files' names as keys */
} ee_contents;

/* Writes SHA256SUMS and, given a key, the signature that is listed last in it. */
ee_status ee_contents_list(const ee_contents *contents);
/* What is signed: the lines of SHA256SUMS before the signature's own. */
ee_digest ee_signed_digest(const char *lines, size_t size);

#endif
