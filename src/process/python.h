/* Python in the sandbox: what an interpreter needs mounted, and our own host scripts. */
#ifndef EE_PROCESS_PYTHON_H
#define EE_PROCESS_PYTHON_H

#include "process/sandbox.h"

/* Starts python/echoexam/hosts/SCRIPT.py, such as "agent", in the sandbox, to which it first adds
 * the interpreter's environment (venv, conda, pyenv, .pth files, editable installs) and the hosts.
 * These import one another as a package: `from .wire import Wire`. The script's main() is called.
 *
 * `interpreter` is a name on PATH or a path, absolute or from the host's base. NULL stands for the
 * host's, and then for python3; see also ee_host.stranger. One that is missing or does not run is
 * EE_LACKING (python_unavailable). It is asked what it needs once for each ee_host.memo. */
ee_status ee_python_start(ee_child **out, ee_sandbox *sandbox, const char *interpreter,
                          const char *script);

/* The same for the host "agent" or "world" of an entry whose code is `reference`. Where it is safe,
 * this forks a process that has imported that code's packages already. *out starts as NULL. */
ee_status ee_python_start_entry(ee_child **out, ee_sandbox *sandbox, const json_t *entry,
                                const char *script, const char *reference);

/* As ee_python_start, for a script that imports only the standard library, which is all that it can
 * then import. It runs as __main__, and starts in about half the time. */
ee_status ee_python_start_alone(ee_child **out, ee_sandbox *sandbox, const char *interpreter,
                                const char *script);

/* For the lock: {"python": "CPython 3.11.7", "packages": {NAME: {"version", "sha256"}}} for the
 * top-level modules in the list `modules`, such as imported_packages() of hosts/loading.py gives.
 * They are hashed in a sandbox of their own, where no user's code runs. */
ee_status ee_python_environment(json_t **out, const ee_host *host, const char *interpreter,
                                const json_t *modules);

#endif
