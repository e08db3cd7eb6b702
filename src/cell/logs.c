#include "cell/logs.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

void ee_loop_place_logs(ee_loop *loop) {
    const ee_cell *cell = &loop->cell;
    loop->setup.logs = NULL;
    if (!cell->player->kind->logs || !loop->runtime->folder || loop->round->script) {
        return;
    }
    ee_path name = ee_path_of("%zu-%s-%s-%zu", cell->number, cell->world->name, cell->player->name,
                              loop->round->first);
    for (char *at = name.text; *at; at++) {
        if (!isascii(*at) || !isalnum(*at)) {
            *at = '-';
        }
    }
    loop->logs = ee_path_of("%s/logs/%s", loop->runtime->folder, name.text);
    loop->setup.logs = loop->logs.text;
}

bool ee_is_log(const ee_protocol *protocol, const char *name) {
    if (fnmatch("logs/[0-9]*/*.json*", name, FNM_PATHNAME) != 0) {
        return false;
    }
    ee_cell cell;
    return ee_cell_numbered(&cell, protocol, strtoul(name + strlen("logs/"), NULL, 10)) &&
           cell.player->kind->logs;
}
