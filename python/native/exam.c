/* Runs, audits, locks, seals and comparisons. Each returns its document as JSON text. */
#include "native.h"

#include "api/api.h"
#include "evidence/seal.h"
#include "load/comparison.h"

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
    PyObject *text = NULL;
    if (!self->raised) {
        text =
            status == EE_OK ? PyBytes_FromString(ee_result_json(result)) : ee_python_raise(status);
    }
    ee_result_free(result);
    return text;
}

/* The same for a document, which it takes over. */
static PyObject *conclude_with(const waiter *self, ee_status status, json_t *document) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    if (status == EE_OK) {
        ee_json_write(&text, document, 0);
        status = document ? ee_buffer_status(&text) : ee_fail_memory();
    }
    json_decref(document);
    PyEval_RestoreThread(self->thread);
    if (self->raised) {
        return NULL;
    }
    return status == EE_OK ? PyBytes_FromString(text.data) : ee_python_raise(status);
}

/* A converter for "O&". The caller's arguments keep the bytes alive. */
static int bytes_or_none(PyObject *object, void *out) {
    *(char **)out = NULL;
    return object == Py_None || PyBytes_AsStringAndSize(object, out, NULL) == 0;
}

/* A list for free(), which NULL ends. The tuple keeps the bytes alive. */
static bool list_texts(const char ***out, PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    *out = (const char **)ee_alloc((size_t)count + 1, sizeof **out);
    bool listed = *out || PyErr_NoMemory();
    for (Py_ssize_t i = 0; *out && listed && i < count; i++) {
        listed = bytes_or_none(PyTuple_GetItem(tuple, i), (void *)&(*out)[i]);
    }
    return listed;
}

/* A run, or only its preflight, which has the same options. */
static PyObject *run(PyObject *module, PyObject *arguments) {
    (void)module;
    waiter self = {0};
    ee_run_options options = {
        .size = sizeof options, .progress = tick, .user = &self, .warning = warn};
    PyObject *overrides, *providers;
    int preflight, resume;
    if (!PyArg_ParseTuple(arguments, "pOOIpO!O!yO&yO&O&O&O&y", &preflight, &self.progress,
                          &self.warn, &options.jobs, &resume, &PyTuple_Type, &overrides,
                          &PyTuple_Type, &providers, &options.protocol, bytes_or_none,
                          &options.document, &options.out, bytes_or_none, &options.lock,
                          bytes_or_none, &options.seal, bytes_or_none, &options.mix_in,
                          bytes_or_none, &options.sign, &options.python)) {
        return NULL;
    }
    EE_AUTO_FREE const char **texts = NULL;
    EE_AUTO_FREE const char **files = NULL;
    if (!list_texts(&texts, overrides) || !list_texts(&files, providers)) {
        return NULL;
    }
    options.providers = files;
    options.overrides = texts;
    options.resume = resume;
    self.thread = PyEval_SaveThread();
    if (preflight) {
        json_t *document = NULL;
        const ee_status status = ee_preflight_document(&document, &options);
        return conclude_with(&self, status, document);
    }
    ee_result *result = NULL;
    const ee_status status = ee_run(&result, &options);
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

/* Describes a seal. With a lock, it makes it first. */
static PyObject *seal(PyObject *module, PyObject *arguments) {
    (void)module;
    waiter self = {0};
    const char *folder, *lock;
    int rehearsal;
    if (!PyArg_ParseTuple(arguments, "OpyO&", &self.warn, &rehearsal, &folder, bytes_or_none,
                          &lock)) {
        return NULL;
    }
    self.thread = PyEval_SaveThread();
    ee_seal_facts facts;
    ee_status status = lock ? ee_seal_lock(folder, lock, rehearsal, warn, &self) : EE_OK;
    if (status == EE_OK) {
        status = ee_seal_read(&facts, folder);
    }
    return conclude_with(&self, status, status == EE_OK ? ee_seal_describe(&facts) : NULL);
}

static PyObject *comparison(PyObject *module, PyObject *arguments) {
    (void)module;
    ee_comparison wanted = {0};
    const char *columns;
    if (!PyArg_ParseTuple(arguments, "yyyO&y", &wanted.scores, &wanted.arm, &wanted.than,
                          bytes_or_none, &wanted.scale, &columns)) {
        return NULL;
    }
    const waiter self = {.thread = PyEval_SaveThread()};
    json_auto_t *headings = NULL;
    json_t *protocol = NULL;
    ee_status status = ee_json_parse(&headings, columns, strlen(columns), "columns");
    wanted.columns = headings;
    if (status == EE_OK) {
        status = ee_comparison_protocol(&protocol, &wanted);
    }
    return conclude_with(&self, status, protocol);
}

int ee_python_add_exam(PyObject *module) {
    static PyMethodDef functions[] = {
        EE_PYTHON_METHOD("run", run, METH_VARARGS),
        EE_PYTHON_METHOD("audit", audit, METH_VARARGS),
        EE_PYTHON_METHOD("seal", seal, METH_VARARGS),
        EE_PYTHON_METHOD("comparison", comparison, METH_VARARGS),
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
