/* The input as an agent's request, and as a server's answer. What is taken of a request is taken
 * again as it is, and any answer makes a reply that can be sent on. */
#include "llm/answer.h"
#include "llm/chat.h"

#include <stdlib.h>

static void try_request(const char *text, size_t size) {
    json_auto_t *sent = NULL;
    json_auto_t *first = NULL;
    json_auto_t *second = NULL;
    if (ee_chat_parse(&sent, text, size) == EE_OK && ee_chat_read(&first, sent) == EE_OK &&
        (ee_chat_read(&second, first) != EE_OK || !json_equal(first, second))) {
        abort();
    }
}

static void try_answer(const char *text, size_t size) {
    EE_AUTO(ee_response_free) ee_response response = {200};
    ee_buffer_add(&response.bytes, text, size);
    response.body = json_loadb(text, size, JSON_ALLOW_NUL, NULL);
    json_auto_t *request = json_pack("{sb}", "stream", true);
    json_auto_t *reply = NULL;
    ee_http_answer answer = {0};
    if (ee_chat_reply(&reply, &response, &(ee_server){.key = "assistant"},
                      &(ee_inference){{request, true}}) != EE_OK ||
        ee_answer_chat(&answer, reply, request) != EE_OK) {
        abort();
    }
    ee_buffer_free(&answer.body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_request((const char *)data, size);
    try_answer((const char *)data, size);
    return 0;
}
