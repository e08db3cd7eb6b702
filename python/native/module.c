/* The module echoexam._native. Each other file adds its own part. */
#include "native.h"

#include "base/embedded.h"

static int add_version(PyObject *module) {
    return PyModule_AddStringConstant(module, "version", ee_release);
}

static PyModuleDef_Slot parts[] = {
    {Py_mod_exec, add_version},
    {0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "echoexam._native",
                                 .m_slots = parts};

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
