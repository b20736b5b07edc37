// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "objdiff/arch.h"
#include "objdiff/disassembly.h"
#include "objdiff/names.h"
#include "objdiff/target.h"

#define SECTION_HEADING "Disassembly of section "

static FILE *temporary_file(void)
{
	FILE *file = fdopen(memfd_create("cqscope", MFD_CLOEXEC), "w+");

	if (!file)
		cqs_die("a temporary file cannot be made: %m");
	return file;
}

/* The object comes on standard input, as the user's file may be compressed. Returns an errno. */
static int run(const char *program, FILE *object, FILE *output)
{
	const char *const argv[] = { program,		"-d", "-z", "--no-show-raw-insn",
				     "/proc/self/fd/0", NULL };
	posix_spawn_file_actions_t actions;
	int error, status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(object), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
	error = posix_spawnp(&pid, program, &actions, NULL, (char **)argv,
			     (char *[]){ "LC_ALL=C", "PATH=/usr/bin:/bin", NULL });
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		return error;
	return waitpid(pid, &status, 0) < 0 || status ? ENOEXEC : 0;
}

static FILE *disassemble(const struct cqs_disassembly *disassembly)
{
	const struct cqs_arch *arch = disassembly->object->arch;
	const char *const chosen[] = { disassembly->program, NULL };
	const char *const *programs = disassembly->program ? chosen : arch->disassemblers;
	FILE *object = temporary_file(), *output = temporary_file();
	size_t size, i = 0;
	const char *image = elf_rawfile(disassembly->object->elf, &size);
	int error;

	if (fwrite(image, 1, size, object) != size || fflush(object))
		cqs_die("a temporary file cannot be written: %m");
	while ((error = run(programs[i], object, output)) == ENOENT && programs[i + 1])
		i++;
	if (error)
		cqs_die("%s cannot be disassembled: %s %s\n"
			"install %s, or name a program for %s with --objdump",
			disassembly->object->name, programs[i],
			error == ENOENT ? "is not installed" : "failed", arch->disassemblers[0],
			arch->name);
	fclose(object);
	rewind(output);
	return output;
}

/* Leaves single spaces, and neither remarks nor objdump's guesses at symbols. */
static char *tidy(const char *text, const struct cqs_arch *arch)
{
	char *copy = cqs_must(strdup(text)), *end = copy, *cut;

	for (; *text; text++) {
		if (!isspace((u8)*text))
			*end++ = *text;
		else if (end > copy && end[-1] != ' ')
			*end++ = ' ';
	}
	*end = '\0';
	cut = strstr(copy, arch->comment) ?: end - (end > copy && end[-1] == ' ');
	*cut = '\0';
	if (cut > copy && cut[-1] == '>') {
		cut = memrchr(copy, '<', cut - copy);
		if (cut && cut > copy)
			cut[-1] = '\0';
	}
	return copy;
}

/* Sections come in the order of the file, which tells those of one name apart. */
static size_t next_section(const struct cqs_object *object, size_t index, const char *heading)
{
	const char *name = heading + strlen(SECTION_HEADING);

	for (size_t i = index + 1; i < object->sections.nr; i++) {
		const struct cqs_section *section = &object->sections.at[i];

		if (section->insns.nr && cqs_starts_with(name, section->name) &&
		    !strcmp(name + strlen(section->name), ":\n"))
			return i;
	}
	return index;
}

static void read_line(struct cqs_disassembly *disassembly, size_t index, const char *line,
		      bool counts_slots)
{
	const struct cqs_section *section = &disassembly->object->sections.at[index];
	char *rest;
	u64 at = counts_slots ? 8 * strtoull(line, &rest, 10) : strtoull(line, &rest, 16);
	size_t place = cqs_rank(section->insns, at);

	if (rest > line && *rest == ':' && place < section->insns.nr &&
	    section->insns.at[place].at == at && !disassembly->texts[index][place])
		disassembly->texts[index][place] = tidy(rest + 1, disassembly->object->arch);
}

static void read_texts(struct cqs_disassembly *disassembly)
{
	const struct cqs_object *object = disassembly->object;
	FILE *output = disassemble(disassembly);
	size_t index = 0, room = 0;
	bool counts_slots = false;
	char *line = NULL;

	disassembly->texts = cqs_must(calloc(object->sections.nr, sizeof(char **)));
	for (size_t i = 0; i < object->sections.nr; i++)
		disassembly->texts[i] =
			cqs_must(calloc(object->sections.at[i].insns.nr + 1, sizeof(char *)));
	while (getline(&line, &room, output) > 0) {
		/* LLVM, which calls the format so, numbers BPF instructions and not their bytes. */
		counts_slots |= !index && strstr(line, "elf64-bpf\n");
		if (cqs_starts_with(line, SECTION_HEADING))
			index = next_section(object, index, line);
		else
			read_line(disassembly, index, line, counts_slots);
	}
	free(line);
	fclose(output);
}

static void print_operation(FILE *out, const char *text, bool is_branch)
{
	const char *last_operand = is_branch ? strrchr(text, ' ') : NULL;

	fwrite(text, 1, last_operand ? (size_t)(last_operand - text) : strlen(text), out);
}

char *cqs_disassembly_text(struct cqs_disassembly *disassembly, const struct cqs_symbol *piece,
			   const struct cqs_insn *insn)
{
	const struct cqs_section *section = piece->section;
	bool is_branch = false;
	const char *operation;
	char *text;
	size_t len;
	FILE *out = cqs_must(open_memstream(&text, &len));

	if (!disassembly->texts)
		read_texts(disassembly);
	operation = disassembly->texts[section - disassembly->object->sections.at]
				      [insn - section->insns.at];
	cqs_each_between(ref, section->refs, insn->at, insn->at + insn->len)
		is_branch |= ref->branch;
	print_operation(out, operation ?: "(unknown)", is_branch);
	for (int late = 0; late < 2; late++) {
		cqs_each_between(ref, section->refs, insn->at, insn->at + insn->len) {
			struct cqs_target target = cqs_target_of(ref);
			char *label = cqs_target_label(&target, piece);

			if (ref->branch != late && !ref->blank)
				fprintf(out, ref->branch ? " %s" : " <%s>", label);
			free(label);
		}
	}
	cqs_each_between(relocation, section->core, insn->at, insn->at + insn->len)
		fprintf(out, " <%s>", relocation->text);
	fclose(out);
	return cqs_must(text);
}

void cqs_disassembly_free(struct cqs_disassembly *disassembly)
{
	for (size_t i = 0; disassembly->texts && i < disassembly->object->sections.nr; i++) {
		for (size_t j = 0; j < disassembly->object->sections.at[i].insns.nr; j++)
			free(disassembly->texts[i][j]);
		free(disassembly->texts[i]);
	}
	free(disassembly->texts);
}
