#include "support/check.h"

json_t *quoted_json(const char *text) {
    EE_AUTO(ee_buffer_free) ee_buffer source = {0};
    for (const char *c = text; *c; c++) {
        ee_buffer_add(&source, *c == '\'' ? "\"" : c, 1);
    }
    json_t *value = NULL;
    assert_ok(ee_json_parse(&value, source.data, source.size, "test"));
    return value;
}
