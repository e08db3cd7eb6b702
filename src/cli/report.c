#include "audit/audit.h"
#include "cli/cli.h"
#include "report/export.h"
#include "studies/studies.h"

static ee_status check_options(const ee_call *call) {
    const char *out = ee_call_text(call, "out");
    if (!!out + ee_call_flag(call, "markdown") + ee_call_flag(call, "latex") > 1) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "give one of --out, --markdown and --latex; --out writes both tables");
    }
    if (!out) {
        return EE_OK;
    }
    ee_path result, target;
    EE_TRY(ee_path_absolute(&result, call->operands[0]));
    EE_TRY(ee_path_absolute(&target, out));
    return ee_path_within(target.text, result.text)
               ? ee_fail(EE_BAD_INPUT, "usage",
                         "%s lies within the result, whose audit refuses added files; name a "
                         "folder beside it",
                         out)
               : EE_OK;
}

/* Names each folder once, in place of its files, which follow one another. */
static void list_written(ee_buffer *text, const json_t *files, const char *folder) {
    ee_buffer_printf(text, "Wrote %zu files to %s", json_array_size(files), folder);
    const char *last = "";
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        const size_t length = strcspn(name, "/") + 1;
        if (strncmp(name, last, length) != 0) {
            ee_buffer_printf(text, "%s %.*s", i ? "," : ":", (int)length, name);
        }
        last = name;
    }
    ee_buffer_text(text, "\n");
}

static ee_status report(ee_call *call) {
    const char *out = ee_call_text(call, "out");
    const bool markdown = ee_call_flag(call, "markdown");
    const ee_audit_options options = {.folder = call->operands[0],
                                      .replay = ee_call_flag(call, "replay"),
                                      .python = call->python,
                                      .interpreter = ee_call_text(call, "interpreter"),
                                      .progress = ee_cli_progress};
    EE_TRY(check_options(call));
    EE_AUTO(ee_auditor_close)
    ee_auditor auditor = {&options, ee_studies, .figures_only = !options.replay,
                          .filming = options.replay ? EE_FILM_ALL : EE_FILM_BUILT_IN};
    EE_TRY(ee_auditor_check(&auditor));
    const ee_page *page = &auditor.report.page;
    ee_warnings_show(&auditor.runtime->warnings, ee_cli_warning, NULL);
    ee_call_report(call, &auditor.report);
    json_auto_t *files = json_array();
    if (out) {
        ee_buffer_resize(&call->text, 0);
        EE_TRY(ee_export(files, out, &auditor.report));
        list_written(&call->text, files, out);
        ee_terminal_verdict(&call->text, page);
    } else if (markdown || ee_call_flag(call, "latex")) {
        ee_buffer_resize(&call->text, 0);
        (markdown ? ee_markdown_write : ee_latex_write)(&call->text, page);
    }
    EE_TRY(ee_json_set(call->document, "files", json_incref(files)));
    return ee_json_set(call->document, "text", json_string(ee_buffer_string(&call->text)));
}

static const ee_option options[] = {
    {"out", "DIR", "write the page, tables, SVG figures and score matrices to this new folder"},
    {"markdown", NULL, "print the tables in Markdown"},
    {"latex", NULL, "print the tables in LaTeX"},
    {"replay", NULL, "also draw worlds that run outside code, in the sandbox"},
    {"interpreter", "PYTHON", "for --replay: run this in place of any that the protocol names"},
    {0},
};

const ee_command ee_report_command = {
    "report", "DIR",  "make a result's tables and figures", "report runs/1 --out paper",
    options,  report,
};
