#include "process/cure.h"

#include "base/files.h"
#include "process/watch.h"

#include <fcntl.h>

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
    if (machine.docker) {
        return "start the Docker container with --security-opt seccomp=unconfined --security-opt "
               "apparmor=unconfined --security-opt systempaths=unconfined (Podman: --security-opt "
               "unmask=ALL)";
    }
    if (machine.apparmor_restricts) {
        return "AppArmor restricts user namespaces; as root, save `profile bwrap /usr/bin/bwrap "
               "flags=(unconfined) { userns, }` as /etc/apparmor.d/bwrap and run `apparmor_parser "
               "-r /etc/apparmor.d/bwrap`";
    }
    return "it needs unprivileged user namespaces; see docs/sandbox.md";
}
