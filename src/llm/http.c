#include "llm/http.h"

#include "base/clock.h"
#include "llm/libraries.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    ANSWER_LIMIT = 32 << 20, /* a stream takes some 250 bytes a token */
    CONNECT_SECONDS = 15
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

ee_status ee_server_set(ee_server *server, const char *url, const char *suffix) {
    EE_TRY(ee_curl_load());
    CURLU *parsed = ee_curl.url();
    char *host = NULL;
    const bool valid = ee_curl.url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                       ee_curl.url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK;
    server->loopback = valid && is_loopback(host);
    ee_curl.free(host);
    ee_curl.url_cleanup(parsed);
    const bool web = strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
    if (!valid || !web || strlen(url) >= sizeof server->url || strpbrk(url, "?#")) {
        return ee_fail(EE_BAD_INPUT, "provider_bad_url",
                       "this is not a server's address; write one like http://127.0.0.1:8080");
    }
    const size_t length = without_suffix(url, without_suffix(url, strlen(url), "/"), suffix);
    snprintf(server->url, sizeof server->url, "%.*s", (int)length, url);
    return EE_OK;
}

static CURL *take_idle(ee_server *server) {
    CURL *transfer = NULL;
    pthread_mutex_lock(&server->mutex);
    if (server->idle.size) {
        const size_t last = server->idle.size - sizeof transfer;
        memcpy((void *)&transfer, server->idle.data + last, sizeof transfer);
        ee_buffer_resize(&server->idle, last);
    }
    pthread_mutex_unlock(&server->mutex);
    return transfer;
}

void ee_server_free(ee_server *server) {
    for (CURL *transfer; (transfer = take_idle(server));) {
        free_transfer(&transfer);
    }
    ee_buffer_free(&server->idle);
}

void ee_response_free(ee_response *response) {
    json_decref(response->body);
    ee_buffer_free(&response->bytes);
    *response = (ee_response){0};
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
    const ee_server *server = context;
    return server->stop && *server->stop;
}

/* The libcurl that a wheel carries cannot know where this machine keeps its certificates. */
static void find_certificates(CURL *transfer) {
    const char *const files[] = {getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt",
                                 "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                 "/etc/ssl/cert.pem"};
    for (size_t i = 0; i < EE_COUNT(files); i++) {
        if (files[i] && access(files[i], R_OK) == 0) {
            ee_curl.easy_setopt(transfer, CURLOPT_CAINFO, files[i]);
            return;
        }
    }
}

static CURL *new_transfer(ee_server *server) {
    CURL *transfer = ee_curl.easy_init();
    if (!transfer) {
        return NULL;
    }
    ee_curl.easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    ee_curl.easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    ee_curl.easy_setopt(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
    ee_curl.easy_setopt(transfer, CURLOPT_USERAGENT, "echoexam");
    ee_curl.easy_setopt(transfer, CURLOPT_WRITEFUNCTION, receive);
    ee_curl.easy_setopt(transfer, CURLOPT_XFERINFOFUNCTION, should_stop);
    ee_curl.easy_setopt(transfer, CURLOPT_XFERINFODATA, server);
    ee_curl.easy_setopt(transfer, CURLOPT_NOPROGRESS, 0L);
    find_certificates(transfer);
    if (server->loopback) {
        ee_curl.easy_setopt(transfer, CURLOPT_PROXY, "");
    }
    if (server->key) {
        ee_curl.easy_setopt(transfer, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        ee_curl.easy_setopt(transfer, CURLOPT_XOAUTH2_BEARER, server->key);
    }
    return transfer;
}

/* No message gives the address, since it may hold a password. */
static ee_status judge_transfer(ee_response *out, CURL *transfer, CURLcode result) {
    long sent = 0;
    ee_curl.easy_getinfo(transfer, CURLINFO_REQUEST_SIZE, &sent);
    ee_curl.easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &out->status);
    if (result == CURLE_ABORTED_BY_CALLBACK) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while waiting for the model");
    }
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE) {
        return ee_fail(EE_LACKING, "model_not_trusted",
                       "the certificate of the model's server does not hold (%s); if its "
                       "authority is your own, name that one's file in SSL_CERT_FILE",
                       ee_curl.easy_strerror(result));
    }
    if (result == CURLE_OPERATION_TIMEDOUT && sent) {
        out->fault = "timeout";
    } else if (result != CURLE_OK && out->status < 200) {
        return ee_fail(EE_TURNED_AWAY, "model_unreachable",
                       "the model's server gave no answer (%s); check that it runs, and the "
                       "provider file",
                       ee_curl.easy_strerror(result));
    } else if (result != CURLE_OK) {
        out->fault = result == CURLE_WRITE_ERROR ? "too_large" : "cut";
    }
    return ee_buffer_status(&out->bytes);
}

static ee_status perform(ee_response *out, ee_server *server, CURL *transfer, const char *route,
                         const json_t *body, double seconds) {
    ee_response_free(out);
    EE_AUTO(ee_buffer_free) ee_buffer url = {0};
    EE_AUTO(ee_buffer_free) ee_buffer sent = {0};
    ee_buffer_printf(&url, "%s%s", server->url, route);
    if (body) {
        ee_json_write(&sent, body, 0);
    }
    EE_AUTO(free_headers)
    struct curl_slist *headers = ee_curl.slist_append(NULL, "Content-Type: application/json");
    if (url.failed || sent.failed || !transfer || !headers ||
        !ee_curl.slist_append(headers, "Expect:")) {
        return ee_fail_memory();
    }
    ee_curl.easy_setopt(transfer, CURLOPT_URL, url.data);
    ee_curl.easy_setopt(transfer, CURLOPT_TIMEOUT_MS, (long)(seconds * 1000) + 1);
    ee_curl.easy_setopt(transfer, CURLOPT_WRITEDATA, &out->bytes);
    if (body) {
        ee_curl.easy_setopt(transfer, CURLOPT_HTTPHEADER, headers);
        ee_curl.easy_setopt(transfer, CURLOPT_POSTFIELDS, sent.data);
    }
    EE_TRY(judge_transfer(out, transfer, ee_curl.easy_perform(transfer)));
    curl_off_t wait = 0;
    if (ee_curl.easy_getinfo(transfer, CURLINFO_RETRY_AFTER, &wait) == CURLE_OK && wait > 0) {
        server->not_before = ee_seconds() + (double)wait;
    }
    out->body = json_loadb(ee_buffer_string(&out->bytes), out->bytes.size, JSON_ALLOW_NUL, NULL);
    return EE_OK;
}

ee_status ee_http(ee_response *out, ee_server *server, const char *route, const json_t *body,
                  double seconds) {
    EE_AUTO(free_transfer) CURL *transfer = new_transfer(server);
    return perform(out, server, transfer, route, body, seconds);
}

/* Only these are kept: their number is bounded, and each idle one holds a llama-server's thread. */
ee_status ee_http_infer(ee_response *out, ee_server *server, const char *route, const json_t *body,
                        double seconds) {
    EE_AUTO(free_transfer) CURL *transfer = take_idle(server);
    transfer = transfer ? transfer : new_transfer(server);
    EE_TRY(perform(out, server, transfer, route, body, seconds));
    pthread_mutex_lock(&server->mutex);
    ee_buffer_add(&server->idle, (const void *)&transfer, sizeof transfer);
    transfer = server->idle.failed ? transfer : NULL;
    pthread_mutex_unlock(&server->mutex);
    return ee_response_judge(out, server);
}
