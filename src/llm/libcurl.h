/* libcurl, loaded when it is first needed. It brings some thirty libraries, which would add 5 MiB
 * and their start-up to every command, though few runs call a model. */
#ifndef EE_LLM_LIBCURL_H
#define EE_LLM_LIBCURL_H

#include "base/status.h"

#include <curl/curl.h>

#define EE_CURL_FUNCTIONS(X)                                                                       \
    X(url)                                                                                         \
    X(url_set)                                                                                     \
    X(url_get)                                                                                     \
    X(url_cleanup)                                                                                 \
    X(free)                                                                                        \
    X(slist_append)                                                                                \
    X(slist_free_all)                                                                              \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_perform)                                                                                \
    X(easy_getinfo)                                                                                \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)

typedef struct ee_curl_functions {
#define EE_CURL_MEMBER(name) __typeof__(curl_##name) *(name);
    EE_CURL_FUNCTIONS(EE_CURL_MEMBER)
} ee_curl_functions;

/* Constant once ee_curl_load has succeeded, which any thread may call. */
extern ee_curl_functions ee_curl;
ee_status ee_curl_load(void);

#endif
