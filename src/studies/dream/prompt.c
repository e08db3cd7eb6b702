#include "studies/dream/prompt.h"

#include "studies/dream/reply.h"

static const char TASK[] =
    "Propose policies for a diagnoser. In each case it runs probes on a simulated system until one "
    "explanation is left; the case is then resolved. A probe is a string of actions: 0 charge, "
    "1 cool, 2 wait. It starts from the restored system, runs to its end and costs one step for "
    "each action. What is learned carries over to the next probe.\n\n"
    "Until the case is resolved, the interpreter runs the first probe in the policy's order that "
    "is enabled, unused and safe and that fits what is left of the step budget. It stops when none "
    "qualifies. Probes that do not fit are skipped; useless ones are not.\n\n"
    "Policies are replayed on batches of past cases. A score is three numbers, compared in turn, "
    "higher first: the smallest gain in resolved cases over the fixed policy in any batch, in "
    "millionths of the batch; the total resolved; and minus the total steps.\n\n";

static void add_catalogue_format(ee_buffer *out, ee_policy_version version) {
    const ee_policy catalogue = ee_policy_fixed(version);
    ee_buffer_text(out, "The probes:\n");
    for (int i = 0; i < catalogue.count; i++) {
        ee_buffer_printf(out, "probe %d is %s and costs %d\n", i, catalogue.probes[i].moves,
                         ee_probe_length(&catalogue.probes[i]));
    }
    ee_buffer_printf(out,
                     "A budget under %d forfeits the second probe.\n\n"
                     "A policy has exactly these keys: \"version\" (%d), \"order\" (a permutation "
                     "of 0 to %d), \"enabled\" (%d flags of 0 or 1, indexed by probe number)",
                     EE_BODY_BUDGET, version, catalogue.count - 1, catalogue.count);
}

static void add_open_format(ee_buffer *out) {
    ee_buffer_printf(
        out,
        "You write the probes. The system has an energy, which charge raises and the other actions "
        "lower, and a temperature, which cool lowers, wait raises a little and charge raises much. "
        "Both are sensed only in coarse bands, so a probe tells most when it crosses a band's "
        "edge. A probe that could take the temperature to either end is not safe. A budget under "
        "%d forfeits later probes.\n\n"
        "A policy has exactly these keys: \"version\" (%d), \"probes\" (1 to %d different strings "
        "of 1 to %d actions, in the order in which to try them)",
        EE_BODY_BUDGET, EE_POLICY_OPEN, EE_POLICY_PROBES, EE_PROBE_LIMIT);
}

static void add_summaries(ee_buffer *out, const char *heading, const json_t *summaries) {
    ee_buffer_text(out, json_array_size(summaries) ? heading : "");
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        ee_json_write(out, json_array_get(summaries, i), 0);
        ee_buffer_text(out, "\n");
    }
}

void ee_prompt_write(ee_buffer *out, ee_policy_version version, const json_t *known,
                     const json_t *earlier) {
    ee_buffer_text(out, TASK);
    if (version == EE_POLICY_OPEN) {
        add_open_format(out);
    } else {
        add_catalogue_format(out, version);
    }
    ee_buffer_printf(out, " and \"step_budget\" (%d to %d).\n", EE_POLICY_LEAST_BUDGET,
                     EE_BODY_BUDGET);
    add_summaries(out, "\nReplays of the incumbent, and then of other known policies:\n", known);
    add_summaries(out, "\nReplays of your earlier proposals:\n", earlier);
    ee_buffer_printf(out,
                     "\nReply with JSON only: an object whose only key, \"candidates\", lists 1 to "
                     "%d different policies that you expect to score highest.\n",
                     EE_REPLY_POLICIES);
}
