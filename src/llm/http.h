/* JSON over HTTP to a model's server, on libcurl. Any thread may use one endpoint. */
#ifndef EE_LLM_HTTP_H
#define EE_LLM_HTTP_H

#include "base/json.h"

typedef struct ee_endpoint {
    char url[1024]; /* with no slash at its end */
    bool loopback;
    const _Atomic bool *stop; /* or NULL */
} ee_endpoint;

/* Refuses all but an http or https address (provider_bad_url). */
ee_status ee_endpoint_set(ee_endpoint *endpoint, const char *url);

/* Starts zeroed. */
typedef struct ee_response {
    long status;
    bool timed_out;
    json_t *body; /* NULL unless it was JSON; its strings may hold zero bytes */
} ee_response;

void ee_response_free(ee_response *response);

/* Posts `body`, or gets if it is NULL. No redirect is followed, and loopback uses no proxy. With
 * no whole answer it is EE_LACKING (model_timeout, model_unreachable) or EE_INTERRUPTED. */
ee_status ee_http(ee_response *out, const ee_endpoint *endpoint, const char *route,
                  const json_t *body, double seconds);

/* The server's own words for an error. They last as long as the response. */
const char *ee_response_reason(const ee_response *response);

#endif
