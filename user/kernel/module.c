// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libkmod.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cqscope.h"
#include "kernel/machine.h"
#include "kernel/module.h"
#include "kernel/refusal.h"

#define MODULES "/lib/modules/"
/* The longest record of /dev/kmsg. */
#define LOG_RECORD_LEN 8192

static struct kmod_ctx *context(void)
{
	static struct kmod_ctx *shared;

	if (!shared) {
		shared = cqs_must(kmod_new(NULL, NULL));
		kmod_set_log_priority(shared, 0);
	}
	return shared;
}

static struct kmod_module *find_installed(const char *name)
{
	struct kmod_module *module;

	if (kmod_module_new_from_name(context(), name, &module))
		return NULL;
	if (kmod_module_get_path(module))
		return module;
	kmod_module_unref(module);
	return NULL;
}

static struct kmod_module *find(const char *file)
{
	struct kmod_module *module;

	if (!file)
		return find_installed(CQS_GENL_NAME);
	return kmod_module_new_from_path(context(), file, &module) ? NULL : module;
}

static char *read_info(const struct kmod_module *module, const char *key)
{
	struct kmod_list *fields = NULL, *field;
	char *value = NULL;

	if (!module)
		return NULL;
	kmod_module_get_info(module, &fields);
	kmod_list_foreach(field, fields) {
		if (!value && !strcmp(kmod_module_info_get_key(field), key))
			value = cqs_format("%s", kmod_module_info_get_value(field));
	}
	kmod_module_info_free_list(fields);
	return value;
}

static bool info_has(const struct kmod_module *module, const char *key, const char *part)
{
	char *value = read_info(module, key);
	bool has = value && strstr(value, part);

	free(value);
	return has;
}

char *cqs_module_info(const char *file, const char *key)
{
	struct kmod_module *module = find(file);
	char *value = read_info(module, key);

	kmod_module_unref(module);
	return value;
}

static char *explain_absence(void)
{
	const char *running = cqs_machine_release();
	char *other = NULL, *message;
	bool is_unlisted = false;
	glob_t found = {};

	glob(MODULES "*/{updates,updates/dkms,extra}/" CQS_GENL_NAME ".ko*", GLOB_BRACE, NULL,
	     &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *rest = found.gl_pathv[i] + strlen(MODULES);

		other = strsep(&rest, "/");
		is_unlisted |= !strcmp(other, running);
	}
	if (is_unlisted)
		message = cqs_format(
			"the cqscope module is installed, but not in the index of modules\n"
			"as root, run: depmod");
	else if (other)
		message =
			cqs_format("the cqscope module is installed for Linux %s, but this is %s\n"
				   "build it for this kernel: make install, or dkms autoinstall",
				   other, running);
	else
		message = cqs_format(
			"the cqscope module is not loaded, and is not installed for this kernel\n"
			"install it (make install), or load it from its build: cqscope doctor DIR/cqscope.ko");
	globfree(&found);
	return message;
}

/* The messages that @log, which is /dev/kmsg, has gained: one on each line. */
static char *read_log(int log)
{
	char record[LOG_RECORD_LEN], *text;
	ssize_t got;
	size_t len;
	FILE *out = cqs_must(open_memstream(&text, &len));

	while ((got = read(log, record, sizeof(record) - 1)) > 0) {
		const char *message;

		record[got] = '\0';
		message = strchr(record, ';');
		if (message)
			fprintf(out, "%.*s\n", (int)strcspn(message + 1, "\n"), message + 1);
	}
	fclose(out);
	return text;
}

static int insert(struct kmod_module *module)
{
	return module ? -kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL) : 0;
}

int cqs_module_load_stock(const char *name)
{
	struct kmod_module *module;
	int err = -kmod_module_new_from_name(context(), name, &module);

	if (err)
		return err;
	err = insert(module);
	kmod_module_unref(module);
	return err;
}

void cqs_module_unload_stock(const char *name)
{
	struct kmod_module *module;

	if (kmod_module_new_from_name(context(), name, &module))
		return;
	kmod_module_remove_module(module, 0);
	kmod_module_unref(module);
}

/* libkmod knows what a module needs only if it is installed. */
static int insert_needs(const struct kmod_module *needy)
{
	char *names = read_info(needy, "depends"), *rest = names;
	int err = 0;

	while (rest && !err) {
		struct kmod_module *module = find_installed(strsep(&rest, ","));

		err = insert(module);
		kmod_module_unref(module);
	}
	free(names);
	return err;
}

static char *explain_refusal(const struct kmod_module *module, int error, int log)
{
	struct kmod_module *stack = find_installed("ib_core");
	char *vermagic = read_info(module, "vermagic"), *rest = vermagic;
	char *signer = read_info(module, "signer"), *said = read_log(log), *message;

	message = cqs_refusal_explain(&(struct cqs_refusal){
		.error = error,
		.log = said,
		.file = kmod_module_get_path(module),
		.built_for = strsep(&rest, " "),
		.running = cqs_machine_release(),
		.signer = signer,
		.stack = stack ? kmod_module_get_path(stack) : NULL,
		.is_privileged = cqs_machine_grants(CAP_SYS_MODULE),
		.is_sealed = cqs_machine_is_sealed(),
		.is_locked_down = cqs_machine_is_locked_down(),
		.has_secure_boot = cqs_machine_has_secure_boot(),
	});
	kmod_module_unref(stack);
	free(said);
	free(signer);
	free(vermagic);
	return message;
}

/* Without symbol versions the kernel takes a module whose structures differ from the stack's. */
static char *doubt_stack(const struct kmod_module *module)
{
	struct kmod_module *stack;
	char *message = NULL;

	if (info_has(module, "vermagic", "modversions") || info_has(module, "rdma_dir", "/"))
		return NULL;
	stack = find_installed("ib_core");
	if (stack && !info_has(stack, "intree", "Y"))
		message = cqs_format(
			"the module was built for the kernel's own RDMA stack, but ib_core is %s\n"
			"this kernel has no symbol versions to catch a mismatch, which could crash it;\n"
			"if ib_core was built with the kernel's own headers, use modprobe or insmod;\n%s",
			kmod_module_get_path(stack), CQS_HOW_TO_NAME_A_STACK);
	kmod_module_unref(stack);
	return message;
}

static char *load(struct kmod_module *module, bool is_installed)
{
	/* The error number is vague; the kernel gives its reason only in its log. */
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC), err;
	char *message;

	lseek(log, 0, SEEK_END);
	err = (is_installed ? 0 : insert_needs(module)) ?: insert(module);
	message = err ? explain_refusal(module, err, log) : NULL;
	if (log >= 0)
		close(log);
	return message;
}

char *cqs_module_try_load(const char *file)
{
	struct kmod_module *module = find(file);
	char *message;

	if (!module)
		return file ? cqs_format("%s cannot be read", file) : explain_absence();
	message = doubt_stack(module) ?: load(module, !file);
	kmod_module_unref(module);
	return message;
}

bool cqs_module_is_loaded(const char *name)
{
	struct kmod_module *module;
	bool is_loaded;

	if (kmod_module_new_from_name(context(), name, &module))
		return false;
	is_loaded = kmod_module_get_initstate(module) == KMOD_MODULE_LIVE;
	kmod_module_unref(module);
	return is_loaded;
}

void cqs_module_load(void)
{
	char *message = cqs_module_try_load(NULL);

	if (message)
		cqs_die("%s", message);
}
