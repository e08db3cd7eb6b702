/* The profile is a table of elements; Expat's callbacks walk it. */
#include "worlds/room/sdf.h"

#include "base/text.h"

#include <expat.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define SPACES " \t\r\n"

typedef enum element {
    DOCUMENT,
    SDF,
    WORLD,
    GRAVITY,
    PHYSICS,
    STEP_SIZE,
    TIME_FACTOR,
    MODEL,
    STATIC,
    POSE,
    LINK,
    COLLISION,
    SOLID_GEOMETRY,
    SOLID_BOX,
    SOLID_SIZE,
    VISUAL,
    SHAPE_GEOMETRY,
    SHAPE_BOX,
    SHAPE_SIZE,
    MATERIAL,
    AMBIENT,
    DIFFUSE,
    ELEMENT_COUNT
} element;

typedef struct reader {
    XML_Parser parser;
    locale_t locale; /* the host program's may write decimal commas */
    const char *name;
    ee_room *room;
    ee_status status;
    element open;
    bool seen[ELEMENT_COUNT];
    unsigned long lines[ELEMENT_COUNT];
    unsigned long skipped_lines;
    ee_buffer value;
    ee_point centre, solid, shape; /* of the open model */
} reader;

typedef struct rule {
    const char *name;
    element parent;
    bool named; /* the first attribute is required */
    const char *attributes[2];
    ee_status (*take)(reader *self); /* reads the value of an element that holds one */
} rule;
static const rule rules[ELEMENT_COUNT];

/* Fails at the line where the open element starts. */
#define refuse(self, code, ...)                                                                    \
    (ee_error_set(code, __VA_ARGS__),                                                              \
     ee_error_prefix("%s line %lu: ", (self)->name, (self)->lines[(self)->open]), EE_BAD_INPUT)

static ee_room_model *open_model(reader *self) {
    return &self->room->models[self->room->count];
}

static ee_status refuse_value(reader *self, const char *wanted) {
    EE_AUTO(ee_buffer_free) ee_buffer shown = {0};
    const char *text = ee_buffer_string(&self->value);
    while (*(text += strspn(text, SPACES)) && shown.size < 80) {
        const size_t length = strcspn(text, SPACES);
        ee_buffer_text(&shown, shown.size ? " " : "");
        ee_text_printable(&shown, text, length < 40 ? length : 40, false);
        text += length;
    }
    /* A pasted minus sign or no-break space looks just like the right one. */
    bool ascii = true;
    for (size_t i = 0; i < self->value.size; i++) {
        ascii &= (unsigned char)self->value.data[i] < 0x80;
    }
    return refuse(self, "sdf_value", "<%s> is \"%s\"%s, but must be %s", rules[self->open].name,
                  ee_buffer_string(&shown), ascii ? "" : ", with a character that is not ASCII",
                  wanted);
}

/* How many numbers the value holds, each a whole number of thousandths; or -1. */
static int thousandths(reader *self, int32_t *out, int most) {
    const char *text = ee_buffer_string(&self->value);
    int count = 0;
    while (*(text += strspn(text, SPACES))) {
        const size_t length = strcspn(text, SPACES);
        char *end;
        const double number = 1000 * strtod_l(text, &end, self->locale);
        /* The slack takes in what programs print, such as 0.30000000000000004. */
        if (count == most || end != text + length || strspn(text, "0123456789+-.eE") != length ||
            fabs(number) > 1e8 || fabs(number - round(number)) > 1e-7) {
            return -1;
        }
        out[count++] = (int32_t)round(number);
        text = end;
    }
    return count;
}

static ee_status take_constant(reader *self, ee_point wanted, int count, const char *words) {
    ee_point found = {{0}};
    const bool equal =
        thousandths(self, found.at, 3) == count && memcmp(&found, &wanted, sizeof found) == 0;
    return equal ? EE_OK : refuse_value(self, words);
}

static ee_status take_gravity(reader *self) {
    return take_constant(self, (ee_point){{0, 0, -9810}}, 3, "0 0 -9.81");
}

static ee_status take_step_size(reader *self) {
    return take_constant(self, (ee_point){{1}}, 1, "0.001");
}

static ee_status take_time_factor(reader *self) {
    return take_constant(self, (ee_point){{1000}}, 1, "1");
}

static bool is_word(const char *text, const char *word) {
    text += strspn(text, SPACES);
    const size_t length = strcspn(text, SPACES);
    return length == strlen(word) && strncasecmp(text, word, length) == 0 &&
           !text[length + strspn(text + length, SPACES)];
}

static bool is_true(const char *text) {
    return is_word(text, "true") || is_word(text, "1");
}

static ee_status take_static(reader *self) {
    return is_true(ee_buffer_string(&self->value)) ? EE_OK : refuse_value(self, "true");
}

static ee_status take_pose(reader *self) {
    int32_t pose[6];
    if (thousandths(self, pose, 6) != 6 || pose[3] || pose[4] || pose[5]) {
        return refuse_value(self, "x y z in metres, to whole millimetres, and then 0 0 0");
    }
    self->centre = (ee_point){{pose[0], pose[1], pose[2]}};
    return EE_OK;
}

static ee_status take_size(reader *self) {
    int32_t *size = self->open == SOLID_SIZE ? self->solid.at : self->shape.at;
    bool valid = thousandths(self, size, 3) == 3;
    for (int axis = 0; axis < 3; axis++) {
        valid = valid && size[axis] > 0 && size[axis] % 2 == 0;
    }
    return valid ? EE_OK
                 : refuse_value(self, "three lengths in metres, each a positive, even number of "
                                      "millimetres");
}

static ee_status take_grey(reader *self) {
    int32_t colour[4] = {[3] = 1000};
    if (thousandths(self, colour, 4) < 3 || colour[0] < 0 || colour[0] > 1000 ||
        colour[1] != colour[0] || colour[2] != colour[0] || colour[3] != 1000) {
        return refuse_value(self,
                            "a grey in whole thousandths with alpha 1, such as 0.6 0.6 0.6 1");
    }
    *(self->open == AMBIENT ? &open_model(self)->ambient : &open_model(self)->diffuse) = colour[0];
    return EE_OK;
}

/* Each stands exactly once in its parent, but for `model`. */
static const rule rules[ELEMENT_COUNT] = {
    [DOCUMENT] = {"document", ELEMENT_COUNT},
    [SDF] = {"sdf", DOCUMENT, true, {"version"}},
    [WORLD] = {"world", SDF, true, {"name"}},
    [GRAVITY] = {"gravity", WORLD, .take = take_gravity},
    [PHYSICS] = {"physics", WORLD, false, {"name", "type"}},
    [STEP_SIZE] = {"max_step_size", PHYSICS, .take = take_step_size},
    [TIME_FACTOR] = {"real_time_factor", PHYSICS, .take = take_time_factor},
    [MODEL] = {"model", WORLD, true, {"name"}},
    [STATIC] = {"static", MODEL, .take = take_static},
    [POSE] = {"pose", MODEL, false, {"degrees"}, .take = take_pose},
    [LINK] = {"link", MODEL, true, {"name"}},
    [COLLISION] = {"collision", LINK, true, {"name"}},
    [SOLID_GEOMETRY] = {"geometry", COLLISION},
    [SOLID_BOX] = {"box", SOLID_GEOMETRY},
    [SOLID_SIZE] = {"size", SOLID_BOX, .take = take_size},
    [VISUAL] = {"visual", LINK, true, {"name"}},
    [SHAPE_GEOMETRY] = {"geometry", VISUAL},
    [SHAPE_BOX] = {"box", SHAPE_GEOMETRY},
    [SHAPE_SIZE] = {"size", SHAPE_BOX, .take = take_size},
    [MATERIAL] = {"material", VISUAL},
    [AMBIENT] = {"ambient", MATERIAL, .take = take_grey},
    [DIFFUSE] = {"diffuse", MATERIAL, .take = take_grey},
};

static ee_status take_version(reader *self, const char *version) {
    static const char *const versions[] = {"1.6", "1.7", "1.8", "1.9", "1.10", "1.11"};
    for (size_t i = 0; i < EE_COUNT(versions); i++) {
        if (strcmp(version, versions[i]) == 0) {
            return EE_OK;
        }
    }
    return refuse(self, "sdf_version", "<sdf> has version \"%.20s\"; use 1.6 to 1.11", version);
}

static ee_status take_model_name(reader *self, const char *name) {
    if (self->room->count == EE_ROOM_MOST_MODELS) {
        return refuse(self, "sdf_model_count", "this <model> is past the limit of %d",
                      EE_ROOM_MOST_MODELS);
    }
    if (!name[0] || strlen(name) >= EE_ROOM_NAME_SIZE) {
        return refuse(self, "sdf_value", "the name of a <model> must have 1 to %d bytes",
                      EE_ROOM_NAME_SIZE - 1);
    }
    for (size_t i = 0; i < self->room->count; i++) {
        if (strcmp(self->room->models[i].name, name) == 0) {
            return refuse(self, "sdf_duplicate_model",
                          "an earlier <model> is also called \"%s\"; rename one", name);
        }
    }
    *open_model(self) = (ee_room_model){0};
    memcpy(open_model(self)->name, name, strlen(name));
    return EE_OK;
}

static ee_status take_attributes(reader *self, const char **attributes) {
    const rule *allowed = &rules[self->open];
    const char *first = NULL;
    for (; *attributes; attributes += 2) {
        if (allowed->attributes[0] && strcmp(*attributes, allowed->attributes[0]) == 0) {
            first = attributes[1];
        } else if (!allowed->attributes[1] || strcmp(*attributes, allowed->attributes[1]) != 0) {
            return refuse(self, "sdf_unsupported_attribute",
                          "the attribute \"%.80s\" of <%s> is outside the profile; remove it",
                          *attributes, allowed->name);
        }
    }
    if (!first) {
        return allowed->named ? refuse(self, "sdf_missing_attribute", "<%s> needs a \"%s\"",
                                       allowed->name, allowed->attributes[0])
                              : EE_OK;
    }
    if (self->open == POSE && !is_true(first) && !is_word(first, "false") && !is_word(first, "0")) {
        return refuse(self, "sdf_value", "\"degrees\" of <pose> must be true or false");
    }
    if (self->open == SDF) {
        return take_version(self, first);
    }
    return self->open == MODEL ? take_model_name(self, first) : EE_OK;
}

/* Points the next refusal at the parser's own line. */
static reader *here(reader *self) {
    /* Expat 2.9 has a new name for this, which the older Expat under a wheel would lack. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    self->lines[self->open] = self->skipped_lines + XML_GetCurrentLineNumber(self->parser);
#pragma GCC diagnostic pop
    return self;
}

static ee_status enter(reader *self, const char *name, const char **attributes) {
    element found = SDF;
    while (found < ELEMENT_COUNT &&
           (rules[found].parent != self->open || strcmp(rules[found].name, name) != 0)) {
        found++;
    }
    if (found == ELEMENT_COUNT) {
        return refuse(here(self), "sdf_unsupported_element",
                      "<%.80s> in <%s> is outside the profile, which has only static, grey, "
                      "unrotated boxes; remove it",
                      name, rules[self->open].name);
    }
    self->open = found;
    here(self);
    if (self->seen[found] && found != MODEL) {
        return refuse(self, "sdf_duplicate_element", "this is a second <%s> in <%s>; keep one",
                      name, rules[rules[found].parent].name);
    }
    self->seen[found] = true;
    for (element child = SDF; child < ELEMENT_COUNT; child++) {
        self->seen[child] = self->seen[child] && rules[child].parent != found;
    }
    ee_buffer_resize(&self->value, 0);
    return take_attributes(self, attributes);
}

static ee_status finish_model(reader *self) {
    ee_room_model *model = open_model(self);
    if (memcmp(&self->solid, &self->shape, sizeof self->solid) != 0) {
        return refuse(self, "sdf_size_mismatch",
                      "<model> \"%s\" has a <collision> and a <visual> of different sizes; make "
                      "them equal",
                      model->name);
    }
    model->box = ee_box_around(self->centre, self->solid);
    if (!ee_box_in_bounds(&model->box)) {
        return refuse(self, "sdf_out_of_bounds",
                      "<model> \"%s\" reaches outside x and y -8 to 8 m, z -0.2 to 4 m; its <pose> "
                      "is its centre",
                      model->name);
    }
    for (size_t i = 0; i < self->room->count; i++) {
        const ee_point centre = ee_box_centre(&self->room->models[i].box);
        if (memcmp(&centre, &self->centre, sizeof centre) == 0) {
            return refuse(self, "sdf_duplicate_centre",
                          "<model> \"%s\" has the same centre as \"%s\"; move one", model->name,
                          self->room->models[i].name);
        }
    }
    self->room->count++;
    return EE_OK;
}

static ee_status leave(reader *self) {
    const rule *open = &rules[self->open];
    for (element child = SDF; child < ELEMENT_COUNT; child++) {
        if (rules[child].parent == self->open && !self->seen[child]) {
            return refuse(self, "sdf_missing_element", "<%s> has no <%s>; add one", open->name,
                          rules[child].name);
        }
    }
    EE_TRY(ee_buffer_status(&self->value));
    if (open->take) {
        EE_TRY(open->take(self));
    } else if (self->open == MODEL) {
        EE_TRY(finish_model(self));
    } else if (self->open == WORLD && self->room->count < EE_ROOM_FEWEST_MODELS) {
        return refuse(self, "sdf_model_count",
                      "<world> has %zu models; it needs a floor, a station and a barrier",
                      self->room->count);
    }
    self->open = open->parent;
    return EE_OK;
}

static ee_status take_text(reader *self, const char *text, size_t size) {
    if (rules[self->open].take) {
        ee_buffer_add(&self->value, text, size);
        return EE_OK;
    }
    for (size_t i = 0; i < size; i++) {
        if (!strchr(SPACES, text[i])) {
            return refuse(here(self), "sdf_unexpected_text",
                          "<%s> holds loose text; remove it or make it a comment",
                          rules[self->open].name);
        }
    }
    return EE_OK;
}

/* Expat may still call back after it was stopped, so the first failure is kept. */
#define HANDLE(self, call)                                                                         \
    do {                                                                                           \
        if ((self)->status == EE_OK) {                                                             \
            (self)->status = (call);                                                               \
        }                                                                                          \
        if ((self)->status != EE_OK) {                                                             \
            XML_StopParser((self)->parser, XML_FALSE);                                             \
        }                                                                                          \
    } while (0)

static void on_start(void *context, const char *name, const char **attributes) {
    reader *self = context;
    HANDLE(self, enter(self, name, attributes));
}

static void on_end(void *context, const char *name) {
    (void)name;
    reader *self = context;
    HANDLE(self, leave(self));
}

static void on_text(void *context, const char *text, int size) {
    reader *self = context;
    HANDLE(self, take_text(self, text, (size_t)size));
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    reader *self = context;
    HANDLE(self, refuse(here(self), "sdf_doctype",
                        "a DOCTYPE, and the entities it declares, are not allowed; remove it"));
}

static void on_instruction(void *context, const char *target, const char *data) {
    (void)data;
    reader *self = context;
    HANDLE(self, refuse(here(self), "sdf_unsupported_element",
                        "<?%.80s?> is outside the profile; remove it", target));
}

static void close_reader(reader *self) {
    XML_ParserFree(self->parser);
    if (self->locale) {
        freelocale(self->locale);
    }
    ee_buffer_free(&self->value);
}

/* XML forbids spaces before its declaration, but libsdformat takes them, so files have them. */
static size_t skip_spaces(reader *self, const char *text, size_t size) {
    size_t count = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (; count < size && text[count] && strchr(SPACES, text[count]); count++) {
        self->skipped_lines += text[count] == '\n';
    }
    return count;
}

static ee_status refuse_syntax(reader *self) {
    const enum XML_Error error = XML_GetErrorCode(self->parser);
    const char *cure = "mend the tags there";
    if (error == XML_ERROR_UNKNOWN_ENCODING || error == XML_ERROR_INCORRECT_ENCODING) {
        cure = "save the file as UTF-8, and declare that or no encoding";
    } else if (error == XML_ERROR_INVALID_TOKEN) {
        cure = "look there for a stray < or &, or -- in a comment, and save the file as UTF-8";
    }
    return refuse(here(self), "sdf_syntax", "the XML in <%s> is broken: %s; %s",
                  rules[self->open].name, XML_ErrorString(error), cure);
}

ee_status ee_sdf_read(ee_room *out, const char *text, size_t size, const char *name) {
    if (size > EE_ROOM_FILE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "sdf_too_large", "%s is past the limit of 1 MiB", name);
    }
    EE_AUTO(close_reader)
    reader self = {XML_ParserCreate(NULL), newlocale(LC_ALL_MASK, "C", (locale_t)0), name, out};
    if (!self.parser || !self.locale) {
        return ee_fail_memory();
    }
    out->count = 0;
    out->spawn = (ee_point){{0}};
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);
    XML_SetProcessingInstructionHandler(self.parser, on_instruction);
    const size_t start = skip_spaces(&self, text, size);
    const bool parsed = XML_Parse(self.parser, text + start, (int)(size - start), XML_TRUE);
    return parsed || self.status ? self.status : refuse_syntax(&self);
}
