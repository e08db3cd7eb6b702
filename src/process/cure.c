#include "process/cure.h"

#include "base/clock.h"
#include "process/child.h"
#include "process/watch.h"

#include <fcntl.h>
#include <sys/utsname.h>

enum {
    VERSION_SECONDS = 60,
    VERSION_LIMIT = 256
};

static bool setting_is(const char *name, const char *value) {
    char text[32];
    ee_kernel_text(text, sizeof text, AT_FDCWD, ee_path_join("/proc/sys", name).text);
    return strcmp(text, value) == 0;
}

ee_machine ee_machine_here(void) {
    return (ee_machine){
        .apparmor_restricts = setting_is("kernel/apparmor_restrict_unprivileged_userns", "1\n"),
        .namespaces_off = setting_is("user/max_user_namespaces", "0\n") ||
                          setting_is("kernel/unprivileged_userns_clone", "0\n"),
        .docker = ee_path_exists("/.dockerenv") || ee_path_exists("/run/.containerenv"),
        .apptainer = ee_path_exists("/.singularity.d"),
    };
}

static ee_status ask_bubblewrap(json_t **out, const void *path) {
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    EE_AUTO(ee_buffer_free) ee_buffer said = {0};
    EE_TRY(ee_child_start(&child, (const char *[]){path, "--version", NULL}, NULL));
    EE_TRY(ee_child_finish(child, &said, VERSION_LIMIT, ee_seconds() + VERSION_SECONDS));
    *out = json_boolean(strncmp(ee_buffer_string(&said), "bubblewrap ", 11) == 0 &&
                        strverscmp(said.data, "bubblewrap 0.8") >= 0);
    return EE_OK;
}

bool ee_system_bubblewrap_serves(const ee_host *host) {
    ee_path path;
    struct stat facts;
    json_auto_t *recent = NULL;
    return ee_program_find(&path, "bwrap") && stat(path.text, &facts) == 0 &&
           !(facts.st_mode & S_ISUID) &&
           ee_memo_get(&recent, host->memo, "bubblewrap", ask_bubblewrap, path.text) == EE_OK &&
           json_is_true(recent);
}

bool ee_kernel_counts_threads_apart(void) {
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, "5.14") >= 0;
}

const char *ee_sandbox_cure(const char *said, ee_machine machine) {
    if (strstr(said, "Unknown option")) {
        return "install bubblewrap 0.8 or later, which conda-forge has if your system does not";
    }
    if (strstr(said, "the user nobody")) {
        return "root cannot be held to limits, and has no other user to become here; run as a "
               "plain user, or map the user 65534 into this namespace";
    }
    if (strstr(said, "source path")) {
        return "the sandbox's user cannot reach that path; make the folders above it searchable, "
               "or run as a plain user";
    }
    if (machine.namespaces_off) {
        return "user namespaces are switched off; ask an administrator for `sysctl "
               "user.max_user_namespaces=15000` and, on Debian, "
               "`sysctl kernel.unprivileged_userns_clone=1`";
    }
    if (machine.apptainer) {
        return "inside Apptainer, start the container with --userns from a sandbox folder, or "
               "install echoexam outside it with pip and bubblewrap from conda-forge";
    }
    /* The restriction falls on just those programs that have no profile. */
    if (machine.docker && machine.apparmor_restricts) {
        return "the host's AppArmor restricts user namespaces, under apparmor=unconfined too; as "
               "root on the host, save `abi <abi/4.0>, profile echoexam flags=(unconfined) { "
               "userns, }` as /etc/apparmor.d/echoexam and run `apparmor_parser -r` on it, then "
               "start the container with --security-opt apparmor=echoexam --security-opt "
               "seccomp=unconfined --security-opt systempaths=unconfined (Podman: unmask=ALL)";
    }
    if (machine.docker) {
        return "start the Docker container with --security-opt seccomp=unconfined --security-opt "
               "apparmor=unconfined --security-opt systempaths=unconfined (Podman: --security-opt "
               "unmask=ALL)";
    }
    if (machine.apparmor_restricts) {
        return "AppArmor restricts user namespaces; as root, save `abi <abi/4.0>, profile bwrap "
               "/usr/bin/bwrap "
               "flags=(unconfined) { userns, }` as /etc/apparmor.d/bwrap and run `apparmor_parser "
               "-r /etc/apparmor.d/bwrap`";
    }
    return "it needs unprivileged user namespaces; see docs/reference/sandbox.md";
}
