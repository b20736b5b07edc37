// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/refusal.h"

#define OTHER_VERSION "cqscope: disagrees about version of symbol "
#define UNKNOWN "cqscope: Unknown symbol "
#define REBUILD "build it against this kernel's headers: make install, or dkms autoinstall"

static bool is_rdma_symbol(const char *name)
{
	name += strspn(name, "_");
	return !strncmp(name, "ib_", strlen("ib_")) || !strncmp(name, "rdma_", strlen("rdma_"));
}

/* The first symbol that @log names after @complaint, of the RDMA stack or else of the rest. */
static char *find_symbol(const char *log, const char *complaint, bool of_rdma)
{
	while ((log = strstr(log, complaint))) {
		log += strlen(complaint);
		if (is_rdma_symbol(log) == of_rdma)
			return cqs_format("%.*s", (int)strcspn(log, "\n "), log);
	}
	return NULL;
}

static char *of_privilege(const struct cqs_refusal *refusal)
{
	if (refusal->error != EPERM)
		return NULL;
	if (!refusal->is_privileged)
		return cqs_format("the cqscope module is not loaded, and loading it needs root\n"
				  "run this with sudo, outside any container");
	if (refusal->is_sealed)
		return cqs_format(
			"this kernel loads no more modules (kernel.modules_disabled is 1)\n"
			"name cqscope in /etc/modules-load.d, and reboot");
	return NULL;
}

static char *of_signature(const struct cqs_refusal *refusal)
{
	const char *rule = "this kernel";

	if (refusal->error != EKEYREJECTED && refusal->error != ENOKEY &&
	    !(refusal->error == EPERM && refusal->is_locked_down))
		return NULL;
	if (refusal->has_secure_boot)
		rule = "under Secure Boot, this kernel";
	else if (refusal->is_locked_down)
		rule = "under lockdown, this kernel";
	if (refusal->signer)
		return cqs_format(
			"%s does not trust the module's signature, by '%s'\n"
			"enrol that key and reboot; for dkms: mokutil --import /var/lib/dkms/mok.pub",
			rule, refusal->signer);
	return cqs_format("%s takes only signed modules, and %s is unsigned\n"
			  "sign it with an enrolled key: see Signing in the manual's installing.md",
			  rule, refusal->file);
}

static char *of_file(const struct cqs_refusal *refusal)
{
	if (refusal->built_for)
		return NULL;
	return cqs_format("%s is missing or damaged\ninstall it again: make install",
			  refusal->file);
}

static char *of_release(const struct cqs_refusal *refusal)
{
	bool is_mismatch = refusal->error == ENOEXEC || strstr(refusal->log, OTHER_VERSION) ||
			   strstr(refusal->log, UNKNOWN);

	if (!is_mismatch || !strcmp(refusal->built_for, refusal->running))
		return NULL;
	return cqs_format("%s was built for Linux %s, but this is %s\n" REBUILD, refusal->file,
			  refusal->built_for, refusal->running);
}

static char *of_headers(const struct cqs_refusal *refusal)
{
	char *symbol = find_symbol(refusal->log, OTHER_VERSION, false), *message;

	if (!symbol)
		return NULL;
	message = cqs_format("%s was built for another build of Linux %s (%s differs)\n"
			     "if the kernel was upgraded since the boot, reboot;\nif not, " REBUILD,
			     refusal->file, refusal->running, symbol);
	free(symbol);
	return message;
}

static char *of_stack(const struct cqs_refusal *refusal)
{
	char *symbol = find_symbol(refusal->log, OTHER_VERSION, true), *message;

	symbol = symbol ?: find_symbol(refusal->log, UNKNOWN, true);
	if (!symbol)
		return NULL;
	if (refusal->stack || strstr(refusal->log, OTHER_VERSION))
		message = cqs_format(
			"the module was built for another RDMA stack than this one (%s differs)\n"
			"ib_core is %s\n" CQS_HOW_TO_NAME_A_STACK,
			symbol, refusal->stack ?: "not in the index of modules");
	else
		message = cqs_format("this kernel has no RDMA stack (%s is missing)\n"
				     "install the package with its ib_core and rdma_cm modules",
				     symbol);
	free(symbol);
	return message;
}

static char *of_anything(const struct cqs_refusal *refusal)
{
	const char *line = strstr(refusal->log, "cqscope: ") ?: refusal->log;

	/* Every first load logs this, so it explains nothing. */
	while (memmem(line, strcspn(line, "\n"), " taint", strlen(" taint")))
		line = strchrnul(line, '\n') + !!strchr(line, '\n');
	return cqs_format("the cqscope module could not be loaded: %s\n%s%.*s",
			  strerror(refusal->error),
			  *line ? "the kernel says: " : "dmesg may say more",
			  (int)strcspn(line, "\n"), line);
}

char *cqs_refusal_explain(const struct cqs_refusal *refusal)
{
	/* In the order in which the kernel checks. */
	static char *(*const causes[])(const struct cqs_refusal *) = {
		of_privilege, of_file, of_signature, of_release, of_headers, of_stack,
	};

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		char *message = causes[i](refusal);

		if (message)
			return message;
	}
	return of_anything(refusal);
}
