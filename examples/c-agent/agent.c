/* A linear policy for CartPole that speaks the wire itself (docs/reference/wire.md).
 *
 *     cc -O2 -o agent agent.c -ljansson -lcrypto
 *     echoexam run protocol.json --out result
 */
#include <jansson.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

enum {
    BASE64_LENGTH = 24 /* of four float32 */
};

/* The observations of the one lane are {"dtype":"float32","shape":[1,4],"base64":"..."}. */
static int choose(const json_t *observations) {
    const json_t *text = json_object_get(observations, "base64");
    unsigned char bytes[BASE64_LENGTH];
    float state[4];
    if (json_string_length(text) != BASE64_LENGTH) {
        return -1;
    }
    EVP_DecodeBlock(bytes, (const unsigned char *)json_string_value(text), BASE64_LENGTH);
    memcpy(state, bytes, sizeof state);
    return 0.1 * state[0] + 0.5 * state[1] + 10.0 * state[2] + 2.0 * state[3] > 0;
}

int main(void) {
    for (json_t *message; (message = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
        const char *operation = json_string_value(json_object_get(message, "op"));
        printf("{\"v\":1,\"ack\":%lld", json_integer_value(json_object_get(message, "seq")));
        if (operation && strcmp(operation, "act") == 0) {
            printf(",\"actions\":[%d]", choose(json_object_get(message, "observations")));
        }
        printf("}\n");
        fflush(stdout);
        json_decref(message);
    }
    return 0;
}
