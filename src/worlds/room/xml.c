#include "worlds/room/xml.h"

#include "base/text.h"

#include <expat.h>
#include <math.h>
#include <stdlib.h>

#define SPACES " \t\r\n"

enum {
    DEPTH_LIMIT = 64
};

typedef struct builder {
    XML_Parser parser;
    json_t *open[DEPTH_LIMIT + 1]; /* the first holds the root */
    ee_buffer value;               /* the text since the last tag */
    size_t depth, skipped_lines;
    const char *code, *fault;
} builder;

static void free_builder(builder *self) {
    XML_ParserFree(self->parser);
    json_decref(self->open[0]);
    ee_buffer_free(&self->value);
}

static json_int_t line_of(const builder *self) {
    /* Expat 2.9 has a new name for this, which older ones lack. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return (json_int_t)self->skipped_lines + (json_int_t)XML_GetCurrentLineNumber(self->parser);
#pragma GCC diagnostic pop
}

static void stop(builder *self, const char *code, const char *fault) {
    self->code = code;
    self->fault = fault;
    XML_StopParser(self->parser, XML_FALSE);
}

static void on_start(void *context, const char *tag, const char **attributes) {
    builder *self = context;
    json_t *named = json_object();
    for (; *attributes; attributes += 2) {
        json_object_set_new(named, attributes[0], json_string(attributes[1]));
    }
    json_t *element = json_pack("{s:s, s:I, s:o, s:[]}", "tag", tag, "line", line_of(self),
                                "attributes", named, "children");
    if (json_array_append_new(json_object_get(self->open[self->depth], "children"), element) != 0 ||
        self->depth == DEPTH_LIMIT) {
        stop(self, "sdf_syntax", "elements are nested too deeply");
        return;
    }
    self->open[++self->depth] = element;
    ee_buffer_resize(&self->value, 0);
}

static void on_end(void *context, const char *tag) {
    (void)tag;
    builder *self = context;
    if (!self->code) {
        json_object_set_new(self->open[self->depth--], "text",
                            json_string(ee_buffer_string(&self->value)));
    }
    ee_buffer_resize(&self->value, 0);
}

static void on_text(void *context, const char *text, int size) {
    ee_buffer_add(&((builder *)context)->value, text, (size_t)size);
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    stop(context, "sdf_doctype", "a DOCTYPE is not allowed; remove it");
}

/* Leaves only the line ends of each comment. */
static void blank_comments(char *text) {
    while ((text = strstr(text, "<!"))) {
        const bool comment = ee_starts_with(text, "<!--");
        char *end = comment ? strstr(text + strlen("<!--"), "-->") : strstr(text, "]]>");
        if (!end) {
            return;
        }
        for (end += strlen("-->"); comment && text < end; text++) {
            *text = *text == '\n' ? '\n' : ' ';
        }
        text = end;
    }
}

ee_status ee_xml_read(json_t **out, const char *text, size_t size, const char *name) {
    EE_AUTO(free_builder)
    builder self = {XML_ParserCreate(NULL), {json_pack("{s:[]}", "children")}};
    EE_AUTO(ee_buffer_free) ee_buffer copy = {0};
    ee_buffer_add(&copy, text, size);
    ee_buffer_text(&copy, "\n");
    if (!self.parser || copy.failed) {
        return ee_fail_memory();
    }
    blank_comments(copy.data);
    size_t start = strncmp(copy.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (const size_t end = start + strspn(copy.data + start, SPACES); start < end; start++) {
        self.skipped_lines += copy.data[start] == '\n';
    }
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);
    if (!XML_Parse(self.parser, copy.data + start, (int)(copy.size - start), XML_TRUE)) {
        return ee_fail(EE_BAD_INPUT, self.code ? self.code : "sdf_syntax",
                       "%s line %lld: the XML is broken: %s; mend it there, and save it as UTF-8",
                       name, line_of(&self),
                       self.code ? self.fault : XML_ErrorString(XML_GetErrorCode(self.parser)));
    }
    *out = json_incref(json_array_get(json_object_get(self.open[0], "children"), 0));
    return ee_buffer_status(&self.value);
}

const char *ee_xml_tag(const json_t *element) {
    return ee_json_text(element, "tag", "");
}

const char *ee_xml_attribute(const json_t *element, const char *name) {
    return ee_json_text(json_object_get(element, "attributes"), name, "");
}

json_t *ee_xml_child(const json_t *element, const char *tag, const char *name) {
    size_t index;
    json_t *child;
    json_array_foreach (json_object_get(element, "children"), index, child) {
        if (strcmp(ee_xml_tag(child), tag) == 0 &&
            (!name || strcmp(ee_xml_attribute(child, "name"), name) == 0)) {
            return child;
        }
    }
    return NULL;
}

int ee_xml_numbers(double *out, int most, const json_t *element) {
    const char *text = ee_json_text(element, "text", "");
    int count = 0;
    while (*(text += strspn(text, SPACES))) {
        char *end;
        const double number = strtod(text, &end);
        if (count == most || end != text + strcspn(text, SPACES) || !(fabs(number) < 1e9)) {
            return -1;
        }
        out[count++] = number;
        text = end;
    }
    return count;
}
