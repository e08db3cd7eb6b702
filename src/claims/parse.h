/* Reading and checking a protocol's "claims", once its worlds and arms are parsed. */
#ifndef EE_CLAIMS_PARSE_H
#define EE_CLAIMS_PARSE_H

#include "protocol/protocol.h"

extern const ee_field ee_claim_fields[];

ee_status ee_claims_parse(ee_protocol *protocol);

#endif
