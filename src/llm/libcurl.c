#include "llm/libcurl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#define LIBRARY "libcurl.so.4"

ee_curl_functions ee_curl;
static bool loaded;

static void load(void) {
/* A wheel carries only the libraries that it links. */
#ifdef EE_LINK_CURL
#define FIND(name) ee_curl.name = curl_##name;
    loaded = true;
#else
#define FIND(name) loaded = loaded && (ee_curl.name = dlsym(library, "curl_" #name));
    void *library = dlopen(LIBRARY, RTLD_NOW);
    loaded = library;
#endif
    EE_CURL_FUNCTIONS(FIND)
}

ee_status ee_curl_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded ? EE_OK
                  : ee_fail(EE_LACKING, "libcurl_missing",
                            "a model's server is reached through " LIBRARY
                            ", which cannot be loaded; install libcurl 7.62 or later");
}
