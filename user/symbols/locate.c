// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <gelf.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/locate.h"
#include "symbols/stamp.h"
#include "symbols/unpack.h"
#include "util/grow.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define MAX_BUILD_ID 64

struct file {
	char *path;
	char *build_id; /* once it has been opened */
	bool given; /* by itself, so its name does not matter */
	bool is_program; /* so it is opened only if its name fits */
};

struct files {
	struct file *all;
	size_t nr;
};

struct search {
	const char *release, *module, *build_id;
	/* Is the file, which is of the right build, of use? If not, returns why, or "". */
	const char *(*load)(struct search *search, struct cqs_binary *binary, const char *path);
	bool is_program;
	struct cqs_binary *found;
	struct cqs_binary *without_lines; /* of a program */
	char *obstacle;
};

static struct files given_paths, given_files;

static struct file *add_file(struct files *files, const char *path, bool given)
{
	files->all = cqs_grow(files->all, files->nr, sizeof(*files->all));
	files->all[files->nr] = (struct file){ cqs_format("%s", path), .given = given };
	return &files->all[files->nr++];
}

void cqs_locate_add(const char *path)
{
	add_file(&given_paths, path, true);
}

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH | FNM_PERIOD);
}

static bool may_be_binary(const char *name)
{
	return matches("@(*.ko?(.*)|*.debug|*.dbg|vmlinux?([-_]*|.unstripped|.gz|.xz|.zst))", name);
}

static void add_tree(struct files *files, char *root)
{
	FTS *walk = fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			     NULL);
	FTSENT *entry;

	while (walk && (entry = fts_read(walk))) {
		bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SL;

		if (entry->fts_info == FTS_D && matches(".@(build-id|git)", entry->fts_name))
			fts_set(walk, entry, FTS_SKIP);
		else if (is_file && (!entry->fts_level || may_be_binary(entry->fts_name)))
			add_file(files, entry->fts_path, !entry->fts_level);
		else if (entry->fts_info == FTS_F &&
			 (entry->fts_statp->st_mode & 0100 || strstr(entry->fts_name, ".so")))
			add_file(files, entry->fts_path, false)->is_program = true;
	}
	if (walk)
		fts_close(walk);
}

/* The kernel writes '_' where a file's name may have '-'. */
static bool is_named_for(const char *path, const char *module)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	if (!strcmp(module, "vmlinux"))
		return matches("vmlinux*", name);
	for (; *module; module++, name++) {
		if (*name != *module && !(*name == '-' && *module == '_'))
			return false;
	}
	return *name == '.' || !*name;
}

static void note_obstacle(struct search *search, const char *path, const char *why)
{
	if (!search->obstacle && is_named_for(path, search->module))
		search->obstacle = cqs_format("%s: %s", path, why);
}

static void try_open_file(struct search *search, struct file *file, int fd)
{
	struct cqs_binary *binary = cqs_binary_open(file->path, fd);
	const char *why;

	if (!file->build_id)
		file->build_id = cqs_format("%s", binary ? binary->build_id : "");
	if (!binary) {
		note_obstacle(search, file->path, "damaged, or no ELF file");
		return;
	}
	if (!*binary->build_id && *search->build_id)
		why = "damaged, or it has no build id";
	else if (strcmp(binary->build_id, search->build_id) != 0)
		why = "another build";
	else
		why = search->load(search, binary, file->path);
	if (!why) {
		search->found = binary;
		return;
	}
	if (*why)
		note_obstacle(search, file->path, why);
	if (binary != search->without_lines)
		cqs_binary_close(binary);
}

/* Debian's headers hold such a vmlinux, from which modules get their BTF. Nothing is wrong with it. */
static bool has_only_types(int fd)
{
	bool has_types = false, has_code = false;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		has_types |= !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".BTF");
		has_code |= !!(header.sh_flags & SHF_EXECINSTR);
	}
	elf_end(elf);
	return has_types && !has_code;
}

static void try_file(struct search *search, struct file *file)
{
	int fd;

	if (search->found || (file->is_program && !search->is_program))
		return;
	fd = search->is_program ? cqs_elf_open(file->path) : cqs_unpack_open(file->path);
	if (fd >= 0 && has_only_types(fd))
		close(fd);
	else if (fd >= 0)
		try_open_file(search, file, fd);
	else if (errno != ENOENT && errno != ENOTDIR)
		note_obstacle(search, file->path, errno == EBADMSG ? "damaged" : strerror(errno));
}

/* Frees @path. */
static void try_path(struct search *search, char *path)
{
	struct file file = { path };

	try_file(search, &file);
	free(file.build_id);
	free(path);
}

static void try_build_id_link(struct search *search, const char *root)
{
	const char *id = search->build_id;

	try_path(search, cqs_format("%s/.build-id/%.2s/%s.debug", root, id, id + 2));
	try_path(search, cqs_format("%s/.build-id/%.2s/%s", root, id, id + 2));
}

static void try_by_name(struct search *search, struct files *files)
{
	for (size_t i = 0; i < files->nr; i++) {
		if (files->all[i].given || is_named_for(files->all[i].path, search->module))
			try_file(search, &files->all[i]);
	}
}

/* Files get renamed. But unpacking a whole kernel's modules to find one would take minutes. */
static void try_renamed(struct search *search, struct files *files)
{
	for (size_t i = 0; i < files->nr; i++) {
		struct file *file = &files->all[i];

		if (file->is_program)
			continue;
		if (file->build_id ? !strcmp(file->build_id, search->build_id) :
				     fnmatch("*.@(gz|xz|zst)", file->path, FNM_EXTMATCH))
			try_file(search, file);
	}
}

static void search_given(struct search *search)
{
	static size_t nr_walked;

	for (size_t i = 0; i < given_paths.nr; i++)
		try_build_id_link(search, given_paths.all[i].path);
	for (; !search->found && nr_walked < given_paths.nr; nr_walked++)
		add_tree(&given_files, given_paths.all[nr_walked].path);
	try_by_name(search, &given_files);
	try_renamed(search, &given_files);
}

/* The build leaves cqscope.ko there. */
static void search_beside_command(struct search *search)
{
	char *command = realpath("/proc/self/exe", NULL);

	if (command)
		try_path(search, cqs_format("%s/%s.ko", dirname(command), search->module));
	free(command);
}

static void search_debug_packages(struct search *search)
{
	static struct files files;

	try_build_id_link(search, DEBUG_ROOT);
	if (!search->found && !files.nr && *search->release) {
		char *root = cqs_format(DEBUG_ROOT "/lib/modules/%s", search->release);

		add_tree(&files, root);
		free(root);
	}
	try_by_name(search, &files);
}

static void search_vmlinux(struct search *search)
{
	static const char *const places[] = {
		DEBUG_ROOT "/boot/vmlinux-%s",
		DEBUG_ROOT "/boot/vmlinux-%s.debug",
		"/lib/modules/%s/build/vmlinux",
		"/lib/modules/%s/vmlinux",
		"/boot/vmlinux-%s",
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		try_path(search, cqs_format(places[i], search->release));
}

/* @path is below /lib/modules/RELEASE. If it was stripped, the build tree still has it whole. */
static void try_installed(struct search *search, const char *path)
{
	const char *suffix = strstr(path, ".ko");

	try_path(search, cqs_format("/lib/modules/%s/%s", search->release, path));
	if (suffix && !strncmp(path, "kernel/", strlen("kernel/"))) {
		path += strlen("kernel/");
		try_path(search, cqs_format("/lib/modules/%s/build/%.*s.ko", search->release,
					    (int)(suffix - path), path));
	}
}

static void search_installed(struct search *search)
{
	char *path = cqs_format("/lib/modules/%s/modules.dep", search->release), *line = NULL;
	FILE *list = search->found ? NULL : fopen(path, "re");
	size_t size;

	while (list && getline(&line, &size, list) > 0) {
		line[strcspn(line, ":")] = '\0';
		if (is_named_for(line, search->module))
			try_installed(search, line);
	}
	if (list)
		fclose(list);
	free(line);
	free(path);
}

/* libdw asks the servers of DEBUGINFOD_URLS for a module of which it knows only the build id. */
static void search_debuginfod(struct search *search)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	const char *id = search->build_id;
	size_t len = strlen(id) / 2;
	struct file file = { .path = "debuginfod" };
	u8 bits[MAX_BUILD_ID];
	Dwfl_Module *module;
	char *path = NULL;
	Dwfl *session;
	int fd = -1;

	if (search->found || !getenv("DEBUGINFOD_URLS"))
		return;
	for (size_t i = 0; i < len; i++)
		bits[i] = strtoul((char[]){ id[2 * i], id[2 * i + 1], 0 }, NULL, 16);
	session = cqs_must(dwfl_begin(&callbacks));
	module = dwfl_report_module(session, search->module, 0, 1);
	if (module && !dwfl_module_report_build_id(module, bits, len, 0))
		fd = dwfl_standard_find_debuginfo(module, NULL, search->module, 0, NULL, NULL, 0,
						  &path);
	if (fd >= 0)
		try_open_file(search, &file, fd);
	dwfl_end(session);
	free(file.build_id);
	free(path);
}

static bool is_build_id(const char *text)
{
	size_t len = strlen(text);

	return len >= 4 && len / 2 <= MAX_BUILD_ID && !(len % 2) &&
	       strspn(text, "0123456789abcdef") == len;
}

static const char *load_module(struct search *search, struct cqs_binary *binary, const char *path)
{
	return cqs_binary_load(binary) ? NULL : "no debug information";
}

struct cqs_binary *cqs_locate(const char *release, const char *module, const char *build_id,
			      char **obstacle)
{
	struct search search = { release, module, build_id, load_module };

	*obstacle = NULL;
	/* All three may come from a capture, and become parts of paths. */
	if (!is_build_id(build_id) || strchr(module, '/'))
		return NULL;
	if (strchr(release, '/') || release[0] == '.')
		search.release = "";

	search_given(&search);
	search_beside_command(&search);
	search_debug_packages(&search);
	if (!strcmp(module, "vmlinux"))
		search_vmlinux(&search);
	else
		search_installed(&search);
	search_debuginfod(&search);

	if (search.found)
		free(search.obstacle);
	else
		*obstacle = search.obstacle;
	return search.found;
}

static const char *take_as_it_is(struct search *search, struct cqs_binary *binary, const char *path)
{
	return NULL;
}

static bool has_stamp(int fd, const char *wanted)
{
	struct stat status;
	bool is_same;
	char *stamp;

	if (!wanted || fstat(fd, &status))
		return false;
	stamp = cqs_program_stamp(status.st_size,
				  status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec);
	is_same = !strcmp(stamp, wanted);
	free(stamp);
	return is_same;
}

struct cqs_binary *cqs_locate_program(const struct cqs_program_file *wanted, char **obstacle)
{
	struct search search = { "", wanted->name, wanted->build_id ?: "", take_as_it_is, true };
	struct file file = { (char *)wanted->path };
	int fd;

	if (wanted->path[0] != '/')
		return NULL;
	fd = cqs_elf_open(wanted->path);
	if (fd < 0) {
		note_obstacle(&search, wanted->path, strerror(errno));
	} else if (!*search.build_id && !has_stamp(fd, wanted->stamp)) {
		note_obstacle(&search, wanted->path, "it has changed since, and had no build id");
		close(fd);
	} else {
		try_open_file(&search, &file, fd);
	}
	free(file.build_id);
	*obstacle = search.obstacle;
	return search.found;
}

static void search_by_build_id(struct search *search)
{
	search_given(search);
	try_build_id_link(search, DEBUG_ROOT);
}

/* @name is relative to the folder that @path really is in, unless it is absolute. */
static char *beside(const char *path, const char *name)
{
	char *real = name[0] == '/' ? NULL : realpath(path, NULL);
	char *joined = real ? cqs_format("%s/%s", dirname(real), name) : cqs_format("%s", name);

	free(real);
	return joined;
}

/* Left to itself, libdw would open whatever path the file names. */
static bool add_supplement(struct cqs_binary *binary, const char *path)
{
	char *build_id;
	const char *name = cqs_binary_supplement(binary, &build_id);
	struct search search = { "", "", "", take_as_it_is, true };

	if (!name)
		return true;
	if (is_build_id(build_id)) {
		search.build_id = build_id;
		try_path(&search, beside(path, name));
		search_by_build_id(&search);
		search_debuginfod(&search);
	}
	free(search.obstacle);
	free(build_id);
	return search.found && cqs_binary_add_supplement(binary, search.found);
}

static const char *load_program(struct search *search, struct cqs_binary *binary, const char *path)
{
	const char *why = "";

	if (cqs_binary_has_dwarf(binary)) {
		if (add_supplement(binary, path)) {
			cqs_binary_load_lines(binary);
			return NULL;
		}
		why = "the file that dwz split off it is missing";
	}
	search->without_lines = search->without_lines ?: binary;
	return why;
}

static bool has_crc(int fd, u32 wanted)
{
	unsigned long crc = crc32(0, NULL, 0);
	u8 bytes[1 << 16];
	ssize_t len;

	for (off_t at = 0; (len = pread(fd, bytes, sizeof(bytes), at)) > 0; at += len)
		crc = crc32(crc, bytes, len);
	return crc == wanted;
}

/* Frees @path. The checksum matters only where no build id can decide. */
static void try_linked(struct search *search, char *path, u32 crc)
{
	struct file file = { path };
	int fd = search->found ? -1 : cqs_elf_open(path);

	if (fd >= 0 && (*search->build_id || has_crc(fd, crc))) {
		try_open_file(search, &file, fd);
	} else if (fd >= 0) {
		note_obstacle(search, path, "another build");
		close(fd);
	}
	free(file.build_id);
	free(path);
}

static void search_debuglink(struct search *search, struct cqs_binary *code, const char *path)
{
	int folder = (int)(strrchr(path, '/') - path);
	u32 crc;
	const char *link = cqs_binary_debuglink(code, &crc);

	if (!link)
		return;
	for (size_t i = 0; i < given_paths.nr; i++)
		try_linked(search, cqs_format("%s/%s", given_paths.all[i].path, link), crc);
	try_linked(search, cqs_format("%.*s/%s", folder, path, link), crc);
	try_linked(search, cqs_format("%.*s/.debug/%s", folder, path, link), crc);
	try_linked(search, cqs_format(DEBUG_ROOT "%.*s/%s", folder, path, link), crc);
}

struct cqs_binary *cqs_locate_debug(const struct cqs_program_file *file, struct cqs_binary *code,
				    char **obstacle)
{
	struct search search = { "", file->name, file->build_id ?: "", load_program, true };
	bool has_id = is_build_id(search.build_id);

	search.obstacle = *obstacle;
	if (code && cqs_binary_has_dwarf(code)) {
		const char *why = load_program(&search, code, file->path);

		if (!why)
			return code;
		note_obstacle(&search, file->path, why);
	}
	if (has_id)
		search_by_build_id(&search);
	if (code)
		search_debuglink(&search, code, file->path);
	if (has_id)
		search_debuginfod(&search);
	*obstacle = search.obstacle;
	return search.found ?: search.without_lines;
}
