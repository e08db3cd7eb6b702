from exams import quick_python  # noqa: F401
