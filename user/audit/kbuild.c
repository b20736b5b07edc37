// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <libgen.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "audit/kbuild.h"
#include "symbols/binary.h"
#include "symbols/unpack.h"
#include "util/prefix.h"
#include "util/text.h"

#define ASSIGNMENT " := "

/* Cuts "savedcmd_OBJECT := COMMAND" in two. False if @text is anything else. */
static bool split(char *text, char **object, char **command)
{
	char *assignment;

	text[strcspn(text, "\n")] = '\0';
	assignment = strstr(text, ASSIGNMENT);
	if (!assignment || (!cqs_starts_with(text, "cmd_") && !cqs_starts_with(text, "savedcmd_")))
		return false;
	*assignment = '\0';
	*object = strchr(text, '_') + 1;
	*command = assignment + strlen(ASSIGNMENT);
	return true;
}

static void unescape_make(char *text)
{
	char *end = text;

	while (*text) {
		if (cqs_starts_with(text, "$(pound)")) {
			*end++ = '#';
			text += strlen("$(pound)");
		} else {
			text += cqs_starts_with(text, "$$");
			*end++ = *text++;
		}
	}
	*end = '\0';
}

struct cqs_argv cqs_kbuild_command(const char *path)
{
	char *text = cqs_text_read(path), *object, *command;
	struct cqs_argv argv = {};

	if (split(text, &object, &command)) {
		unescape_make(command);
		argv = cqs_argv_take(&(const char *){ command });
	}
	free(text);
	return argv;
}

/* The folder from which the relative path @object leads to the object beside @path. */
static char *base_of(const char *path, const char *object)
{
	char *folder = cqs_must(realpath(path, NULL));
	int depth = 0;

	for (const char *part = object; part; part = strchr(part, '/')) {
		part += strspn(part, "/");
		depth += cqs_starts_with(part, "../") ? -1 : !cqs_starts_with(part, "./");
	}
	while (depth-- > 0)
		dirname(folder);
	return folder;
}

static char *directory_in_debug_info(const char *object)
{
	int fd = cqs_unpack_open(object);
	struct cqs_binary *binary = fd < 0 ? NULL : cqs_binary_open(object, fd);
	Dwarf_Attribute attribute;
	const char *name;
	char *directory;
	Dwarf_Addr bias;

	if (!binary)
		return NULL;
	name = dwarf_formstring(dwarf_attr(dwfl_module_nextcu(binary->module, NULL, &bias),
					   DW_AT_comp_dir, &attribute));
	directory = name && *name == '/' && !access(name, X_OK) ? cqs_must(strdup(name)) : NULL;
	cqs_binary_close(binary);
	return directory;
}

static char *running_kernel_headers(const char *object)
{
	struct utsname system;
	char *headers;

	uname(&system);
	headers = cqs_format("/lib/modules/%s/build", system.release);
	if (access(headers, X_OK)) {
		free(headers);
		return NULL;
	}
	cqs_warn("%s does not say which kernel it was built for: taking the one that runs\n"
		 "for another, give its headers with --directory",
		 object);
	return headers;
}

/* Before Linux 6.13 an external module is built from the kernel's folder, by absolute paths. */
char *cqs_kbuild_directory(const char *path)
{
	char *text = cqs_text_read(path), *object, *command, *directory = NULL;

	if (split(text, &object, &command)) {
		if (*object == '/')
			directory = directory_in_debug_info(object) ?:
								      running_kernel_headers(object);
		else
			directory = base_of(path, object);
	}
	free(text);
	return directory;
}
