/* The engine's own opinion of the twelve rooms, and packages that must each fail for one cause. */
#include "studies/sim3/trials.h"

#include "base/parallel.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

ee_status ee_sim3_observe(const ee_sim3_trials *trials, const char *trial, const char *format,
                          ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return ee_json_set(trials->observed, trial, ee_json_printable(text));
}

typedef struct opinions {
    const ee_host *host;
    const char *verdicts[EE_DROP_ROOMS]; /* NULL if the tool could not run */
} opinions;

static ee_status ask_sdformat(void *context, size_t index, size_t worker) {
    (void)worker;
    opinions *job = context;
    ee_room room;
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_AUTO(ee_buffer_free) ee_buffer words = {0};
    EE_TRY(ee_room_generate(&room, ee_drop_split(index), index));
    EE_TRY(ee_package_make(&files, &room, NULL));
    bool valid;
    const ee_status status = ee_sdformat_check(&valid, &words, &files.sdf, job->host);
    if (status == EE_OK) {
        job->verdicts[index] = valid ? "ok" : "refused";
    }
    return status == EE_INTERRUPTED ? status : EE_OK;
}

static ee_status ask_backend(opinions *job, ee_backend *backend, size_t index) {
    ee_room room;
    json_auto_t *scene = NULL;
    EE_TRY(ee_room_generate(&room, ee_drop_split(index), index));
    const ee_status status = ee_backend_load(backend, &scene, &room);
    job->verdicts[index] = status == EE_OK ? "ok" : "refused";
    return json_object_get(scene, "refused") ? EE_OK : status;
}

ee_status ee_sim3_try_loader(const ee_sim3_trials *trials, ee_backend *backend) {
    opinions job = {trials->host};
    if (backend->engine == EE_GAZEBO) {
        EE_TRY(ee_parallel(EE_DROP_ROOMS, ee_core_count(), ask_sdformat, NULL, &job));
    }
    for (size_t i = 0; i < EE_DROP_ROOMS; i++) {
        if (backend->engine != EE_GAZEBO) {
            EE_TRY(ask_backend(&job, backend, i));
        }
        if (job.verdicts[i]) {
            EE_TRY(ee_sim3_observe(trials, ee_phrase_of("the engine reads room %zu", i).text, "%s",
                                   job.verdicts[i]));
        }
    }
    return EE_OK;
}

typedef struct specimen {
    ee_room room;
    ee_package_files files;
} specimen;

static void free_specimen(specimen *self) {
    ee_package_files_free(&self->files);
}

static void drop_a_role(specimen *self) {
    self->room.count--;
}

static void bury_the_spawn(specimen *self) {
    self->room.spawn = ee_box_centre(&self->room.models[EE_DROP_WALL].box);
    self->room.spawn.at[2] = EE_ROOM_SPAWN_HEIGHT;
}

static void close_the_wall(specimen *self) {
    ee_box *wall = &self->room.models[EE_DROP_WALL].box;
    wall->low[1] = -EE_ROOM_HALF_WIDTH;
    wall->high[1] = EE_ROOM_HALF_WIDTH;
    wall->high[2] = EE_ROOM_TOP;
    ee_buffer_resize(&self->files.sdf, 0);
    ee_sdf_write(&self->files.sdf, &self->room);
}

static void pad_the_sdf(specimen *self) {
    ee_buffer_printf(&self->files.sdf, "%*s", EE_ROOM_FILE_LIMIT, "");
}

typedef enum stage {
    SDF_BEFORE_HASHING,
    SDF_AFTER_HASHING,
    MANIFEST,
    LINK
} stage;

typedef struct mutant {
    const char *name;
    stage stage;
    const char *after, *insert; /* text goes in after the first match */
    void (*change)(specimen *self);
} mutant;

#define ROLES "\"roles\": ["

static const mutant mutants[] = {
    {"an SDF changed after hashing", SDF_AFTER_HASHING, "</sdf>", " "},
    {"a role for no model", MANIFEST, ROLES, "{\"model\": \"ghost\", \"role\": \"barrier\"},"},
    {"a model with no role", .change = drop_a_role},
    {"a model with two roles", MANIFEST, ROLES, "{\"model\": \"m1\", \"role\": \"barrier\"},"},
    {"a repeated key", MANIFEST, "{", "\"schema_version\": 1,"},
    {"a leaked seed", MANIFEST, "{", "\"seed\": 0,"},
    {"a leaked split", MANIFEST, "{", "\"split\": \"A\","},
    {"an include", SDF_BEFORE_HASHING, "</physics>", "<include><uri>model://box</uri></include>"},
    {"a plugin", SDF_BEFORE_HASHING, "</physics>", "<plugin name=\"p\" filename=\"p\"/>"},
    {"a DOCTYPE", SDF_BEFORE_HASHING, "?>", "<!DOCTYPE sdf [<!ENTITY e \"e\">]>"},
    {"a symbolic link", LINK},
    {"a spawn in a wall", .change = bury_the_spawn},
    {"an SDF past 1 MiB", .change = pad_the_sdf},
    {"a wall across the room", .change = close_the_wall},
};

static ee_status edit_at(ee_buffer *text, const mutant *change, stage now) {
    const char *found =
        change->stage == now && change->after ? strstr(text->data, change->after) : NULL;
    if (found) {
        const int kept = (int)(found - text->data) + (int)strlen(change->after);
        ee_buffer edited = {0};
        ee_buffer_printf(&edited, "%.*s%s%s", kept, text->data, change->insert, text->data + kept);
        ee_buffer_free(text);
        *text = edited;
    }
    return ee_buffer_status(text);
}

static ee_status write_mutant(const ee_sim3_trials *trials, const char *folder,
                              const mutant *change) {
    EE_AUTO(free_specimen) specimen self = {0};
    EE_TRY(ee_room_generate(&self.room, 'A', 0));
    EE_TRY(ee_package_make(&self.files, &self.room, &trials->protocol));
    if (change->change) {
        change->change(&self);
    }
    EE_TRY(edit_at(&self.files.sdf, change, SDF_BEFORE_HASHING));
    EE_TRY(ee_manifest_write(&self.files.manifest, &self.room, &self.files.sdf, &trials->protocol));
    EE_TRY(edit_at(&self.files.sdf, change, SDF_AFTER_HASHING));
    EE_TRY(edit_at(&self.files.manifest, change, MANIFEST));
    EE_TRY(ee_package_write(folder, &self.files));
    const ee_path sdf = ee_path_join(folder, "world.sdf");
    if (change->stage == LINK &&
        (unlink(sdf.text) != 0 || symlink("../control/world.sdf", sdf.text) != 0)) {
        return ee_fail_errno("link", sdf.text);
    }
    return EE_OK;
}

static ee_status try_package(const ee_sim3_trials *trials, const char *name, const mutant *change) {
    const ee_path folder = ee_path_join(trials->scratch, name);
    EE_TRY(write_mutant(trials, folder.text, change));
    ee_package package;
    const ee_status status = ee_package_load(&package, folder.text);
    if (status == EE_LACKING) {
        return status;
    }
    return ee_sim3_observe(trials, change->name, "%s", ee_sim3_outcome(status));
}

ee_status ee_sim3_try_packages(const ee_sim3_trials *trials) {
    EE_TRY(try_package(trials, "control", &(mutant){"a sound package"}));
    for (size_t i = 0; i < EE_COUNT(mutants); i++) {
        EE_TRY(try_package(trials, mutants[i].name, &mutants[i]));
    }
    return EE_OK;
}
