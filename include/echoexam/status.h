/* How every echoexam function reports failure. */
#ifndef ECHOEXAM_STATUS_H
#define ECHOEXAM_STATUS_H

#define EE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The values 2 to 4 are also the command's exit codes. */
typedef enum ee_status {
    EE_OK = 0,
    EE_BAD_INPUT = 2,    /* bad input or usage */
    EE_BAD_EVIDENCE = 3, /* evidence, a lock or a seal does not hold */
    EE_LACKING = 4,      /* the environment lacks a sandbox, a backend, memory or disk space */
    EE_INTERRUPTED = 5   /* the caller asked to stop; a run can be resumed */
} ee_status;

/* The stable snake_case code and the message of this thread's last failure. The library owns
 * both strings, which last until the thread's next call into it. */
EE_API const char *ee_last_error_code(void);
EE_API const char *ee_last_error_message(void);

#ifdef __cplusplus
}
#endif

#endif
