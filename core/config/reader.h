/*
 * Typed access to a YAML file, with errors that name file, line and key.
 *
 * The first error sticks. Later calls then return their defaults, so that a caller reads a whole
 * section straight through and checks `failed` only before it relies on what it has read.
 */
#ifndef SEQ_CONFIG_READER_H
#define SEQ_CONFIG_READER_H

#include "base/json.h"

#include <micro-seq/module.h>

#include <yaml.h>

struct reader {
    const char *path;    /* NULL for JSON */
    const char *folder;  /* absolute; relative paths start here */
    struct arena *arena; /* owns every string that the reader returns */
    yaml_document_t document;
    struct seq_error *error;
    bool failed;
};

/* One mapping of the file. */
struct section {
    struct reader *reader;
    yaml_node_t *node;
};

/* Parses `text`, which came from `path`. If this succeeds, call reader_close(). */
SEQ_MUST_CHECK bool reader_open(struct reader *reader, const char *path, const char *text,
                                size_t length, struct arena *arena, struct section *root,
                                struct seq_error *error);
/* The same for an object that is in no file, so that errors name only the key. */
struct section reader_open_json(struct reader *reader, json_t *object, struct arena *arena,
                                struct seq_error *error);
void reader_close(struct reader *reader);

bool node_is_null(const yaml_node_t *node);

/* Records an error at the line of `key`, or of the section where it lacks that key. */
void section_fail(struct section section, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/*
 * Refuses repeated keys, and keys that are neither in `keys` (which ends with NULL) nor among the
 * `options` (which may be NULL).
 */
void section_allow(struct section section, const char *const *keys,
                   const struct seq_option *options);

bool section_has(struct section section, const char *key);
/* Whether the key is written, but as a ${NAME:-} without a value. It then counts as absent. */
bool section_is_left_out(struct section section, const char *key);
void section_require(struct section section, const char *key);

/* The names of a section's keys, then NULL. */
const char **section_keys(struct section section, size_t *count);

/* These return NULL or `fallback` where the key is absent. */
const char *section_text(struct section section, const char *key);
const char *section_name(struct section section, const char *key, size_t max_characters);
const char *section_path(struct section section, const char *key);
int64_t section_integer(struct section section, const char *key, int64_t min, int64_t max,
                        int64_t fallback);
int64_t section_duration(struct section section, const char *key, const char *min, const char *max,
                         int64_t fallback);
bool section_boolean(struct section section, const char *key, bool fallback);
/* Returns an index into `choices`, which ends with NULL. */
int section_choice(struct section section, const char *key, const char *const *choices,
                   int fallback);

/* The required `name` of entries[index], which no earlier entry may share. */
const char *section_own_name(const struct section *entries, size_t index, size_t max_characters);

/* One value or a list of them, then NULL. */
const char **section_texts(struct section section, const char *key, size_t *count);
bool section_is_list(struct section section, const char *key);
bool section_is_mapping(struct section section, const char *key);

/* The mapping under `key`; false if there is none. */
bool section_child(struct section section, const char *key, struct section *child);

/* The list of mappings under `key`. */
struct section *section_children(struct section section, const char *key, size_t *count);

/* Equal for two sections that say the same, in whatever layout, apart from the keys in `except`. */
const char *section_digest(struct section section, const char *const *except);

/* `path` made absolute. */
const char *reader_path(struct reader *reader, const char *path);

#endif
