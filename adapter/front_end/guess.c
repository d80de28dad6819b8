/* A name too many costs microseconds and a name too few a second compile, so this is generous: it
 * reads comments and skipped blocks, and pastes any words together. */
#define _GNU_SOURCE
#include "adapter/front_end/guess.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPACES " \t\r\n"

enum { MAX_FILES = 256, MAX_FILE_BYTES = 16 << 20, MAX_NAME_LENGTH = 127 };

struct included_file {
    dev_t device;
    ino_t inode;
    char *path;
    char *text;
};

struct reading {
    const char *options;
    struct word_set words;
    bool has_pasting;
    struct included_file files[MAX_FILES];
    size_t file_count;
};

/* Finds the next value of an option like -I, joined to it or not, and moves past it. */
static bool next_value(const char **options, const char *option, struct word *value)
{
    const char *at = strstr(*options, option);

    if (at == NULL)
        return false;
    *options = at += strlen(option);
    at += strspn(at, SPACES);
    *value = *at == '"' ? (struct word){at + 1, strcspn(at + 1, "\"")}
                        : (struct word){at, strcspn(at, SPACES "\"")};
    return true;
}

bool options_change_headers(const struct headers *headers, const char *options)
{
    for (struct word value; next_value(&options, "-D", &value);) {
        if (words_find(&headers->exposed, word_at(value.start)) != NO_WORD)
            return true;
    }
    return false;
}

static char *read_text(const char *path, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return NULL;
    char *text = calloc(size + 1, 1);

    if (text != NULL && read(file, text, size) < 0)
        text[0] = '\0';
    close(file);
    return text;
}

/* Returns whether the folder has the file. */
static bool add_file(struct reading *reading, struct word folder, struct word name)
{
    char path[PATH_MAX];
    struct stat facts;

    if (folder.length + name.length + sizeof "/" > sizeof path)
        return false;
    snprintf(path, sizeof path, "%.*s/%.*s", *name.start == '/' ? 0 : (int)folder.length,
             folder.start, (int)name.length, name.start);
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    for (size_t i = 0; i < reading->file_count; i++) {
        if (reading->files[i].device == facts.st_dev && reading->files[i].inode == facts.st_ino)
            return true;
    }
    if (reading->file_count < MAX_FILES && facts.st_size <= MAX_FILE_BYTES)
        reading->files[reading->file_count++] = (struct included_file){
            facts.st_dev, facts.st_ino, strdup(path), read_text(path, (size_t)facts.st_size)};
    return true;
}

static void add_included_file(struct reading *reading, struct word own_folder, struct word name)
{
    const char *options = reading->options;

    if (add_file(reading, own_folder, name))
        return;
    for (struct word folder; next_value(&options, "-I", &folder);) {
        if (add_file(reading, folder, name))
            return;
    }
    add_file(reading, WORD("."), name);
}

static void read_source(struct reading *reading, const char *text, struct word folder)
{
    for (const char *at = text; *at != '\0';) {
        struct word word = word_at(at);

        if (word.length > 0)
            words_add(&reading->words, word);
        at += word.length > 0 ? word.length : 1;
    }
    for (const char *at = text; (at = strchr(at, '#')) != NULL;) {
        reading->has_pasting |= *++at == '#';
        at += strspn(at, " \t");
        if (!is_same_word(word_at(at), WORD("include")))
            continue;
        at += strlen("include");
        at += strspn(at, " \t");
        if (*at != '"' && *at != '<')
            continue;
        struct word name = {at + 1, strcspn(at + 1, "\">\n")};

        add_included_file(reading, folder, name);
        at = name.start + name.length;
    }
}

/* Whether some of the words, one after another, spell the name. */
static bool can_be_pasted(const struct word_set *words, struct word name)
{
    bool is_spelled[MAX_NAME_LENGTH + 1] = {true};

    if (name.length > MAX_NAME_LENGTH)
        return true;
    for (size_t start = 0; start < name.length; start++) {
        for (size_t end = start + 1; is_spelled[start] && end <= name.length; end++) {
            if (words_find(words, (struct word){name.start + start, end - start}) != NO_WORD)
                is_spelled[end] = true;
        }
    }
    return is_spelled[name.length];
}

void guess_functions(const struct headers *headers, const struct program *program, bool *is_named)
{
    struct reading reading = {.options = program->options};

    /* Poison does not reach the options' macros either, so each of their words counts. */
    for (const char *at = program->options; (at = strstr(at, "-D")) != NULL;)
        words_add(&reading.words, word_at(at += strlen("-D")));
    read_source(&reading, program->options, WORD("."));
    read_source(&reading, program->driver_options, WORD("."));
    read_source(&reading, program->source, WORD("."));
    for (size_t i = 0; i < program->header_count; i++)
        read_source(&reading, program->headers[i], WORD("."));
    for (size_t i = 0; i < reading.file_count; i++) {
        const char *path = reading.files[i].path;

        if (path != NULL && reading.files[i].text != NULL)
            read_source(&reading, reading.files[i].text,
                        (struct word){path, (size_t)(strrchr(path, '/') - path)});
    }
    for (uint32_t i = 0; i < headers->functions.count; i++) {
        struct word name = headers->functions.words[i];

        is_named[i] = reading.words.is_out_of_memory ||
                      words_find(&reading.words, name) != NO_WORD ||
                      words_find(&headers->needed, name) != NO_WORD ||
                      (reading.has_pasting && can_be_pasted(&reading.words, name));
    }
    /* An option's macro must do to the headers whatever it does to the full ones. */
    const char *options = program->options;

    for (struct word value; next_value(&options, "-D", &value);)
        headers_keep_mentions(headers, word_at(value.start), is_named);
    for (size_t i = 0; i < reading.file_count; i++) {
        free(reading.files[i].path);
        free(reading.files[i].text);
    }
    words_free(&reading.words);
}
