#include "lib/runtime/label.h"

#include "lib/base/plugins.h"

#include <starweave/queue.h>
#include <stdio.h>
#include <string.h>

enum {
    LARGEST_BLOCK = 1024
};

static _Thread_local struct {
    bool is_set;
    sw_operation_options options;
    char name[SW_NAME_SIZE];
} next;

void sw_name_copy(char name[SW_NAME_SIZE], const char *text)
{
    size_t length = text ? strnlen(text, SW_NAME_SIZE) : 0;
    if (length == SW_NAME_SIZE) {
        // Cut between characters, not inside one.
        for (length--; length > 0 && (text[length] & 0xC0) == 0x80;)
            length--;
    }
    if (length)
        memcpy(name, text, length);
    name[length] = '\0';
}

sw_queue *sw_with(sw_queue *queue, const sw_operation_options *options)
{
    next.is_set = options != NULL;
    if (options) {
        next.options = *options;
        sw_name_copy(next.name, options->name);
    }
    return queue;
}

sw_queue *sw_named(sw_queue *queue, const char *name, const char *file, int line)
{
    return sw_with(queue, &(sw_operation_options){.name = name, .file = file, .line = line});
}

sw_status sw_take_operation_options(sw_label *label, sw_tuning *tuning)
{
    if (!next.is_set)
        return SW_OK;
    next.is_set = false;
    const sw_operation_options *options = &next.options;
    if (*next.name)
        memcpy(label->name, next.name, SW_NAME_SIZE);
    sw_keep_loaded(options->file);
    label->file = options->file;
    label->line = options->line;
    if (options->block_size < 0 || options->block_size > LARGEST_BLOCK)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: block_size is %d, but must be from 1 to %d", label->function,
                       options->block_size, LARGEST_BLOCK);
    if (options->grid_size < 0 || options->threads < 0)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: %s is negative", label->function,
                       options->threads < 0 ? "threads" : "grid_size");
    *tuning = (sw_tuning){.grid = (unsigned)options->grid_size,
                          .block = (unsigned)options->block_size,
                          .threads = options->threads,
                          .grain = options->grain};
    return sw_check_reserved(label->function, options->reserved, sizeof options->reserved);
}

sw_phrase sw_label_phrase(const sw_label *label)
{
    sw_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, *label->name ? "%s \"%s\"" : "%s%s", label->function,
             label->name);
    return phrase;
}

sw_phrase sw_operand_phrase(sw_operand_name name)
{
    sw_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, name.number < 0 ? "%s" : "%s %d", name.noun, name.number);
    return phrase;
}
