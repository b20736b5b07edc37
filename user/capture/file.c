// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "capture/capture.h"
#include "capture/schema.h"
#include "util/replace.h"
#include "util/text.h"
#include "util/units.h"

#define CHUNK (64 << 10)
#define COPY_AGAIN "copy the whole file again, or make a new one with 'cqscope save'"

static __noreturn void die_too_large(const char *name)
{
	cqs_die("%s is too large: a capture has at most %s", name,
		cqs_size_text(CQS_MAX_CAPTURE_SIZE));
}

/* zlib passes a file that is not gzipped straight through. */
static char *read_all(int fd, const char *name, size_t *len)
{
	char chunk[CHUNK], *text;
	FILE *out = cqs_must(open_memstream(&text, len));
	gzFile in = cqs_must(gzdopen(fd, "r"));
	size_t total = 0;
	int nr, err;

	while ((nr = gzread(in, chunk, sizeof(chunk))) > 0) {
		total += nr;
		if (total > CQS_MAX_CAPTURE_SIZE)
			die_too_large(name);
		cqs_must(fwrite(chunk, nr, 1, out) ? chunk : NULL);
	}
	gzerror(in, &err);
	if (err == Z_ERRNO)
		cqs_die("%s could not be read: %m", name);
	if (err)
		cqs_die("%s is %s\n" COPY_AGAIN, name,
			err == Z_BUF_ERROR ? "cut short" : "damaged: it cannot be unzipped");
	gzclose(in);
	fclose(out);
	return text;
}

static json_t *parse(const char *text, size_t len, const char *name)
{
	size_t skip = cqs_text_start(text, len, name) - text;
	size_t first = skip + strspn(text + skip, " \t\r\n");
	json_error_t error;
	json_t *capture;

	if (first == len)
		cqs_die("%s is empty\n" COPY_AGAIN, name);
	if (text[first] != '{')
		cqs_die("%s is not a capture: it is no JSON object\n'cqscope save FILE' makes one",
			name);

	capture = json_loadb(text + skip, len - skip, JSON_REJECT_DUPLICATES, &error);
	if (capture)
		return capture;
	/* A cut in the middle of a word or a number gives some other error, at the very end. */
	if (json_error_code(&error) == json_error_premature_end_of_input ||
	    (json_error_code(&error) == json_error_invalid_syntax && skip + error.position >= len))
		cqs_die("%s is cut short, after %zu bytes\n" COPY_AGAIN, name, len);
	cqs_die("%s is not valid JSON, at line %d, column %d: %s\n" COPY_AGAIN, name, error.line,
		error.column, error.text);
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

/* The module gives only printable names, and the printers rely on that. */
static json_t *printable(const json_t *string)
{
	char *text = cqs_printable(json_string_value(string));
	json_t *safe = cqs_text_to_json(text);

	free(text);
	return safe;
}

/* Some programs rewrite 5 as 5.0. */
static bool is_whole(const json_t *real)
{
	double number = json_real_value(real);

	return fabs(number) <= 0x1p53 && number == floor(number);
}

/* Returns a new reference to @value, or to what takes its place. */
static json_t *tidy(json_t *value, const char *name)
{
	const char *key;
	json_t *member;

	if (json_is_string(value) && !is_plain(json_string_value(value)))
		return printable(value);
	if (json_is_real(value) && is_whole(value))
		return json_integer((json_int_t)json_real_value(value));
	cqs_for_each(member, value)
		json_array_set_new(value, member_at, tidy(member, name));
	json_object_foreach(value, key, member) {
		if (!is_plain(key))
			cqs_die("%s is damaged: the key \"%s\" is not printable ASCII", name, key);
		/* A source file may have any name, so the printers escape that themselves. */
		if (strcmp(key, "file") != 0)
			json_object_iter_set_new(value, json_object_key_to_iter(key),
						 tidy(member, name));
	}
	return json_incref(value);
}

static void check(json_t *capture, const char *name)
{
	double version = json_number_value(json_object_get(capture, "version"));
	char *fault;

	if (strcmp(cqs_string(capture, "format"), CQS_CAPTURE_FORMAT) != 0)
		cqs_die("%s is not a capture: its \"format\" is not \"%s\"\n"
			"'cqscope save FILE' makes one",
			name, CQS_CAPTURE_FORMAT);
	if (version > CQS_CAPTURE_VERSION)
		cqs_die("%s is too new: its format has version %g, and this cqscope reads up to %d\n"
			"upgrade cqscope",
			name, version, CQS_CAPTURE_VERSION);
	json_decref(tidy(capture, name));
	fault = version < 1 ? cqs_format(".version is not 1 or more") : cqs_schema_check(capture);
	if (fault)
		cqs_die("%s is damaged: %s\n" COPY_AGAIN, name, fault);
}

json_t *cqs_capture_read(const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	const char *name = is_stdin ? "the standard input" : path;
	struct stat status;
	json_t *capture;
	char *text;
	size_t len;

	if (fd < 0 || fstat(fd, &status))
		cqs_die("%s could not be read: %m", name);
	if (status.st_size > CQS_MAX_CAPTURE_SIZE)
		die_too_large(name);
	text = read_all(fd, name, &len);
	capture = parse(text, len, name);
	free(text);
	check(capture, name);
	return capture;
}

void cqs_capture_write(const json_t *capture, const char *path)
{
	char *text;
	size_t len;
	FILE *out = cqs_must(open_memstream(&text, &len));

	if (json_dumpf(capture, out, JSON_COMPACT | JSON_ENSURE_ASCII) || fputc('\n', out) < 0 ||
	    fclose(out))
		cqs_must(NULL);
	if (len > CQS_MAX_CAPTURE_SIZE)
		cqs_die("the capture would have %s, and could not be read: the limit is %s\n"
			"give --no-lines, and add the lines when you read it",
			cqs_size_text(len), cqs_size_text(CQS_MAX_CAPTURE_SIZE));
	cqs_replace_file(path, text, len);
	free(text);
}
