/* The edits that the self-test makes to a result with imported scores. */
#include "audit/self_test.h"
#include "evidence/inputs.h"
#include "protocol/imported.h"

static ee_status forge_scores(ee_forger *forger) {
    const ee_player *player = forger->clean->protocol->players;
    while (!ee_is_imported(player)) {
        player++;
    }
    const ee_path path = ee_path_of("%s/" EE_STORED_FILES "/%s", forger->folder,
                                    ee_json_text(player->entry, "scores", ""));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, path.text, EE_SHEET_SIZE_LIMIT));
    size_t end = text.size;
    while (end > 1 && !strchr("0123456789", text.data[end - 1])) {
        end--;
    }
    text.data[end - 1] ^= 1;
    return ee_file_write(path.text, text.data, text.size, EE_WRITE_REPLACE);
}

const ee_forgery ee_score_forgeries[] = {
    {"a changed digit among the scores", "lock_mismatch", forge_scores},
    {0},
};
