/* libcurl and libmicrohttpd, each loaded when it is first needed. They bring some thirty libraries,
 * which would add 5 MiB and their start-up to every command, though few runs call a model. */
#ifndef EE_LLM_LIBRARIES_H
#define EE_LLM_LIBRARIES_H

#include "base/status.h"

#include <curl/curl.h>
#include <microhttpd.h>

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

#define EE_MHD_FUNCTIONS(X)                                                                        \
    X(start_daemon)                                                                                \
    X(stop_daemon)                                                                                 \
    X(lookup_connection_value)                                                                     \
    X(get_connection_info)                                                                         \
    X(create_response_from_buffer) X(add_response_header) X(queue_response) X(destroy_response)

typedef struct ee_mhd_functions {
#define EE_MHD_MEMBER(name) __typeof__(MHD_##name) *(name);
    EE_MHD_FUNCTIONS(EE_MHD_MEMBER)
} ee_mhd_functions;

/* Each is constant once its loading has succeeded, which any thread may call for. */
extern ee_curl_functions ee_curl;
extern ee_mhd_functions ee_mhd;
ee_status ee_curl_load(void);
ee_status ee_mhd_load(void);

#endif
