#include "llm/libraries.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#define CURL_LIBRARY "libcurl.so.4"
#define MHD_LIBRARY "libmicrohttpd.so.12"

/* A wheel carries only the libraries that it links. */
#ifdef EE_LINK_HTTP
#define OPEN(file) ((void *)(file))
#define FIND(table, name, symbol) (table).name = symbol;
#else
#define OPEN(file) dlopen(file, RTLD_NOW)
#define FIND(table, name, symbol)                                                                  \
    library = library && ((table).name = dlsym(library, #symbol)) ? library : NULL;
#endif
#define FIND_CURL(name) FIND(ee_curl, name, curl_##name)
#define FIND_MHD(name) FIND(ee_mhd, name, MHD_##name)

ee_curl_functions ee_curl;
ee_mhd_functions ee_mhd;
static bool has_curl, has_mhd;

static void load_curl(void) {
    void *library = OPEN(CURL_LIBRARY);
    EE_CURL_FUNCTIONS(FIND_CURL)
    has_curl = library;
}

static void load_mhd(void) {
    void *library = OPEN(MHD_LIBRARY);
    EE_MHD_FUNCTIONS(FIND_MHD)
    has_mhd = library;
}

ee_status ee_curl_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_curl);
    return has_curl ? EE_OK
                    : ee_fail(EE_LACKING, "libcurl_missing",
                              "a model's server is reached through " CURL_LIBRARY
                              ", which cannot be loaded; install libcurl 7.66 or later");
}

ee_status ee_mhd_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_mhd);
    return has_mhd ? EE_OK
                   : ee_fail(EE_LACKING, "libmicrohttpd_missing",
                             "an agent's model is served through " MHD_LIBRARY
                             ", which cannot be loaded; install libmicrohttpd 0.9.71 or later");
}
