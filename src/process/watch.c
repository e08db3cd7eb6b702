#include "process/watch.h"

#include "base/files.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

void ee_kernel_text(char *out, size_t capacity, int folder, const char *path) {
    EE_AUTO(ee_close) int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? 0 : read(file, out, capacity - 1);
    out[size > 0 ? size : 0] = '\0';
}

uint64_t ee_kernel_number(int folder, const char *path, const char *label) {
    char text[4096];
    ee_kernel_text(text, sizeof text, folder, path);
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

bool ee_kernel_write(const char *path, const char *text) {
    EE_AUTO(ee_close) int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
}

bool ee_watch_open(ee_watch *watch, int pid, bool tree) {
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    EE_AUTO(ee_close) int root = open(ee_path_of("/proc/%d/root", pid).text, flags);
    if (root < 0) {
        /* The kernel also refuses the root of a process that is ending, which has no memory. */
        return !ee_kernel_number(AT_FDCWD, ee_path_of("/proc/%d/status", pid).text, "\nVmSize:");
    }
    watch->scratch = openat(root, "tmp", flags);
    watch->processes = tree ? openat(root, "proc", flags) : -1;
    return watch->scratch >= 0 && (!tree || watch->processes >= 0);
}

void ee_watch_close(ee_watch *watch) {
    ee_close(&watch->processes);
    ee_close(&watch->scratch);
}

static DIR *list(int folder, const char *path) {
    int descriptor = openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *entries = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!entries) {
        ee_close(&descriptor);
    }
    return entries;
}

static const char *next_number(DIR *entries) {
    const struct dirent *entry;
    while ((entry = readdir(entries)) && !isdigit((unsigned char)entry->d_name[0])) {
    }
    return entry ? entry->d_name : NULL;
}

/* Mapped files are left out, since the kernel can drop those pages. A first thread that has ended
 * reports no memory, so this asks the threads until one does. */
static uint64_t resident_kib(int processes, const char *pid) {
    DIR *threads = list(processes, ee_path_of("%s/task", pid).text);
    if (!threads) {
        return 0;
    }
    uint64_t kib = 0;
    for (const char *thread; !kib && (thread = next_number(threads));) {
        const ee_path status = ee_path_of("%s/status", thread);
        kib = ee_kernel_number(dirfd(threads), status.text, "\nRssAnon:") +
              ee_kernel_number(dirfd(threads), status.text, "\nRssShmem:");
        /* Not every kernel splits the figure. */
        kib = kib ? kib : ee_kernel_number(dirfd(threads), status.text, "\nVmRSS:");
    }
    closedir(threads);
    return kib;
}

static ee_breach check_tree(int processes, const ee_limits *limits) {
    DIR *entries = list(processes, ".");
    if (!entries) {
        return EE_BREACH_NONE;
    }
    uint64_t count = 0;
    uint64_t kib = 0;
    for (const char *pid; (pid = next_number(entries));) {
        const uint64_t resident = resident_kib(processes, pid);
        count += resident > 0;
        kib += resident;
    }
    closedir(entries);
    return count > limits->processes         ? EE_BREACH_PROCESSES
           : kib > limits->memory_mib * 1024 ? EE_BREACH_MEMORY
                                             : EE_BREACH_NONE;
}

ee_breach ee_watch_check(const ee_watch *watch, const ee_limits *limits) {
    struct statvfs scratch;
    if (watch->scratch >= 0 && fstatvfs(watch->scratch, &scratch) == 0 &&
        scratch.f_files - scratch.f_ffree > EE_SCRATCH_FILE_LIMIT) {
        return EE_BREACH_SCRATCH;
    }
    return watch->processes >= 0 ? check_tree(watch->processes, limits) : EE_BREACH_NONE;
}

bool ee_watch_scratch_full(const ee_watch *watch) {
    struct statvfs scratch;
    return watch->scratch >= 0 && fstatvfs(watch->scratch, &scratch) == 0 && !scratch.f_bfree;
}
