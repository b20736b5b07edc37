// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/peek.h"
#include "stacks/files.h"
#include "stacks/memory.h"

#define MAX_SEGMENTS 1024
#define DELETED " (deleted)"

/* Loaded code that a frame has been in. */
struct segment {
	unsigned long start, size, bias;
	u64 identity;
	unsigned long file;
};

struct search {
	unsigned long ip;
	struct segment *segment;
	struct cqs_stacks_file *file;
};

static struct segment segments[MAX_SEGMENTS];
static unsigned int nr_segments;
static bool has_unlisted_segments;
static unsigned long long nr_unloads;

static size_t round_to(size_t size, size_t unit)
{
	return DIV_ROUND_UP(size, unit) * unit;
}

static const u8 *build_id_in(const void *notes, size_t size, size_t unit, size_t *len)
{
	for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		const Elf64_Nhdr *note = notes + at;
		size_t value = at + round_to(sizeof(*note) + note->n_namesz, unit);

		if (value + note->n_descsz > size)
			break;
		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			*len = note->n_descsz;
			return notes + value;
		}
		at = round_to(value + note->n_descsz, unit);
	}
	return NULL;
}

static const Elf64_Phdr *segment_with(const struct dl_phdr_info *object, unsigned long address)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &object->dlpi_phdr[i];

		if (header->p_type == PT_LOAD &&
		    address - object->dlpi_addr - header->p_vaddr < header->p_memsz)
			return header;
	}
	return NULL;
}

static const u8 *build_id_of(const struct dl_phdr_info *object, size_t *len)
{
	const u8 *id = NULL;

	*len = 0;
	for (int i = 0; !id && i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &object->dlpi_phdr[i];
		unsigned long notes = object->dlpi_addr + header->p_vaddr;

		if (header->p_type == PT_NOTE && segment_with(object, notes))
			id = build_id_in(cqs_pointer(notes), header->p_memsz,
					 header->p_align == 8 ? 8 : 4, len);
	}
	return id;
}

static u64 fnv1a(u64 hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const u8 *)bytes)[i]) * 0x100000001b3ULL;
	return hash;
}

/* Tells an object from one that is later loaded in its place. */
static u64 identity_of(const struct dl_phdr_info *object)
{
	size_t len;
	const u8 *build_id = build_id_of(object, &len);
	u64 hash = fnv1a(object->dlpi_addr, object->dlpi_name, strlen(object->dlpi_name));

	hash = fnv1a(hash, object->dlpi_phdr, object->dlpi_phnum * sizeof(*object->dlpi_phdr));
	return fnv1a(hash, build_id, len);
}

static int describe_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;
	const Elf64_Phdr *header = segment_with(object, search->ip);
	const u8 *build_id;
	size_t len;

	if (!header)
		return 0;
	*search->segment = (struct segment){ object->dlpi_addr + header->p_vaddr, header->p_memsz,
					     object->dlpi_addr, identity_of(object) };
	build_id = build_id_of(object, &len);
	if (build_id && len <= sizeof(search->file->build_id)) {
		memcpy(search->file->build_id, build_id, len);
		search->file->build_id_len = len;
	}
	strncpy(search->file->path, object->dlpi_name, sizeof(search->file->path) - 1);
	return 1;
}

/* A line of maps is "START-END ... PATH". */
static char *path_if_mapping(char *line, unsigned long ip)
{
	char *rest;
	unsigned long start = strtoul(line, &rest, 16);

	if (*rest != '-' || ip < start || ip >= strtoul(rest + 1, NULL, 16))
		return NULL;
	return strchr(line, '/');
}

/*
 * The loader has no name for the program, and may have a relative one for a library. This does
 * without stdio, since a thread that is forking may hold malloc's locks.
 */
static char *mapped_path(unsigned long ip)
{
	static char text[8192];
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	char *path = NULL;
	size_t held = 0;
	ssize_t len;

	if (fd < 0)
		return NULL;
	while (!path && (len = read(fd, text + held, sizeof(text) - held)) > 0) {
		char *line = text, *end = text + held + len, *newline;

		for (; !path && (newline = memchr(line, '\n', end - line)); line = newline + 1) {
			*newline = '\0';
			path = path_if_mapping(line, ip);
		}
		held = end - line;
		if (!path)
			memmove(text, line, held);
	}
	close(fd);
	return path;
}

static void find_on_disk(struct cqs_stacks_file *file, unsigned long ip)
{
	const char *path = mapped_path(ip);
	size_t len = path ? strlen(path) : 0;
	bool is_deleted = len > strlen(DELETED) && !strcmp(path + len - strlen(DELETED), DELETED);
	struct stat status;

	if (!path)
		return;
	if (is_deleted)
		len -= strlen(DELETED);
	memset(file->path, 0, sizeof(file->path));
	memcpy(file->path, path, min(len, sizeof(file->path) - 1));
	if (!file->build_id_len && !is_deleted && !stat(path, &status)) {
		file->size = status.st_size;
		file->mtime_ns = status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec;
	}
}

/* 0 if there is no room. */
static u32 number_of(const struct cqs_stacks_file *file)
{
	struct cqs_stacks_memory *memory = cqs_stacks_memory;
	u32 nr = min_t(u32, memory->nr_files, CQS_STACKS_FILES);

	for (u32 i = 0; i < nr; i++) {
		if (!memcmp(&memory->files[i], file, sizeof(*file)))
			return i + 1;
	}
	if (nr == CQS_STACKS_FILES || !cqs_stacks_commit(&memory->files[nr], sizeof(*file)))
		return 0;
	memory->files[nr] = *file;
	smp_store_release(&memory->nr_files, nr + 1); /* for a reader that copies meanwhile */
	return nr + 1;
}

static const struct segment *segment_of(unsigned long ip)
{
	static struct cqs_stacks_file file;
	struct search search = { ip, &segments[nr_segments], &file };

	for (unsigned int i = 0; i < nr_segments; i++) {
		if (ip - segments[i].start < segments[i].size)
			return &segments[i];
	}
	if (nr_segments == MAX_SEGMENTS) {
		has_unlisted_segments = true;
		return NULL;
	}
	memset(&file, 0, sizeof(file));
	if (!dl_iterate_phdr(describe_object, &search))
		return NULL;
	find_on_disk(&file, ip);
	search.segment->file = number_of(&file);
	return &segments[nr_segments++];
}

unsigned long cqs_files_frame(unsigned long ip)
{
	/* A call may be the last instruction of its segment. */
	const struct segment *segment = segment_of(ip - 1);

	if (!segment || !segment->file)
		return 0;
	return segment->file << CQS_STACKS_FILE_SHIFT | (ip - segment->bias);
}

static int read_unloads(struct dl_phdr_info *object, size_t size, void *unloads)
{
	*(unsigned long long *)unloads = object->dlpi_subs;
	return 1;
}

static int count_loaded(struct dl_phdr_info *object, size_t size, void *nr)
{
	for (unsigned int i = 0; i < nr_segments; i++) {
		if (segments[i].bias == object->dlpi_addr &&
		    segments[i].identity == identity_of(object))
			++*(unsigned int *)nr;
	}
	return 0;
}

bool cqs_files_changed(bool *lost_frames)
{
	unsigned long long before = nr_unloads;
	unsigned int nr_loaded = 0;

	dl_iterate_phdr(read_unloads, &nr_unloads);
	if (nr_unloads == before)
		return false;
	dl_iterate_phdr(count_loaded, &nr_loaded);
	*lost_frames = nr_loaded != nr_segments || has_unlisted_segments;
	return true;
}

void cqs_files_forget(void)
{
	nr_segments = 0;
	has_unlisted_segments = false;
}
