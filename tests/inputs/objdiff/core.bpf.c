// SPDX-License-Identifier: GPL-2.0
/* For codediff. Each of these macros changes what a loader does, and no instruction. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>

#ifndef FIELD
#define FIELD state
#endif
#ifndef ENUMERATOR
#define ENUMERATOR RUNNING
#endif
#ifndef HOOK
#define HOOK "tp_btf/sched_switch"
#endif
#ifndef TYPE
#define TYPE BPF_MAP_TYPE_ARRAY
#endif
#ifndef ENTRIES
#define ENTRIES 1
#endif
#ifndef SPARE
#define SPARE int
#endif
#ifndef INNER
#define INNER 4
#endif
#ifndef LICENCE
#define LICENCE "GPL"
#endif
#ifndef SETTING
#define SETTING 5
#endif
#ifndef WEAK
#define WEAK
#endif
#ifndef TAG
#define TAG "arg:ctx"
#endif

#ifdef NOISE
/* Renumbers the types that follow, and moves the lines. */
struct noise {
	short level;
};

int noise(struct noise *noise)
{
	return noise->level;
}
#endif

struct task_struct {
	long state;
	unsigned int __state;
} __attribute__((preserve_access_index));

enum mode { RUNNING, STOPPED };

struct count {
	long total;
	SPARE spare;
};

struct {
	__uint(type, TYPE);
	__uint(max_entries, ENTRIES);
	__type(key, int);
	__type(value, struct count);
} counts SEC(".maps");

struct inner {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, INNER);
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__array(values, struct inner);
} nested SEC(".maps");

/* Older compilers describe a structure that is only pointed to just if something else uses it. */
__noinline int use_inner(struct inner *inner)
{
	return !inner->type;
}

const volatile int setting = SETTING;
extern const long jiffies __ksym WEAK;
char licence[] SEC("license") = LICENCE;

__noinline int helper(void *context __attribute__((btf_decl_tag(TAG))))
{
	return setting;
}

SEC(HOOK) int program(struct task_struct *task)
{
	int key = 0;
	struct count *count = bpf_map_lookup_elem(&counts, &key);

	if (!count)
		return 0;
	count->total = bpf_core_field_exists(task->FIELD);
	return bpf_core_enum_value_exists(enum mode, ENUMERATOR) + jiffies;
}
