/* Writing the task graph for Graphviz: a cluster per run, a box per task and an arrow per dependency. */
#include "lib/profile/formats.h"
#include "lib/profile/text.h"

#include <inttypes.h>

static const char critical_style[] = "color=\"#c2255c\", penwidth=2";

/* Inside a quoted label, Graphviz expands both backslash sequences and HTML entities. */
static void write_text(FILE *stream, const char *bytes)
{
    const sw_text clean = sw_text_printable(bytes);
    for (const char *at = clean.text; *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', stream);
        fputc(*at, stream);
        if (*at == '&')
            fputs("amp;", stream);
    }
}

static void write_step(FILE *stream, const sw_timeline *run, const sw_step_record *step)
{
    const sw_label_texts *label = sw_labels_get(&run->labels, step->label);
    write_text(stream, label->function);
    if (*label->name)
        fputc(' ', stream);
    write_text(stream, label->name);
    fprintf(stream, ", %" PRIu64 " items%s\\l", step->items, step->failed ? ", failed" : "");
}

static void write_task(FILE *stream, const sw_timeline *run, size_t number, const sw_task_record *task)
{
    const sw_lane *lane = &run->lanes.items[task->lane];
    fprintf(stream, "    run%zu_task%" PRIu64 " [label=\"", number, task->id);
    if (task->step_count > 1)
        fprintf(stream, "group of %u:\\l", task->step_count);
    for (uint32_t s = 0; s < task->step_count; s++)
        write_step(stream, run, &run->steps.items[task->first_step + s]);
    fprintf(stream, "%s on ", sw_text_of_seconds((double)(task->span.end - task->span.start) * 1e-9).text);
    write_text(stream, lane->name);
    fprintf(stream, "\\l\", fillcolor=\"%s\"%s%s];\n", lane->kind == SW_LANE_GPU ? "#d3f0d8" : "#d6e6fa",
            task->critical ? ", " : "", task->critical ? critical_style : "");
}

static void write_run(FILE *stream, const sw_timeline *run, size_t number)
{
    fprintf(stream, "  subgraph cluster_run%zu {\n    label=\"", number);
    write_text(stream, run->title);
    if (run->dropped)
        fprintf(stream, " (%" PRIu64 " later tasks and transfers were not kept)", run->dropped);
    fputs("\";\n", stream);
    size_t latest_critical = SIZE_MAX;
    for (size_t t = 0, e = 0; t < run->tasks.count && !ferror(stream); t++) {
        const sw_task_record *task = &run->tasks.items[t];
        write_task(stream, run, number, task);
        for (const size_t end = sw_timeline_edges_end(run, t, e); e < end; e++) {
            const size_t from = run->edges.items[e].from;
            fprintf(stream, "    run%zu_task%" PRIu64 " -> run%zu_task%" PRIu64, number,
                    run->tasks.items[from].id, number, task->id);
            if (task->critical && from == latest_critical)
                fprintf(stream, " [%s]", critical_style);
            fputs(";\n", stream);
        }
        if (task->critical)
            latest_critical = t;
    }
    fputs("  }\n", stream);
}

bool sw_write_dot(FILE *stream, const sw_timeline *runs, size_t count)
{
    fputs("digraph starweave {\n"
          "  graph [fontname=Helvetica];\n"
          "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=10];\n",
          stream);
    for (size_t i = 0; i < count; i++)
        write_run(stream, &runs[i], i + 1);
    fputs("}\n", stream);
    return true;
}
