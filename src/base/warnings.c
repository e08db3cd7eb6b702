#include "base/warnings.h"

#include <stdarg.h>
#include <stdio.h>

static ee_status add_once(ee_warnings *warnings, json_t *sentence) {
    if (!warnings->sentences) {
        warnings->sentences = json_array();
    }
    const size_t count = json_array_size(warnings->sentences);
    for (size_t i = 0; i < count; i++) {
        if (json_equal(json_array_get(warnings->sentences, i), sentence)) {
            return EE_OK;
        }
    }
    if (count == EE_WARNING_LIMIT) {
        return EE_OK;
    }
    return ee_json_push(warnings->sentences, json_incref(sentence));
}

ee_status ee_warn(ee_warnings *warnings, const char *format, ...) {
    if (!warnings) {
        return EE_OK;
    }
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_auto_t *sentence = ee_json_printable(text);
    pthread_mutex_lock(&warnings->mutex);
    const ee_status status = add_once(warnings, sentence);
    pthread_mutex_unlock(&warnings->mutex);
    return status;
}

ee_status ee_warnings_adopt(ee_warnings *warnings, const json_t *sentences) {
    ee_status status = EE_OK;
    pthread_mutex_lock(&warnings->mutex);
    for (size_t i = 0; status == EE_OK && i < json_array_size(sentences); i++) {
        status = add_once(warnings, json_array_get(sentences, i));
    }
    pthread_mutex_unlock(&warnings->mutex);
    return status;
}

void ee_warnings_show(ee_warnings *warnings, void (*show)(void *user, const char *sentence),
                      void *user) {
    for (; show && warnings->shown < json_array_size(warnings->sentences); warnings->shown++) {
        show(user, json_string_value(json_array_get(warnings->sentences, warnings->shown)));
    }
}

void ee_warnings_free(ee_warnings *warnings) {
    json_decref(warnings->sentences);
}
