/* The module echoexam._native. Each other file adds its own part. */
#include "native.h"

#include "base/embedded.h"

int ee_python_add_type(PyObject *module, PyType_Spec *spec) {
    PyObject *type = PyType_FromModuleAndSpec(module, spec, NULL);
    const int failed = type ? PyModule_AddType(module, (PyTypeObject *)type) : -1;
    Py_XDECREF(type);
    return failed;
}

static int add_version(PyObject *module) {
    return PyModule_AddStringConstant(module, "version", ee_release);
}

static PyModuleDef_Slot parts[] = {
    {Py_mod_exec, add_version},
    {Py_mod_exec, ee_python_add_batch},
    {Py_mod_exec, ee_python_add_world},
    {Py_mod_exec, ee_python_add_exam},
    {0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "echoexam._native",
                                 .m_slots = parts};

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
