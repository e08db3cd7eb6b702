/* JSON over HTTP to a model's server, on libcurl. Any thread may use one server. */
#ifndef EE_LLM_HTTP_H
#define EE_LLM_HTTP_H

#include "base/json.h"

#include <pthread.h>

/* The server did not take the request, or went away before it began to answer. To ask again buys
 * no second reply. This status never leaves src/llm. */
#define EE_TURNED_AWAY ((ee_status)8)

/* Starts zeroed. */
typedef struct ee_server {
    char url[1024]; /* with no slash at its end */
    bool loopback;
    const char *key;           /* or NULL */
    const _Atomic bool *stop;  /* or NULL */
    _Atomic double not_before; /* the time of ee_seconds() that its last Retry-After named */
    pthread_mutex_t mutex;
    ee_buffer idle; /* transfers, whose connections are open */
} ee_server;

/* Takes the address, less `suffix` if it ends so. Refuses all but http and https
 * (provider_bad_url). */
ee_status ee_server_set(ee_server *server, const char *url, const char *suffix);
void ee_server_free(ee_server *server);

/* Starts zeroed. */
typedef struct ee_response {
    long status;
    const char *fault; /* NULL for a whole answer; else "timeout", "cut" or "too_large" */
    ee_buffer bytes;
    json_t *body; /* NULL unless it was JSON; its strings may hold zero bytes */
} ee_response;

void ee_response_free(ee_response *response);

/* Posts `body`, or gets if it is NULL. A route that starts with "/../" lies beside the address's
 * last part. No redirect is followed, and loopback uses no proxy. With no answer it is
 * EE_TURNED_AWAY, EE_INTERRUPTED, or EE_LACKING for a certificate that does not hold. */
ee_status ee_http(ee_response *out, ee_server *server, const char *route, const json_t *body,
                  double seconds);

/* The same for an inference, whose connection is kept for the next. A busy server is
 * EE_TURNED_AWAY too, and one that refuses the key or knows no such model is EE_LACKING. */
ee_status ee_http_infer(ee_response *out, ee_server *server, const char *route, const json_t *body,
                        double seconds);
/* That judgement of an answer's status, alone. */
ee_status ee_response_judge(const ee_response *response, const ee_server *server);

/* A new string of the server's text, with no zero byte and without the key; or NULL. */
json_t *ee_server_text(const ee_server *server, const json_t *text);

/* The server's own words for an error: short, printable and without the key. */
typedef struct ee_server_words {
    char text[1280];
} ee_server_words;
ee_server_words ee_response_reason(const ee_response *response, const ee_server *server);

/* The reply for an inference that gave nothing to use. `cause` names the fault of a whole answer
 * with status 200. */
json_t *ee_response_failure(const ee_response *response, const ee_server *server,
                            const char *cause);

#endif
