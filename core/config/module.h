/* Finding and loading drivers and plugins. A module stays loaded for the life of the process. */
#ifndef SEQ_CONFIG_MODULE_H
#define SEQ_CONFIG_MODULE_H

#include "config/reader.h"

enum module_kind {
    MODULE_DRIVER,
    MODULE_PLUGIN,
};

/*
 * Returns the head of the descriptor in the first of `folders` (which ends with NULL) to have the
 * module, once its ABI is known to fit. Else returns NULL.
 */
const struct seq_module *module_load(enum module_kind kind, const char *name,
                                     const char *const *folders, struct seq_error *error);

/*
 * Reads an entry of `backends` or `frontends` as far as it concerns its module: loads that, refuses
 * keys that are neither its options nor `core_keys`, and has it check its settings.
 */
const struct seq_module *module_read(struct section entry, enum module_kind kind,
                                     const char *const *folders, const char *const *core_keys,
                                     struct seq_settings *settings);

/* The folder of the built-in modules, at `relative` from the real `file`. Free with g_free(). */
char *module_folder_beside(const char *file, const char *relative);

#endif
