/* An agent's request is hostile input. Servers fetch remote images and schemas, run hosted tools,
 * and have settings of their own that override the cap on a reply. So nothing is passed on that is
 * not named here. */
#include "base/text.h"
#include "llm/chat.h"

enum {
    VALUE_LIMIT = 200000,
    STORED_VALUE_LIMIT = 1000000,
    DEPTH_LIMIT = EE_JSON_DEPTH_LIMIT - 4
};

static const char *const ROLES[] = {"system", "developer", "user", "assistant",
                                    "tool",   "function",  NULL};
static const char *const FORMATS[] = {"text", "json_object", "json_schema", NULL};

static const ee_field MESSAGE_FIELDS[] = {
    {"role", EE_FIELD_TEXT, true, .choices = ROLES},
    {"content"},
    {"name", EE_FIELD_TEXT},
    {"tool_calls", EE_FIELD_LIST},
    {"tool_call_id", EE_FIELD_TEXT},
    {"function_call", EE_FIELD_OBJECT},
    {"refusal", EE_FIELD_TEXT},
    {"reasoning", EE_FIELD_TEXT},
    {"reasoning_content", EE_FIELD_TEXT},
    {0},
};

static const ee_field FORMAT_FIELDS[] = {
    {"type", EE_FIELD_TEXT, true, .choices = FORMATS},
    {"json_schema", EE_FIELD_OBJECT},
    {"schema", EE_FIELD_OBJECT},
    {0},
};

static const ee_field PASSED[] = {
    {"messages", EE_FIELD_LIST, true},
    {"tools", EE_FIELD_LIST},
    {"tool_choice"},
    {"parallel_tool_calls", EE_FIELD_BOOL},
    {"functions", EE_FIELD_LIST},
    {"function_call"},
    {"response_format", EE_FIELD_OBJECT, .fields = FORMAT_FIELDS},
    {"grammar", EE_FIELD_TEXT},
    {"max_tokens", EE_FIELD_INT, false, 1, 1e15},
    {"n", EE_FIELD_INT, false, 1, 64},
    {"stream", EE_FIELD_BOOL},
    {"stop"},
    {"seed", EE_FIELD_INT},
    {"temperature", EE_FIELD_REAL},
    {"top_p", EE_FIELD_REAL},
    {"top_k", EE_FIELD_INT},
    {"min_p", EE_FIELD_REAL},
    {"typical_p", EE_FIELD_REAL},
    {"presence_penalty", EE_FIELD_REAL},
    {"frequency_penalty", EE_FIELD_REAL},
    {"repetition_penalty", EE_FIELD_REAL},
    {"repeat_penalty", EE_FIELD_REAL},
    {"logit_bias", EE_FIELD_OBJECT},
    {"logprobs", EE_FIELD_BOOL},
    {"top_logprobs", EE_FIELD_INT, false, 0, 20},
    {"reasoning_effort", EE_FIELD_TEXT},
    {"verbosity", EE_FIELD_TEXT},
    {"chat_template_kwargs", EE_FIELD_OBJECT},
    {0},
};

/* These are taken, and not passed on: they concern the account, or we set them ourselves. */
static const ee_field DROPPED[] = {
    {"model"},
    {"max_completion_tokens", EE_FIELD_INT, false, 1, 1e15},
    {"stream_options", EE_FIELD_OBJECT},
    {"user"},
    {"safety_identifier"},
    {"metadata"},
    {"store"},
    {"service_tier"},
    {"prompt_cache_key"},
    {"prompt_cache_retention"},
    {"prompt_cache_options"},
    {0},
};

static ee_status parse(json_t **out, const char *text, size_t size, size_t limit) {
    size_t values = 0;
    bool quoted = false;
    for (size_t i = 0; i < size; i++) {
        quoted ^= text[i] == '"';
        values += !quoted && (text[i] == ',' || text[i] == '[' || text[i] == '{');
        i += text[i] == '\\';
    }
    if (size > EE_CHAT_LIMIT || values > limit) {
        return ee_fail(EE_BAD_INPUT, "request_too_large",
                       "a request may have %d bytes and %zu values", EE_CHAT_LIMIT, limit);
    }
    return ee_json_parse(out, text, size, "the request");
}

ee_status ee_chat_parse(json_t **out, const char *text, size_t size) {
    return parse(out, text, size, VALUE_LIMIT);
}

ee_status ee_chat_parse_stored(json_t **out, const char *text, size_t size) {
    return parse(out, text, size, STORED_VALUE_LIMIT);
}

static ee_status refuse(const char *key, const char *why) {
    return ee_at(key, ee_fail(EE_BAD_INPUT, "request_refused", "%s", why));
}

static ee_status check_nested(const json_t *value, int depth) {
    if (depth > DEPTH_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "json_too_deep", "it is nested past %d levels", DEPTH_LIMIT);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        EE_TRY(ee_at_index(i, check_nested(json_array_get(value, i), depth + 1)));
    }
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        const bool link = strcmp(key, "$ref") == 0 || strcmp(key, "$dynamicRef") == 0;
        if (link && json_is_string(member) && json_string_value(member)[0] != '#') {
            return refuse(key, "a schema may refer only to its own parts, with #");
        }
        EE_TRY(ee_at(key, check_nested(member, depth + 1)));
    }
    return EE_OK;
}

ee_status ee_chat_check_schema(const json_t *value) {
    return check_nested(value, 0);
}

static bool is_inline_image(const char *url) {
    static const char *const starts[] = {"data:image/png;base64,", "data:image/jpeg;base64,",
                                         "data:image/jpg;base64,", "data:image/webp;base64,",
                                         "data:image/gif;base64,"};
    for (size_t i = 0; i < EE_COUNT(starts); i++) {
        if (ee_starts_with(url, starts[i])) {
            return true;
        }
    }
    return false;
}

static ee_status read_part(json_t **out, const json_t *part) {
    const char *type = ee_json_text(part, "type", "");
    const json_t *value = json_object_get(part, type);
    if ((ee_json_is(part, "type", "text") || ee_json_is(part, "type", "refusal")) &&
        json_is_string(value)) {
        *out = json_pack("{ss sO}", "type", type, type, value);
        return EE_OK;
    }
    const json_t *url = json_is_object(value) ? json_object_get(value, "url") : value;
    if (!ee_json_is(part, "type", "image_url") || !json_is_string(url)) {
        return refuse("type", "a part is a text or an image_url");
    }
    if (!is_inline_image(json_string_value(url))) {
        return refuse(type, "the sandbox has no network, so an image is given inline, as "
                            "data:image/png;base64, or as jpeg, webp or gif");
    }
    *out = json_pack("{ss s{sO ss*}}", "type", type, type, "url", url, "detail",
                     ee_json_text(value, "detail", NULL));
    return EE_OK;
}

static ee_status read_tool(json_t **out, const json_t *tool) {
    const json_t *function = json_object_get(tool, "function");
    if (!ee_json_is(tool, "type", "function") || !json_is_object(function)) {
        return refuse("type", "the sandbox has no network, so a tool is a function, which the "
                              "agent runs itself");
    }
    *out = json_pack("{ss sO}", "type", "function", "function", function);
    return EE_OK;
}

/* Replaces a member that is a list by what `read` makes of its items. */
static ee_status read_list(json_t *object, const char *key,
                           ee_status (*read)(json_t **out, const json_t *item)) {
    const json_t *items = json_object_get(object, key);
    if (!json_is_array(items)) {
        return EE_OK;
    }
    json_auto_t *made = json_array();
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_auto_t *item = NULL;
        EE_TRY(ee_at(key, ee_at_index(i, read(&item, json_array_get(items, i)))));
        EE_TRY(ee_json_push(made, json_incref(item)));
    }
    return ee_json_set(object, key, json_incref(made));
}

/* Clients write null for a member that they leave out. */
static ee_status copy_known(json_t **out, const json_t *object, const ee_field *fields) {
    *out = json_object();
    for (; fields->key; fields++) {
        json_t *value = json_object_get(object, fields->key);
        if (value && (!json_is_null(value) || strcmp(fields->key, "content") == 0)) {
            EE_TRY(ee_json_set(*out, fields->key, json_incref(value)));
        }
    }
    return EE_OK;
}

/* Agents send a reply's message back whole, so its other members are dropped, not refused. */
static ee_status read_message(json_t **out, const json_t *message) {
    EE_TRY(copy_known(out, message, MESSAGE_FIELDS));
    EE_TRY(ee_fields_check(*out, MESSAGE_FIELDS, NULL));
    const json_t *content = json_object_get(*out, "content");
    if (content && !json_is_null(content) && !json_is_string(content) && !json_is_array(content)) {
        return refuse("content", "give a text, or a list of parts");
    }
    return read_list(*out, "content", read_part);
}

static ee_status check_members(const json_t *sent) {
    json_auto_t *given = json_copy((json_t *)sent);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)sent, key, value) {
        if (json_is_null(value)) {
            json_object_del(given, key);
        }
    }
    EE_TRY(ee_fields_check(given, PASSED, DROPPED));
    if (!json_array_size(json_object_get(given, "messages"))) {
        return refuse("messages", "give at least one message");
    }
    const json_t *choice = json_object_get(given, "tool_choice");
    if (choice && !json_is_string(choice) && !ee_json_is(choice, "type", "function")) {
        return refuse("tool_choice", "give a word such as \"auto\", or a function");
    }
    /* A text there could stand in for the template itself. */
    json_object_foreach (json_object_get(given, "chat_template_kwargs"), key, value) {
        if (!json_is_boolean(value)) {
            return refuse("chat_template_kwargs", "give only true or false");
        }
    }
    return check_nested(given, 0);
}

ee_status ee_chat_read(json_t **out, const json_t *sent) {
    EE_TRY(check_members(sent));
    EE_TRY(copy_known(out, sent, PASSED));
    json_t *most = json_object_get(sent, "max_completion_tokens");
    if (json_is_number(most)) {
        EE_TRY(ee_json_set(*out, "max_tokens", json_incref(most)));
    }
    EE_TRY(read_list(*out, "messages", read_message));
    EE_TRY(read_list(*out, "tools", read_tool));
    /* Our spelling may be longer than the agent's, as of 1e14. */
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, *out, 0);
    if (text.size > EE_CHAT_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "request_too_large", "it may have %d bytes", EE_CHAT_LIMIT);
    }
    return ee_buffer_status(&text);
}
