#include "llm/http.h"

#include "llm/libcurl.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <strings.h>

enum {
    ANSWER_LIMIT = 16 << 20
};

static void free_transfer(CURL **transfer) {
    ee_curl.easy_cleanup(*transfer);
}

static void free_headers(struct curl_slist **headers) {
    ee_curl.slist_free_all(*headers);
}

static bool is_loopback(const char *host) {
    struct in_addr address;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

static size_t without_suffix(const char *text, size_t length, const char *suffix) {
    const size_t size = strlen(suffix);
    return length >= size && memcmp(text + length - size, suffix, size) == 0 ? length - size
                                                                             : length;
}

ee_status ee_endpoint_set(ee_endpoint *endpoint, const char *url) {
    EE_TRY(ee_curl_load());
    CURLU *parsed = ee_curl.url();
    char *host = NULL;
    const bool valid = ee_curl.url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                       ee_curl.url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK;
    endpoint->loopback = valid && is_loopback(host);
    ee_curl.free(host);
    ee_curl.url_cleanup(parsed);
    const bool web = strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
    if (!valid || !web || strlen(url) >= sizeof endpoint->url || strpbrk(url, "?#")) {
        return ee_fail(EE_BAD_INPUT, "provider_bad_url",
                       "this is not a server's address; write one like http://127.0.0.1:8080");
    }
    /* People paste the server's OpenAI-style address, but its own routes lie above that. */
    const size_t length = without_suffix(url, without_suffix(url, strlen(url), "/"), "/v1");
    snprintf(endpoint->url, sizeof endpoint->url, "%.*s", (int)length, url);
    return EE_OK;
}

void ee_response_free(ee_response *response) {
    json_decref(response->body);
    *response = (ee_response){0};
}

const char *ee_response_reason(const ee_response *response) {
    return ee_json_text(json_object_get(response->body, "error"), "message", "no reason given");
}

static size_t receive(char *bytes, size_t one, size_t size, void *context) {
    (void)one;
    ee_buffer *answer = context;
    if (answer->size + size > ANSWER_LIMIT) {
        return 0;
    }
    ee_buffer_add(answer, bytes, size);
    return answer->failed ? 0 : size;
}

static int should_stop(void *context, curl_off_t down_total, curl_off_t down, curl_off_t up_total,
                       curl_off_t up) {
    (void)down_total;
    (void)down;
    (void)up_total;
    (void)up;
    const ee_endpoint *endpoint = context;
    return endpoint->stop && *endpoint->stop;
}

static ee_status fail_transfer(CURLcode result, const char *route) {
    if (result == CURLE_ABORTED_BY_CALLBACK) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while waiting for the model");
    }
    /* The address is left out, since it may hold a password. */
    return ee_fail(EE_LACKING,
                   result == CURLE_OPERATION_TIMEDOUT ? "model_timeout" : "model_unreachable",
                   "the model's server gave no answer to %s: %s; check that it runs, and the "
                   "provider file",
                   route, ee_curl.easy_strerror(result));
}

ee_status ee_http(ee_response *out, const ee_endpoint *endpoint, const char *route,
                  const json_t *body, double seconds) {
    ee_response_free(out);
    EE_TRY(ee_curl_load());
    EE_AUTO(ee_buffer_free) ee_buffer url = {0};
    EE_AUTO(ee_buffer_free) ee_buffer sent = {0};
    EE_AUTO(ee_buffer_free) ee_buffer answer = {0};
    ee_buffer_printf(&url, "%s%s", endpoint->url, route);
    if (body) {
        ee_json_write(&sent, body, 0);
    }
    EE_AUTO(free_headers)
    struct curl_slist *headers = ee_curl.slist_append(NULL, "Content-Type: application/json");
    /* A connection of its own: on a reused one that breaks, libcurl sends the request again. */
    EE_AUTO(free_transfer) CURL *transfer = ee_curl.easy_init();
    if (url.failed || sent.failed || !headers || !transfer) {
        return ee_fail_memory();
    }
    ee_curl.easy_setopt(transfer, CURLOPT_URL, url.data);
    ee_curl.easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    ee_curl.easy_setopt(transfer, CURLOPT_TIMEOUT_MS, (long)(seconds * 1000) + 1);
    ee_curl.easy_setopt(transfer, CURLOPT_WRITEFUNCTION, receive);
    ee_curl.easy_setopt(transfer, CURLOPT_WRITEDATA, &answer);
    ee_curl.easy_setopt(transfer, CURLOPT_XFERINFOFUNCTION, should_stop);
    ee_curl.easy_setopt(transfer, CURLOPT_XFERINFODATA, endpoint);
    ee_curl.easy_setopt(transfer, CURLOPT_NOPROGRESS, 0L);
    /* The libcurl that a wheel carries cannot know where this machine keeps its certificates. */
    const char *certificates = getenv("SSL_CERT_FILE");
    if (certificates) {
        ee_curl.easy_setopt(transfer, CURLOPT_CAINFO, certificates);
    }
    if (endpoint->loopback) {
        ee_curl.easy_setopt(transfer, CURLOPT_PROXY, "");
    }
    if (body) {
        ee_curl.easy_setopt(transfer, CURLOPT_HTTPHEADER, headers);
        ee_curl.easy_setopt(transfer, CURLOPT_POSTFIELDS, sent.data);
    }
    const CURLcode result = ee_curl.easy_perform(transfer);
    if (result != CURLE_OK) {
        out->timed_out = result == CURLE_OPERATION_TIMEDOUT;
        return fail_transfer(result, route);
    }
    ee_curl.easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &out->status);
    out->body = json_loadb(ee_buffer_string(&answer), answer.size, JSON_ALLOW_NUL, NULL);
    return EE_OK;
}
