/* Writes the files of examples/starter, which the command carries. */
#include "base/embedded.h"
#include "base/files.h"
#include "cli/cli.h"

#define STARTER "examples/starter/"

static const char *const names[] = {"agent.py", "protocol.json"};

static ee_status init(ee_call *call) {
    const char *folder = call->operands[0];
    if (!folder[0]) {
        return ee_fail(EE_BAD_INPUT, "usage", "name a folder, or . for this one");
    }
    for (size_t i = 0; i < EE_COUNT(names); i++) {
        const ee_path path = ee_path_join(folder, names[i]);
        if (ee_path_exists(path.text)) {
            return ee_fail(EE_BAD_INPUT, "output_exists",
                           "%s exists, and nothing was written; name another folder", path.text);
        }
    }
    EE_TRY(ee_folder_ensure(folder));
    call->document = json_pack("{s:[]}", "files");
    for (size_t i = 0; i < EE_COUNT(names); i++) {
        const ee_path path = ee_path_join(folder, names[i]);
        const char *text = ee_embedded(ee_path_of(STARTER "%s", names[i]).text);
        EE_TRY(ee_file_write(path.text, text, strlen(text), 0));
        EE_TRY(
            ee_json_push(json_object_get(call->document, "files"), ee_json_printable(path.text)));
        ee_buffer_printf(&call->text, "Wrote %s\n", path.text);
    }
    ee_buffer_text(&call->text, "\nNext, in that folder:\n"
                                "  echoexam run protocol.json --out runs/1\n"
                                "  echoexam audit runs/1\n");
    return EE_OK;
}

const ee_command ee_init_command = {
    "init", "DIR", "write a protocol and a small agent to start from", "init my-exam", NULL, init,
};
