// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel/machine.h"

/* The kernel's PROC_USER_INIT_INO. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

const char *cqs_machine_release(void)
{
	static struct utsname names;

	uname(&names);
	return names.release;
}

char *cqs_machine_line(const char *path)
{
	FILE *file = fopen(path, "re");
	char text[256], *got;

	if (!file)
		return NULL;
	got = fgets(text, sizeof(text), file);
	fclose(file);
	return got ? cqs_format("%.*s", (int)strcspn(text, "\n"), text) : NULL;
}

char *cqs_machine_program(u64 pid)
{
	char *path = cqs_format("/proc/%llu/comm", pid), *name = cqs_machine_line(path);
	char *safe = name ? cqs_printable(name) : NULL;

	free(name);
	free(path);
	return safe;
}

u64 cqs_machine_process_of(u64 thread)
{
	char *path = cqs_format("/proc/%llu/status", thread), line[256];
	FILE *file = fopen(path, "re");
	u64 pid = 0;

	while (file && !pid && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "Tgid:", strlen("Tgid:")))
			pid = strtoull(line + strlen("Tgid:"), NULL, 10);
	}
	if (file)
		fclose(file);
	free(path);
	return pid ?: thread;
}

static bool line_has(const char *path, const char *part)
{
	char *line = cqs_machine_line(path);
	bool has = line && strstr(line, part);

	free(line);
	return has;
}

bool cqs_machine_grants(int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	struct stat namespace;

	if (!stat("/proc/self/ns/user", &namespace) && namespace.st_ino != INITIAL_USER_NAMESPACE)
		return false;
	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

bool cqs_machine_is_sealed(void)
{
	return line_has("/proc/sys/kernel/modules_disabled", "1");
}

bool cqs_machine_is_locked_down(void)
{
	return line_has("/sys/kernel/security/lockdown", "[integrity]") ||
	       line_has("/sys/kernel/security/lockdown", "[confidentiality]");
}

bool cqs_machine_has_secure_boot(void)
{
	FILE *file = fopen(SECURE_BOOT, "re");
	u8 bytes[5] = {}; /* four of attributes, then the value */
	bool is_on;

	if (!file)
		return false;
	is_on = fread(bytes, sizeof(bytes), 1, file) && bytes[4];
	fclose(file);
	return is_on;
}
