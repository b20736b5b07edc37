// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "kernel/family.h"
#include "kernel/machine.h"
#include "kernel/module.h"
#include "kernel/sysfs.h"
#include "live/doctor.h"

#define DEBUGFS "/sys/kernel/debug"
#define DEVICES "/sys/class/infiniband/"
#define LOADED "/sys/module/" CQS_GENL_NAME

enum status {
	OK,
	WARNING, /* cqscope works, but something around it does not */
	FAILED,
};

static json_t *printable_string(const char *text)
{
	char *printable = cqs_printable(text);
	/* A path may be in any encoding. */
	json_t *string = json_string(printable) ?: json_string("(not UTF-8)");

	free(printable);
	return string;
}

/* The first line of the text is the finding, and the rest are the remedy. */
static __printf(2, 3) json_t *verdict(enum status status, const char *format, ...)
{
	static const char *const names[] = { "ok", "warning", "failed" };
	json_t *finding, *remedy = json_array();
	char *text, *rest;
	va_list args;

	va_start(args, format);
	rest = cqs_must(vasprintf(&text, format, args) < 0 ? NULL : text);
	va_end(args);
	finding = printable_string(strsep(&rest, "\n"));
	while (rest)
		json_array_append_new(remedy, printable_string(strsep(&rest, "\n")));
	free(text);
	return json_pack("{sssoso}", "status", names[status], "finding", finding, "remedy", remedy);
}

static json_t *check_privilege(const char *file)
{
	if (cqs_machine_grants(CAP_NET_ADMIN))
		return verdict(OK, "this process has CAP_NET_ADMIN");
	return verdict(FAILED, "cqscope needs root (CAP_NET_ADMIN, outside any user namespace)\n"
			       "run it with sudo");
}

static json_t *check_headers(const char *file)
{
	const char *release = cqs_machine_release();
	char *header = cqs_format("/lib/modules/%s/build/include/generated/utsrelease.h", release);
	bool exists = !access(header, R_OK);

	free(header);
	if (exists)
		return verdict(OK, "installed for Linux %s", release);
	return verdict(WARNING,
		       "missing for Linux %1$s, so the module cannot be built here\n"
		       "apt-get install linux-headers-%1$s, or dnf install kernel-devel-%1$s",
		       release);
}

static json_t *judge_loaded(const char *file, const char *version)
{
	char *loaded = cqs_machine_line(LOADED "/srcversion");
	char *on_disk = cqs_module_info(file, "srcversion");
	bool is_stale = loaded && on_disk && strcmp(loaded, on_disk) != 0;

	free(loaded);
	free(on_disk);
	if (!cqs_kernel_is_reachable())
		return verdict(FAILED,
			       "loaded, but cannot be reached from here\n"
			       "run this in the initial network namespace, outside any container");
	if (strcmp(version, CQS_VERSION) != 0)
		return verdict(
			WARNING,
			"the loaded module is version %s, and this command is version %s\n"
			"install both from one release, then reload the module (rmmod cqscope)",
			version, CQS_VERSION);
	if (is_stale)
		return verdict(WARNING,
			       "the loaded module was built from other source than %s\n"
			       "reload it (rmmod cqscope), which drops what it has recorded",
			       file ?: "the installed one");
	return verdict(OK, "version %s is loaded", version);
}

static json_t *check_module(const char *file)
{
	char *refusal = access(LOADED, F_OK) ? cqs_module_try_load(file) : NULL;
	char *version = cqs_machine_line(LOADED "/version");
	json_t *result = refusal ? verdict(FAILED, "%s", refusal) :
				   judge_loaded(file, version ?: "unknown");

	free(version);
	free(refusal);
	return result;
}

struct kernel {
	const char *limitations;
};

/* Only the module can tell, so without it there is no verdict. */
static json_t *check_kernel(const char *file)
{
	const struct cqs_type type =
		CQS_TYPE(kernel, CQS_VALUE(kernel, limitations, "limitations", CQS_A_LIMITATIONS));
	struct cqs_pool *pool;
	struct kernel kernel;
	json_t *result;

	if (!cqs_machine_grants(CAP_NET_ADMIN) || !cqs_kernel_is_reachable())
		return NULL;
	pool = cqs_pool_new();
	cqs_kernel_get(CQS_CMD_STATUS, NULL, pool, &type, &kernel);
	if (kernel.limitations && *kernel.limitations)
		result = verdict(WARNING,
				 "Linux %s is too old for some details%s\n"
				 "all else works; Linux 6.1 has none of these limitations",
				 cqs_machine_release(), kernel.limitations);
	else
		result = verdict(OK, "Linux %s has all that cqscope uses", cqs_machine_release());
	cqs_pool_free(pool);
	return result;
}

static json_t *check_devices(const char *file)
{
	size_t nr_active = 0, nr_ports;
	glob_t ports = {};

	glob(DEVICES "*/ports/*/state", 0, NULL, &ports);
	nr_ports = ports.gl_pathc;
	for (size_t i = 0; i < nr_ports; i++) {
		char *state = cqs_machine_line(ports.gl_pathv[i]);

		nr_active += state && strstr(state, "ACTIVE");
		free(state);
	}
	globfree(&ports);
	if (!nr_ports)
		return verdict(FAILED,
			       "there is no RDMA device\n"
			       "load the adapter's driver (such as modprobe mlx5_ib), or\n%s",
			       CQS_HOW_TO_MAKE_A_DEVICE);
	if (!nr_active)
		return verdict(WARNING,
			       "no RDMA port is active ('rdma link' lists them)\n"
			       "bring its link up; InfiniBand also needs a subnet manager");
	return verdict(OK, "%zu of %zu RDMA ports active", nr_active, nr_ports);
}

static json_t *check_debugfs(const char *file)
{
	struct statfs mounted;

	if (!statfs(DEBUGFS, &mounted) && mounted.f_type == DEBUGFS_MAGIC)
		return verdict(OK, "mounted on " DEBUGFS);
	return verdict(WARNING,
		       "not mounted; the commands work, but " DEBUGFS "/cqscope is missing\n"
		       "mount -t debugfs none " DEBUGFS);
}

json_t *cqs_doctor_examine(const char *file)
{
	static const struct {
		const char *name;
		json_t *(*run)(const char *file);
	} checks[] = {
		{ "privilege", check_privilege }, { "headers", check_headers },
		{ "module", check_module },	  { "devices", check_devices },
		{ "debugfs", check_debugfs },	  { "kernel", check_kernel },
	};
	json_t *results = json_array();
	bool is_healthy = true;

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		json_t *found = checks[i].run(file), *result;

		if (!found)
			continue;
		result = json_pack("{ss}", "check", checks[i].name);
		json_object_update_new(result, found);
		is_healthy &= strcmp(cqs_string(result, "status"), "failed") != 0;
		json_array_append_new(results, result);
	}
	return json_pack("{sbso}", "healthy", is_healthy, "checks", results);
}
