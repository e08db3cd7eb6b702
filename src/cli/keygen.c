#include "cli/cli.h"
#include "evidence/signature.h"

static ee_status keygen(ee_call *call) {
    const char *path = call->operands[0];
    ee_digest public_key;
    EE_TRY(ee_key_generate(&public_key, path));
    call->document = json_pack("{s:o}", "public_key", ee_json_hex(&public_key));
    ee_buffer_printf(&call->text,
                     "Wrote the private key %s, and %s.pub to publish.\npublic_key %s\n", path,
                     path, ee_digest_hex(&public_key).text);
    return EE_OK;
}

const ee_command ee_keygen_command = {
    "keygen", "KEY", "make an Ed25519 key for `run --sign`", "keygen author.key", NULL, keygen,
};
