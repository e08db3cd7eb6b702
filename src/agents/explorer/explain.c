#include "agents/board/stored.h"
#include "agents/explorer/files.h"

static void describe_role(ee_buffer *out, ee_role_key key) {
    static const char *const sizes[] = {"one cell", "2 to 4 cells", "5 to 15 cells",
                                        "over 15 cells"};
    static const char *const borders[] = {"off the edge", "partly on the edge",
                                          "mostly on the edge"};
    const int border = key.signature & EE_SIGNATURE_BORDER;
    if (key.signature >= 2 * EE_SIGNATURE_MOVER || border >= (int)EE_COUNT(borders)) {
        ee_buffer_printf(out, "signature %d, which no board gives", key.signature);
    } else if (key.signature & EE_SIGNATURE_MOVER) {
        ee_buffer_printf(out, "a moving thing, %s", borders[border]);
    } else {
        ee_buffer_printf(out, "a still thing of %s, %s",
                         sizes[(key.signature & EE_SIGNATURE_SIZE) / 4], borders[border]);
    }
    if (key.act != EE_ACT_ENTER) {
        ee_buffer_text(out, key.hand ? ", hand full" : ", hand empty");
    }
}

static void describe_identity(ee_buffer *out, ee_role_key key) {
    ee_buffer_printf(out, "id %d (signature %d)", key.subject, key.signature);
    if (key.hand) {
        ee_buffer_printf(out, ", holding id %d", key.hand);
    }
}

ee_status ee_roles_explain(const ee_roles *roles, json_t *rules) {
    EE_AUTO_FREE ee_count *all = NULL;
    EE_TRY(ee_counts_sorted(&all, &roles->counts));
    for (int role = 1; role >= 0; role--) {
        for (const ee_count *count = all; count < all + roles->counts.size; count++) {
            const ee_role_key key = ee_role_key_unpack(count->key);
            if (key.role != role) {
                continue;
            }
            EE_AUTO(ee_buffer_free) ee_buffer thing = {0};
            (role ? describe_role : describe_identity)(&thing, key);
            EE_TRY(ee_buffer_status(&thing));
            const ee_outcome answer = ee_roles_verdict(count, roles->convincing);
            EE_TRY(ee_rules_add(rules, key.act, thing.data, ee_outcome_phrases[answer], count));
        }
    }
    return EE_OK;
}
