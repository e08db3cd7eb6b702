/* The sandbox's seccomp filter. */
#ifndef EE_PROCESS_FILTER_H
#define EE_PROCESS_FILTER_H

#include "process/sandbox.h"

/* A descriptor, for the caller to close, from which bubblewrap can read the compiled filter. */
ee_status ee_filter_open(int *out, const ee_sandbox *sandbox);

#endif
