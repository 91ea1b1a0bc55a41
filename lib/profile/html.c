/* Writing the page: page/page.html, with its style, its scripts and the runs in place of its markers.
 * page/model.js reads the rows that are written here. */
#include "lib/profile/formats.h"
#include "lib/profile/text.h"

#include <inttypes.h>
#include <string.h>

/* The page, and then its style and scripts. */
static const struct {
    const char *path;
    const char *text;
} files[] = {
#include "lib/profile/page.inc"
};

/* A JSON string that cannot end, or start a comment in, the script element around it. */
static void write_string(FILE *stream, const char *before, const char *bytes)
{
    const sw_text clean = sw_text_valid(bytes);
    fprintf(stream, "%s\"", before);
    for (const unsigned char *at = (const unsigned char *)clean.text; *at; at++) {
        if (*at < ' ' || strchr("\"\\<>&", *at))
            fprintf(stream, "\\u%04x", *at);
        else
            fputc(*at, stream);
    }
    fputc('"', stream);
}

static const char *comma(size_t position)
{
    return position ? "," : "";
}

static void write_names(FILE *stream, const sw_timeline *run)
{
    write_string(stream, "\"title\":", run->title);
    fputs(",\n\"lanes\":[", stream);
    for (size_t l = 0; l < run->lanes.count; l++) {
        write_string(stream, l ? ",[" : "[", run->lanes.items[l].name);
        fprintf(stream, ",\"%s\"]", sw_lane_kind_names[run->lanes.items[l].kind]);
    }
    fputs("],\n\"labels\":[", stream);
    for (uint32_t l = 0; l < run->labels.nodes.count; l++) {
        const sw_label_texts *label = sw_labels_get(&run->labels, l);
        write_string(stream, l ? ",[" : "[", label->function);
        write_string(stream, ",", label->name);
        write_string(stream, ",", label->file);
        fprintf(stream, ",%d]", label->line);
    }
    fputc(']', stream);
}

static void write_place(FILE *stream, const sw_timeline *run, size_t position, uint32_t lane,
                        sw_interval span)
{
    fprintf(stream, "%s\n[%u,%" PRId64 ",%" PRId64, comma(position), lane, span.start - run->origin,
            span.end - span.start);
}

static void write_arrays(FILE *stream, const sw_timeline *run, const sw_task_record *task, bool written)
{
    fputs(",[", stream);
    size_t listed = 0;
    for (size_t u = task->first_use; u < task->first_use + task->use_count; u++)
        if (written ? run->uses.items[u].writes : run->uses.items[u].reads)
            fprintf(stream, "%s%" PRIu64, comma(listed++), run->uses.items[u].array);
    fputc(']', stream);
}

static void write_tasks(FILE *stream, const sw_timeline *run)
{
    fputs(",\n\"tasks\":[", stream);
    for (size_t t = 0, e = 0; t < run->tasks.count && !ferror(stream); t++) {
        const sw_task_record *task = &run->tasks.items[t];
        write_place(stream, run, t, task->lane, task->span);
        fprintf(stream, ",%" PRIu64 ",%" PRId64 ",%d,[", task->id, task->submitted - run->origin,
                task->critical);
        for (uint32_t s = 0; s < task->step_count; s++) {
            const sw_step_record *step = &run->steps.items[task->first_step + s];
            fprintf(stream, "%s[%u,%" PRIu64 ",%u,%u,%u,%" PRIu64 ",%d,%d", comma(s), step->label,
                    step->items, step->grid, step->block, step->threads, step->grain, step->failed,
                    step->fused);
            if (step->obstacle)
                write_string(stream, ",", step->obstacle);
            fputc(']', stream);
        }
        fputs("],[", stream);
        for (const size_t first = e, end = sw_timeline_edges_end(run, t, e); e < end; e++)
            fprintf(stream, "%s%zu", comma(e - first), run->edges.items[e].from);
        fputc(']', stream);
        write_arrays(stream, run, task, false);
        write_arrays(stream, run, task, true);
        fputc(']', stream);
    }
    fputc(']', stream);
}

static void write_run(FILE *stream, const sw_timeline *run, size_t position)
{
    fprintf(stream, "%s{\"dropped\":%" PRIu64 ",", comma(position), run->dropped);
    write_names(stream, run);
    write_tasks(stream, run);
    fputs(",\n\"transfers\":[", stream);
    for (size_t t = 0; t < run->transfers.count; t++) {
        const sw_transfer_record *transfer = &run->transfers.items[t];
        write_place(stream, run, t, transfer->lane, transfer->span);
        fprintf(stream, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%d]", transfer->bytes, transfer->array,
                transfer->message, transfer->is_sent);
    }
    fputs("]}", stream);
}

/* Writes the page from `rest` up to `marker`, and returns what follows that. */
static const char *write_up_to(FILE *stream, const char *rest, const char *marker)
{
    const char *found = strstr(rest, marker);
    fwrite(rest, 1, (size_t)(found - rest), stream);
    return found + strlen(marker);
}

static void write_files(FILE *stream, const char *extension)
{
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (strcmp(strrchr(files[i].path, '.'), extension) == 0)
            fputs(files[i].text, stream);
}

bool sw_write_html(FILE *stream, const sw_timeline *runs, size_t count)
{
    const char *rest = write_up_to(stream, files->text, "/* style */");
    write_files(stream, ".css");
    rest = write_up_to(stream, rest, "/* runs */");
    for (size_t i = 0; i < count; i++)
        write_run(stream, &runs[i], i);
    rest = write_up_to(stream, rest, "/* script */");
    write_files(stream, ".js");
    fputs(rest, stream);
    return true;
}
