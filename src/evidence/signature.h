/* Ed25519 keys, and signatures over a digest. docs/reference/seal-formats.md gives the recipe. */
#ifndef EE_EVIDENCE_SIGNATURE_H
#define EE_EVIDENCE_SIGNATURE_H

#include "base/json.h"

/* A public key is 32 raw bytes, held as a digest. */

/* Writes a private key (PEM, mode 0600) to `path` and its public key to PATH.pub. If either
 * exists, nothing is written (output_exists). */
ee_status ee_key_generate(ee_digest *public_key, const char *path);

/* `name` is 64 hex digits, or a file that holds them or a public key in PEM. Anything else is
 * key_unreadable. */
ee_status ee_key_read_public(ee_digest *out, const char *name);

/* A new object {"format", "algorithm", "public_key", "signature"}. Signing any digest before a
 * run shows that the key is usable (key_unreadable). */
ee_status ee_sign(json_t **out, const char *private_path, const ee_digest *digest);

/* Refuses, as EE_BAD_EVIDENCE, signature_invalid and signature_other_key. With a NULL `expected`,
 * the object's own key is used, which says nothing about who signed. */
ee_status ee_signature_verify(const json_t *signature, const ee_digest *digest,
                              const ee_digest *expected);

#endif
