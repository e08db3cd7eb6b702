/* ee_run and ee_audit. Each returns its document as JSON text. */
#include "native.h"

#include "echoexam/exam.h"

#include <stdlib.h>

typedef struct waiter {
    PyObject *progress; /* or None */
    PyObject *warn;
    PyThreadState *thread;
    bool raised;
} waiter;

/* Python's signal handlers run only when asked, so this is where Ctrl-C arrives. */
static int tick(void *user, uint64_t done, uint64_t due) {
    waiter *self = user;
    PyEval_RestoreThread(self->thread);
    self->raised = self->raised || PyErr_CheckSignals() != 0;
    if (!self->raised && due && self->progress != Py_None) {
        PyObject *ignored = PyObject_CallFunction(self->progress, "KK", (unsigned long long)done,
                                                  (unsigned long long)due);
        self->raised = !ignored;
        Py_XDECREF(ignored);
    }
    self->thread = PyEval_SaveThread();
    return self->raised;
}

/* A filter may turn the warning into an exception, which stops the run at the next tick. */
static void warn(void *user, const char *sentence) {
    waiter *self = user;
    PyEval_RestoreThread(self->thread);
    if (!self->raised) {
        PyObject *ignored = PyObject_CallFunction(self->warn, "s", sentence);
        self->raised = !ignored;
        Py_XDECREF(ignored);
    }
    self->thread = PyEval_SaveThread();
}

static PyObject *conclude(const waiter *self, ee_status status, ee_result *result) {
    PyEval_RestoreThread(self->thread);
    PyObject *text = self->raised      ? NULL
                     : status == EE_OK ? PyBytes_FromString(ee_result_json(result))
                                       : ee_python_raise(status);
    ee_result_free(result);
    return text;
}

/* A converter for "O&". The caller's arguments keep the bytes alive. */
static int bytes_or_none(PyObject *object, void *out) {
    *(char **)out = NULL;
    return object == Py_None || PyBytes_AsStringAndSize(object, out, NULL) == 0;
}

static PyObject *run(PyObject *module, PyObject *arguments) {
    (void)module;
    waiter self = {0};
    ee_run_options options = {
        .size = sizeof options, .progress = tick, .user = &self, .warning = warn};
    PyObject *overrides;
    int resume;
    if (!PyArg_ParseTuple(arguments, "OOIpO!yyO&O&O&O&O&y", &self.progress, &self.warn,
                          &options.jobs, &resume, &PyTuple_Type, &overrides, &options.protocol,
                          &options.out, bytes_or_none, &options.lock, bytes_or_none, &options.seal,
                          bytes_or_none, &options.mix_in, bytes_or_none, &options.sign,
                          bytes_or_none, &options.provider, &options.python)) {
        return NULL;
    }
    const Py_ssize_t count = PyTuple_Size(overrides);
    const char **texts = calloc((size_t)count + 1, sizeof *texts);
    if (!texts) {
        return PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!bytes_or_none(PyTuple_GetItem(overrides, i), (void *)&texts[i])) {
            free((void *)texts);
            return NULL;
        }
    }
    options.overrides = texts;
    options.resume = resume;
    ee_result *result = NULL;
    self.thread = PyEval_SaveThread();
    const ee_status status = ee_run(&result, &options);
    free((void *)texts);
    return conclude(&self, status, result);
}

static PyObject *audit(PyObject *module, PyObject *arguments) {
    (void)module;
    waiter self = {0};
    ee_audit_options options = {.size = sizeof options, .progress = tick, .user = &self};
    int replay, rerun, self_test;
    if (!PyArg_ParseTuple(arguments, "OIpppyO&O&O&O&y", &self.progress, &options.jobs, &replay,
                          &rerun, &self_test, &options.folder, bytes_or_none, &options.commitment,
                          bytes_or_none, &options.key, bytes_or_none, &options.receipt,
                          bytes_or_none, &options.interpreter, &options.python)) {
        return NULL;
    }
    options.replay = replay;
    options.rerun = rerun;
    options.self_test = self_test;
    ee_result *result = NULL;
    self.thread = PyEval_SaveThread();
    const ee_status status = ee_audit(&result, &options);
    return conclude(&self, status, result);
}

int ee_python_add_exam(PyObject *module) {
    static PyMethodDef functions[] = {
        EE_PYTHON_METHOD("run", run, METH_VARARGS),
        EE_PYTHON_METHOD("audit", audit, METH_VARARGS),
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
