// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "capture/capture.h"
#include "model/json.h"
#include "util/replace.h"
#include "util/text.h"
#include "util/units.h"

#define COPY_AGAIN "copy the whole file again, or make a new one with 'cqscope save'"
#define SWEEP_AGAIN "copy the whole file again, or make a new one with 'cqscope load --json'"
/* Enough for the largest log and store that the module can have. */
#define MAX_MEMORY (512 << 20)

struct capture {
	const char *format;
	u64 version;
	struct cqs_recording recording;
};

static const struct cqs_type capture_type = CQS_TYPE(
	capture, CQS_VALUE(capture, format, "format", 0), CQS_VALUE(capture, version, "version", 0),
	CQS_INLINE(capture, recording, 0, cqs_recording));

struct file {
	struct cqs_json_reader json; /* first, for die_of_syntax() */
	const char *name;
	gzFile unzipped; /* zlib passes a file that is not gzipped straight through */
	u64 size;
	bool is_sweep;
	const struct cqs_pool *pool; /* which it is read into */
};

static __noreturn void die_too_large(const char *name)
{
	cqs_die("%s is too large: a capture has at most %s", name,
		cqs_size_text(CQS_MAX_CAPTURE_SIZE));
}

/* A pipe can be read only once, so the first key must tell. No capture has any of a sweep's. */
static bool begins_as_sweep(const char *chunk, size_t len)
{
	const char *quote = memchr(chunk, '"', len);
	const char *end = quote ? memchr(quote + 1, '"', chunk + len - quote - 1) : NULL;

	cqs_fields_for_each(field, &cqs_sweep_type) {
		if (end && strlen(field->key) == (size_t)(end - quote - 1) &&
		    !memcmp(field->key, quote + 1, end - quote - 1))
			return true;
	}
	return false;
}

static ssize_t read_chunk(void *cookie, char *chunk, size_t room)
{
	struct file *file = cookie;
	int nr = gzread(file->unzipped, chunk, room), err;

	gzerror(file->unzipped, &err);
	if (err == Z_ERRNO)
		cqs_die("%s could not be read: %m", file->name);
	if (err)
		cqs_die("%s is %s\n" COPY_AGAIN, file->name,
			err == Z_BUF_ERROR ? "cut short" : "damaged: it cannot be unzipped");
	if (!file->size && nr >= 3)
		cqs_text_start(chunk, nr, file->name);
	file->is_sweep |= !file->size && begins_as_sweep(chunk, nr);
	file->size += nr;
	if (file->size > CQS_MAX_CAPTURE_SIZE)
		die_too_large(file->name);
	if (cqs_pool_size(file->pool) > MAX_MEMORY)
		cqs_die("%s is too large: its records take more than %s of memory", file->name,
			cqs_size_text(MAX_MEMORY));
	return nr;
}

static __noreturn void die_of_syntax(const struct cqs_json_reader *json, const char *cause)
{
	const struct file *file = (const struct file *)json;
	const char *advice = file->is_sweep ? SWEEP_AGAIN : COPY_AGAIN;

	if (!cause)
		cqs_die("%s is cut short, after %llu bytes\n%s", file->name, file->size, advice);
	cqs_die("%s is not valid JSON, at line %llu, column %llu: %s\n%s", file->name, json->line,
		json->offset - json->line_start + 1, cause, advice);
}

static void parse_sweep(struct file *file, struct cqs_pool *pool, struct cqs_sweep *sweep)
{
	const char *fault;

	if (!sweep)
		cqs_die("%s is a sweep, not a capture\n'cqscope report' draws it", file->name);
	fault = cqs_read_json(&file->json, pool, &cqs_sweep_type, sweep);
	if (cqs_json_peek(&file->json) != EOF)
		cqs_die("%s has more than one sweep, or other text after it\n"
			"give each sweep a file of its own",
			file->name);
	if (fault || !sweep->points.nr)
		cqs_die("%s is damaged: %s\n" SWEEP_AGAIN, file->name, fault ?: ".points is empty");
	if (sweep->points.nr > CQS_MAX_SWEEP_POINTS)
		cqs_die("%s is too large: a sweep has at most %d points", file->name,
			CQS_MAX_SWEEP_POINTS);
}

static void parse(struct file *file, struct capture *capture)
{
	struct cqs_json_reader *json = &file->json;
	const char *fault;

	if (cqs_json_peek(json) == EOF)
		cqs_die("%s is empty\n" COPY_AGAIN, file->name);
	if (cqs_json_peek(json) != '{')
		cqs_die("%s is not a capture: it is no JSON object\n'cqscope save FILE' makes one",
			file->name);
	fault = cqs_read_json(json, capture->recording.pool, &capture_type, capture);
	if (cqs_json_peek(json) != EOF)
		die_of_syntax(json, "more follows the end");

	if (!capture->format || strcmp(capture->format, CQS_CAPTURE_FORMAT) != 0)
		cqs_die("%s is not a capture: its \"format\" is not \"%s\"\n"
			"'cqscope save FILE' makes one",
			file->name, CQS_CAPTURE_FORMAT);
	if (capture->version > CQS_CAPTURE_VERSION)
		cqs_die("%s is too new: its format has version %llu, and this cqscope reads up to %d\n"
			"upgrade cqscope",
			file->name, capture->version, CQS_CAPTURE_VERSION);
	if (fault || !capture->version)
		cqs_die("%s is damaged: %s\n" COPY_AGAIN, file->name,
			fault ?: ".version is not 1 or more");
}

struct cqs_recording *cqs_capture_read_or_sweep(const char *path, struct cqs_pool *pool,
						struct cqs_sweep *sweep)
{
	struct cqs_recording *recording = cqs_recording_new();
	struct file *file = cqs_must(calloc(1, sizeof(*file)));
	struct capture capture = { .recording = *recording };
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	file->pool = recording->pool;
	file->name = is_stdin ? "the standard input" : path;
	if (fd < 0 || fstat(fd, &status))
		cqs_die("%s could not be read: %m", file->name);
	if (status.st_size > CQS_MAX_CAPTURE_SIZE)
		die_too_large(file->name);
	file->unzipped = cqs_must(gzdopen(fd, "r"));
	file->json.in = cqs_must(fopencookie(file, "r", (cookie_io_functions_t){ read_chunk }));
	file->json.fail = die_of_syntax;
	cqs_json_start(&file->json);
	if (file->is_sweep) {
		file->pool = pool ?: file->pool;
		parse_sweep(file, pool, sweep);
		cqs_recording_free(recording);
		recording = NULL;
	} else {
		parse(file, &capture);
		*recording = capture.recording;
	}
	fclose(file->json.in);
	gzclose(file->unzipped);
	free(file);
	return recording;
}

struct cqs_recording *cqs_capture_read(const char *path)
{
	return cqs_capture_read_or_sweep(path, NULL, NULL);
}

struct attempt {
	struct cqs_json_reader json; /* first, for give_up() */
	struct capture capture;
	jmp_buf exit;
	int fd;
	size_t size, pool_limit;
};

/* At a limit the file seems to end, so the parser gives up. */
static ssize_t read_within_limits(void *cookie, char *chunk, size_t room)
{
	struct attempt *attempt = cookie;
	ssize_t nr = read(attempt->fd, chunk, room);

	attempt->size += MAX(nr, 0);
	if (attempt->size > CQS_SMALL_CAPTURE_SIZE ||
	    cqs_pool_size(attempt->capture.recording.pool) > attempt->pool_limit)
		return 0;
	return nr;
}

static __noreturn void give_up(const struct cqs_json_reader *json, const char *cause)
{
	longjmp(((struct attempt *)json)->exit, 1);
}

static bool parses(struct attempt *attempt)
{
	struct capture *capture = &attempt->capture;

	if (setjmp(attempt->exit))
		return false;
	cqs_json_start(&attempt->json);
	return cqs_json_peek(&attempt->json) == '{' &&
	       !cqs_read_json(&attempt->json, capture->recording.pool, &capture_type, capture) &&
	       capture->version == CQS_CAPTURE_VERSION;
}

struct cqs_recording *cqs_capture_try_read(struct cqs_pool *pool, int fd)
{
	struct attempt *attempt = cqs_must(calloc(1, sizeof(*attempt)));
	struct cqs_recording *recording = NULL;

	attempt->capture.recording.pool = pool;
	attempt->fd = fd;
	attempt->pool_limit = cqs_pool_size(pool) + 8UL * CQS_SMALL_CAPTURE_SIZE;
	attempt->json.in =
		cqs_must(fopencookie(attempt, "r", (cookie_io_functions_t){ read_within_limits }));
	attempt->json.fail = give_up;
	if (parses(attempt))
		recording = cqs_pool_copy(pool, &attempt->capture.recording, sizeof(*recording));
	fclose(attempt->json.in);
	free(attempt);
	close(fd);
	return recording;
}

static ssize_t count_chunk(void *size, const char *chunk, size_t len)
{
	*(u64 *)size += len;
	return (ssize_t)len;
}

static void write_capture(FILE *out, const void *capture)
{
	cqs_write_json(out, &capture_type, capture);
}

/* It is measured first, since what has gone into a pipe cannot be taken back. */
void cqs_capture_write(const struct cqs_recording *recording, const char *path)
{
	struct capture capture = { CQS_CAPTURE_FORMAT, CQS_CAPTURE_VERSION, *recording };
	u64 size = 0;
	FILE *scale =
		cqs_must(fopencookie(&size, "w", (cookie_io_functions_t){ .write = count_chunk }));

	write_capture(scale, &capture);
	fclose(scale);
	if (size > CQS_MAX_CAPTURE_SIZE)
		cqs_die("the capture would have %s, and could not be read: the limit is %s\n"
			"give --no-lines, and add the lines when you read it",
			cqs_size_text(size), cqs_size_text(CQS_MAX_CAPTURE_SIZE));
	cqs_replace_file_by(path, write_capture, &capture);
}

bool cqs_capture_try_write(const struct cqs_recording *recording, int fd, u64 limit)
{
	struct capture capture = { CQS_CAPTURE_FORMAT, CQS_CAPTURE_VERSION, *recording };
	FILE *out = cqs_must(fdopen(fd, "w"));
	int err = 0;

	write_capture(out, &capture);
	if (fflush(out) || ferror(out))
		err = errno ?: EIO;
	else if ((u64)ftello(out) > limit)
		err = EFBIG;
	if (fclose(out) && !err)
		err = errno;
	errno = err;
	return !err;
}
