/*
 * What drivers and plugins have in common. A module is a shared object, driver-NAME.so or
 * plugin-NAME.so, that exports one descriptor and needs no symbol from the core.
 */
#ifndef MICRO_SEQ_MODULE_H
#define MICRO_SEQ_MODULE_H

#include <micro-seq/status.h>
#include <micro-seq/value.h>

#include <stdbool.h>

enum seq_option_type {
    SEQ_OPTION_TEXT,
    SEQ_OPTION_SECRET, /* never quoted in a message */
    SEQ_OPTION_PATH,   /* made absolute, from the configuration file's folder */
    SEQ_OPTION_LIST,   /* one value or several: a setting for each */
};

/* A configuration key of the module's own. The core refuses keys that nobody declares. */
struct seq_option {
    const char *name;
    enum seq_option_type type;
    bool required;
};

/* The options that the file gives, with variables expanded. They outlive whatever they open. */
struct seq_settings {
    const struct seq_param *items;
    size_t count;
};

/* Returns NULL where the option is not set. */
static inline const char *seq_setting(const struct seq_settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (strcmp(settings->items[i].name, name) == 0)
            return settings->items[i].value;
    return NULL;
}

/* The head of every descriptor. */
struct seq_module {
    /* SEQ_DRIVER_ABI or SEQ_PLUGIN_ABI. The core reads nothing else unless it equals its own. */
    uint32_t abi;
    const struct seq_option *options; /* ends with a NULL name; or NULL */

    /*
     * Judges the values, and opens nothing. Returns NULL if they will do; else the name of the
     * option at fault, with what was expected in `error`. The slot may be NULL.
     */
    const char *(*check)(const struct seq_settings *settings, struct seq_error *error);
};

#endif
