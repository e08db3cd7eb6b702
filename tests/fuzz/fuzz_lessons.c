/* A relational memory's file: what is accepted must come back as the same counts. */
#include "agents/relational/lessons.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EE_AUTO_FREE ee_lessons *lessons = NULL;
    EE_AUTO_FREE ee_lessons *again = NULL;
    EE_AUTO(ee_buffer_free) ee_buffer input = {0};
    ee_buffer_add(&input, data, size);
    if (ee_lessons_create(&lessons) || ee_lessons_create(&again) ||
        ee_lessons_read(lessons, ee_buffer_string(&input), input.size, "input")) {
        return 0;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    json_auto_t *rules = json_array();
    if (lessons->base.methods->write(&lessons->base, &text) ||
        ee_lessons_read(again, text.data, text.size, "output") ||
        memcmp(lessons->counts, again->counts, sizeof again->counts) != 0 ||
        ee_lessons_explain(lessons, rules)) {
        abort();
    }
    return 0;
}
