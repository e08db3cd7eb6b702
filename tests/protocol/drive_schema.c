/* Prints schemas/protocol.schema.json, from the tables that the parser checks against. */
#include "agents/agents.h"
#include "claims/kinds.h"
#include "claims/parse.h"
#include "protocol/parse.h"
#include "studies/studies.h"
#include "worlds/worlds.h"

#include <stdio.h>

static json_t *object_of(const ee_field *fields, const ee_field *more);

static json_t *reference(const char *name) {
    return json_pack("{s:s+}", "$ref", "#/definitions/", name);
}

static json_t *list_of(json_t *items) {
    return json_pack("{s:s, s:o*}", "type", "array", "items", items);
}

static json_t *names_of(const char *definition) {
    return json_pack("{s:s, s:{s:{}}, s:o}", "type", "object", "properties", "note",
                     "additionalProperties", reference(definition));
}

static json_t *type_of(const ee_field *field) {
    static const char *const names[] = {[EE_FIELD_BOOL] = "boolean",
                                        [EE_FIELD_INT] = "integer",
                                        [EE_FIELD_REAL] = "number",
                                        [EE_FIELD_TEXT] = "string",
                                        [EE_FIELD_OBJECT] = "object"};
    switch (field->type) {
    case EE_FIELD_SEED:
        return reference("seed");
    case EE_FIELD_TEXTS:
        return list_of(json_pack("{s:s}", "type", "string"));
    case EE_FIELD_LIST:
        return list_of(field->fields ? object_of(field->fields, NULL) : NULL);
    default:
        return field->fields ? object_of(field->fields, NULL)
                             : json_pack("{s:s*}", "type", names[field->type]);
    }
}

static json_t *or_parameter(json_t *schema) {
    return json_pack("{s:[o, o]}", "anyOf", schema, reference("parameter"));
}

static json_t *schema_of(const ee_field *field) {
    json_t *schema = type_of(field);
    if (field->low != 0 || field->high != 0) {
        json_object_set_new(schema, "minimum", ee_json_number(field->low));
        json_object_set_new(schema, "maximum", ee_json_number(field->high));
    }
    if (field->choices) {
        json_t *choices = json_array();
        for (const char *const *choice = field->choices; *choice; choice++) {
            json_array_append_new(choices, json_string(*choice));
        }
        json_object_set_new(schema, "enum", choices);
    }
    const bool takes_any_text =
        field->type == EE_FIELD_ANY || (field->type == EE_FIELD_TEXT && !field->choices);
    return takes_any_text ? schema : or_parameter(schema);
}

static json_t *object_of(const ee_field *fields, const ee_field *more) {
    json_t *properties = json_pack("{s:{}}", "note");
    json_t *required = json_array();
    for (int table = 0; table < 2; table++) {
        for (const ee_field *field = table ? more : fields; field && field->key; field++) {
            json_object_set_new(properties, field->key, schema_of(field));
            if (field->required) {
                json_array_append_new(required, json_string(field->key));
            }
        }
    }
    return json_pack("{s:s, s:o, s:o, s:b}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

/* Gives the object a closer schema for one key than a table can. */
static json_t *with(json_t *object, const char *key, json_t *schema) {
    json_object_set_new(json_object_get(object, "properties"), key, schema);
    return object;
}

static json_t *exactly(const char *text) {
    return or_parameter(json_pack("{s:s}", "const", text));
}

static json_t *one_of(json_t *options) {
    return json_pack("{s:o}", "anyOf", options);
}

static json_t *worlds(void) {
    json_t *options = json_array();
    for (const ee_world_kind *const *kind = ee_world_kinds; *kind; kind++) {
        json_t *entry = object_of((*kind)->fields, ee_world_fields);
        if ((*kind)->id_at) {
            json_t *ids = json_array();
            for (size_t i = 0; (*kind)->id_at(i); i++) {
                json_array_append_new(ids, json_string((*kind)->id_at(i)));
            }
            with(entry, (*kind)->key, or_parameter(json_pack("{s:o}", "enum", ids)));
        }
        json_array_append_new(options, entry);
    }
    return one_of(options);
}

/* The keys that all kinds share are described once, and only named in each kind. */
static json_t *agents(const ee_field *shared, bool with_memory_only) {
    json_t *options = json_array();
    for (const ee_agent_kind *const *kind = ee_agent_kinds; *kind; kind++) {
        if (with_memory_only && !(*kind)->open_memory) {
            continue;
        }
        json_t *entry = object_of((*kind)->fields, NULL);
        for (const ee_field *field = shared; field->key; field++) {
            with(entry, field->key, json_object());
        }
        json_array_append_new(options, (*kind)->id ? with(entry, (*kind)->key, exactly((*kind)->id))
                                                   : entry);
    }
    json_t *schema = object_of(shared, NULL);
    json_object_del(schema, "additionalProperties");
    json_object_set_new(schema, "anyOf", options);
    return schema;
}

/* A replicate may hold what its arm lacks, so an arm that has some is left to `validate`. */
static json_t *arms(void) {
    return json_pack("{s:[o, {s:s, s:[s]}]}", "anyOf", agents(ee_arm_fields, false), "type",
                     "object", "required", "replicates");
}

static json_t *requirements(void) {
    json_t *options = json_array();
    for (const ee_requirement_kind *const *test = ee_tests; *test; test++) {
        json_array_append_new(options, with(object_of((*test)->fields, (*test)->shared), "test",
                                            exactly((*test)->name)));
    }
    for (const ee_requirement_kind *const *kind = ee_requirement_kinds; *kind; kind++) {
        json_t *entry = object_of((*kind)->fields, (*kind)->shared);
        json_array_append_new(options, *kind == &ee_any_kind
                                           ? with(entry, "any", list_of(reference("requirement")))
                                           : entry);
    }
    return one_of(options);
}

static json_t *studies(void) {
    json_t *options = json_array();
    for (const ee_study *const *study = ee_studies; *study; study++) {
        json_array_append_new(
            options, with(object_of((*study)->fields, NULL), "name", exactly((*study)->name)));
    }
    return one_of(options);
}

int main(void) {
    json_t *body = object_of(ee_protocol_fields, NULL);
    with(body, "worlds",
         json_pack("{s:[o, o, o]}", "anyOf", names_of("world"),
                   list_of(json_pack("{s:[s, s]}", "type", "string", "object")),
                   reference("parameter")));
    with(body, "arms", names_of("arm"));
    with(body, "training", names_of("training"));
    with(body, "study", studies());
    with(body, "seeds",
         json_pack("{s:[o, o]}", "anyOf", object_of(ee_seed_formula_fields, NULL),
                   exactly("sealed")));
    with(body, "claims",
         list_of(
             with(object_of(ee_claim_fields, NULL), "require", list_of(reference("requirement")))));
    /* Files of scores give the worlds, blocks and episodes, where no arm is played. */
    json_object_update_new(body, json_pack("{s:{s:{s:{s:{s:[s]}}}}, s:{s:O}}", "if", "properties",
                                           "arms", "additionalProperties", "required", "scores",
                                           "else", "required", json_object_get(body, "required")));
    json_object_set_new(body, "required", json_pack("[s, s]", "format", "arms"));
    json_auto_t *schema =
        json_pack("{s:s, s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                  "echoexam protocol, format 1", "description",
                  "For editors. `echoexam validate` checks more; docs/reference/protocol.md says "
                  "what the keys mean.");
    json_object_update_new(schema, body);
    json_object_set_new(schema, "definitions",
                        json_pack("{s:{s:s, s:s}, s:{s:[s, s], s:i, s:s}, s:o, s:o, s:o, s:o}",
                                  "parameter", "type", "string", "pattern", "^\\$", "seed", "type",
                                  "integer", "string", "minimum", 0, "pattern", "^[0-9]+$", "world",
                                  worlds(), "arm", arms(), "training",
                                  agents(ee_training_fields, true), "requirement", requirements()));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, schema, EE_JSON_PRETTY);
    return fputs(ee_buffer_string(&text), stdout) < 0;
}
