#include "process/watch.h"

#include "base/clock.h"
#include "base/files.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    TEXT_SIZE = 4096,
    SHARING_MILLISECONDS = 500
};

void ee_kernel_text(char *out, size_t capacity, int folder, const char *path) {
    EE_AUTO(ee_close) int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? 0 : read(file, out, capacity - 1);
    out[size > 0 ? size : 0] = '\0';
}

static uint64_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

uint64_t ee_kernel_number(int folder, const char *path, const char *label) {
    char text[TEXT_SIZE];
    ee_kernel_text(text, sizeof text, folder, path);
    return number_after(text, label);
}

bool ee_kernel_write(const char *path, const char *text) {
    EE_AUTO(ee_close) int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
}

bool ee_watch_open(ee_watch *watch, int pid) {
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    EE_AUTO(ee_close) int root = open(ee_path_of("/proc/%d/root", pid).text, flags);
    if (root < 0) {
        /* The kernel also refuses the root of a process that is ending, which has no memory. */
        return !ee_kernel_number(AT_FDCWD, ee_path_of("/proc/%d/status", pid).text, "\nVmSize:");
    }
    watch->scratch = openat(root, "tmp", flags);
    watch->processes = openat(root, "proc", flags);
    watch->within_memory_at = ee_seconds();
    return watch->scratch >= 0 && watch->processes >= 0;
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

typedef struct census {
    uint64_t processes, threads, kib, largest_kib;
} census;

/* Mapped files are left out, since the kernel can drop those pages. */
static uint64_t resident_kib(const char *status) {
    const uint64_t kib = number_after(status, "\nRssAnon:") + number_after(status, "\nRssShmem:");
    return kib ? kib : number_after(status, "\nVmRSS:"); /* not every kernel splits the figure */
}

/* The same with each shared page divided among its users, which is slow. It is 0 if unknown. */
static uint64_t proportional_kib(int threads, const char *thread) {
    char text[TEXT_SIZE];
    ee_kernel_text(text, sizeof text, threads, ee_path_of("%s/smaps_rollup", thread).text);
    return number_after(text, "\nPss_Anon:") + number_after(text, "\nPss_Shmem:");
}

/* A first thread that has ended reports no memory, so this asks the threads until one does. */
static void count_process(census *sum, int processes, const char *pid, bool proportional) {
    DIR *threads = list(processes, ee_path_of("%s/task", pid).text);
    if (!threads) {
        return;
    }
    for (const char *thread; (thread = next_number(threads));) {
        char status[TEXT_SIZE];
        ee_kernel_text(status, sizeof status, dirfd(threads), ee_path_of("%s/status", thread).text);
        const uint64_t kib = resident_kib(status);
        if (kib) {
            const uint64_t share = proportional ? proportional_kib(dirfd(threads), thread) : 0;
            sum->processes++;
            sum->threads += number_after(status, "\nThreads:");
            sum->kib += share ? share : kib;
            sum->largest_kib = kib > sum->largest_kib ? kib : sum->largest_kib;
            break;
        }
    }
    closedir(threads);
}

static census count_all(int processes, bool proportional) {
    census sum = {0};
    DIR *entries = list(processes, ".");
    if (entries) {
        for (const char *pid; (pid = next_number(entries));) {
            count_process(&sum, processes, pid, proportional);
        }
        closedir(entries);
    }
    return sum;
}

static ee_breach check_processes(ee_watch *watch, const ee_limits *limits) {
    const census sum = count_all(watch->processes, false);
    const uint64_t allowed_kib = limits->memory_mib * 1024;
    watch->most_threads = sum.threads > watch->most_threads ? sum.threads : watch->most_threads;
    if (sum.processes > limits->processes) {
        return EE_BREACH_PROCESSES;
    }
    if (sum.threads >= limits->threads + sum.processes) {
        return EE_BREACH_THREADS;
    }
    if (sum.largest_kib > allowed_kib) {
        return EE_BREACH_MEMORY;
    }
    /* A fork shows its parent's pages as its own, so a sum must last, and is then counted again. */
    if (sum.kib > allowed_kib) {
        if (ee_seconds() < watch->within_memory_at + SHARING_MILLISECONDS / 1e3) {
            return EE_BREACH_NONE;
        }
        if (count_all(watch->processes, true).kib > allowed_kib) {
            return EE_BREACH_MEMORY;
        }
    }
    watch->within_memory_at = ee_seconds();
    return EE_BREACH_NONE;
}

ee_breach ee_watch_check(ee_watch *watch, const ee_limits *limits) {
    struct statvfs scratch;
    if (watch->scratch >= 0 && fstatvfs(watch->scratch, &scratch) == 0 &&
        scratch.f_files - scratch.f_ffree > EE_SCRATCH_FILE_LIMIT) {
        return EE_BREACH_SCRATCH;
    }
    return watch->processes >= 0 ? check_processes(watch, limits) : EE_BREACH_NONE;
}

bool ee_watch_scratch_full(const ee_watch *watch) {
    struct statvfs scratch;
    return watch->scratch >= 0 && fstatvfs(watch->scratch, &scratch) == 0 && !scratch.f_bfree;
}
