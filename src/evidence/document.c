#include "evidence/document.h"

#include "base/files.h"

ee_status ee_document_load(json_t **out, const char *path, size_t size_limit, size_t marks) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, path, size_limit));
    size_t found = 0;
    for (size_t i = 0; i < text.size; i++) {
        found += text.data[i] == ',' || text.data[i] == '[' || text.data[i] == '{';
    }
    if (found > marks) {
        return ee_fail(EE_BAD_INPUT, "file_too_large",
                       "%s holds more values than a run would write", path);
    }
    return ee_json_parse(out, text.data, text.size, path);
}
