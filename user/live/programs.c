// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/capture.h"
#include "kernel/family.h"
#include "kernel/machine.h"
#include "live/live.h"
#include "live/origin.h"
#include "live/programs.h"
#include "model/join.h"
#include "process/chains.h"
#include "segment/segment.h"
#include "util/wait.h"

/* Other users' files must not exhaust the reader's memory. */
#define MOST_MEMORY (1UL << 30)

const char *cqs_shm_path(void)
{
	const char *path = getenv("CQSCOPE_SHM_DIR");

	return path && *path ? path : "/dev/shm";
}

static int is_entry(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

struct cqs_texts cqs_run_folder_list(struct cqs_pool *pool, int folder)
{
	struct dirent **entries = NULL;
	struct cqs_texts names = {};
	int nr = scandirat(folder, ".", &entries, is_entry, versionsort);

	for (int i = 0; i < nr; i++) {
		cqs_texts_add(pool, &names, "%s", entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return names;
}

void cqs_run_folders_each(cqs_folder_fn *visit, void *context)
{
	int shm = open(cqs_shm_path(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct cqs_pool *pool;
	struct cqs_texts names;

	if (shm < 0)
		return;
	pool = cqs_pool_new();
	names = cqs_run_folder_list(pool, shm);
	cqs_list_for_each(name, &names) {
		int folder = -1;

		if (!strncmp(*name, CQS_RUN_PREFIX, strlen(CQS_RUN_PREFIX)) &&
		    strlen(*name) == strlen(CQS_RUN_PREFIX "XXXXXX"))
			folder =
				openat(shm, *name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		if (folder < 0)
			continue;
		visit(folder, cqs_pool_format(pool, "%s/%s", cqs_shm_path(), *name), context);
		close(folder);
	}
	cqs_pool_free(pool);
	close(shm);
}

int cqs_run_folder_open(int folder, const char *name)
{
	int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || (!fstat(fd, &status) && S_ISREG(status.st_mode)))
		return fd;
	close(fd);
	return -1;
}

u32 cqs_segment_pid(const char *name)
{
	char *end;
	unsigned long pid = strtoul(name, &end, 10);

	if (!isdigit(*name) || pid >= CQS_PID_STRIDE || *end != '.' ||
	    strlen(end) != strlen(".XXXXXX"))
		return 0;
	return pid;
}

static struct cqs_recording *read_all(struct cqs_pool *pool, struct cqs_origin *origin)
{
	struct cqs_recording *recording = cqs_live_new_in(pool);

	recording->lacks_module = true;
	recording->origin = origin;
	cqs_live_everything(recording);
	recording->origin = NULL;
	recording->is_live = false;
	return recording;
}

struct cqs_recording *cqs_program_none(struct cqs_pool *pool)
{
	return read_all(pool, NULL);
}

struct cqs_recording *cqs_program_unrecorded(struct cqs_pool *pool, struct cqs_process process)
{
	struct cqs_recording *recording = cqs_program_none(pool);

	*cqs_list_add(pool, &recording->stat.status.processes) = process;
	return recording;
}

/* Returns false if it is among them. Should a pid have more uses than ids, the last is shared. */
static bool choose_id(struct cqs_process *process, const struct cqs_recordings *others)
{
	process->id = process->pid;
	cqs_list_for_each(recording, others) {
		cqs_list_for_each(other, &(*recording)->stat.status.processes) {
			if (cqs_process_is_same(process, other))
				return false;
			if (other->pid == process->pid && other->id >= process->id)
				process->id =
					MIN(other->id / CQS_PID_STRIDE + 1, CQS_MOST_PID_USES - 1) *
						CQS_PID_STRIDE +
					process->pid;
		}
	}
	return true;
}

/* A program of such a name must not share that module's accounts. */
static bool is_module(const char *name)
{
	char *path = cqs_format("/sys/module/%s/initstate", name);
	bool is = !strchr(name, '/') && !access(path, F_OK);

	free(path);
	return is;
}

static struct cqs_process process_of(struct cqs_pool *pool,
				     const struct cqs_segment_summary *summary, u32 pid)
{
	static const char *const states[] = { [CQS_SEGMENT_RUNNING] = "running",
					      [CQS_SEGMENT_EXITED] = "exited",
					      [CQS_SEGMENT_VANISHED] = "vanished" };
	static const char *const abstentions[CQS_NR_ABSTENTIONS] = {
		[CQS_UNKNOWN_VERBS] = "unknown_verbs",
		[CQS_TOO_MANY_DEVICES] = "too_many_devices",
		[CQS_CANNOT_PEEK] = "cannot_read_memory",
	};

	return (struct cqs_process){
		.pid = pid,
		.program = cqs_pool_format(pool,
					   is_module(summary->program) ? "%s (program)" : "%s",
					   summary->program),
		.state = states[summary->life],
		.started_ns = summary->started_ns,
		.read_ns = summary->now_ns,
		.qps = summary->nr_qps,
		.silent_qps = summary->nr_silent_qps,
		.qps_polled_unseen = summary->nr_qps_polled_unseen,
		.forgotten_teardowns = summary->nr_forgotten_teardowns,
		.memory = summary->memory,
		.memory_limit = summary->memory_limit,
		.damaged = summary->damaged,
		.is_full = summary->is_full,
		.unrecorded = abstentions[summary->abstention],
	};
}

static void read_chains(struct cqs_recording *recording, const struct cqs_origin *origin)
{
	struct cqs_process_chains_status status = cqs_process_chains_status(origin->chains);
	struct cqs_process_chain_counts counts = cqs_process_chains_counted(origin->chains);

	recording->stat.status.store = (struct cqs_store){
		status.chains,
		status.capacity,
		status.dropped,
		cqs_known(status.remembered),
		cqs_known(status.walked),
		cqs_known(status.verified),
		cqs_known(status.disagreements),
	};
	recording->stat.status.processes.at->lacks_unwinder = status.lacks_unwinder;
	recording->chains.dropped = status.dropped;
	if (status.dropped)
		recording->chains.dropped_advice = "a process has room for only so many chains";
	cqs_list_for_each(each, &counts) {
		const char *device = cqs_segment_device_name(origin->segment, each->tag);

		*cqs_list_add(recording->pool, &recording->chains.chains) = (struct cqs_chain){
			.id = cqs_known(origin->process->id * CQS_SERIAL_STRIDE + each->id),
			.source = "post",
			.count = each->count,
			.stack = cqs_process_caller(origin->chains, each->id).stack,
			.device = cqs_pool_text(recording->pool, device ?: "?"),
			.owner = origin->process->program,
			.pid = cqs_known(origin->process->pid),
		};
	}
	cqs_chains_sort(&recording->chains.chains);
}

static struct cqs_recording *read_segment(struct cqs_pool *pool, const struct cqs_segment *segment,
					  const struct cqs_process *process)
{
	struct cqs_origin origin = { segment,
				     cqs_process_chains_open(pool, cqs_segment_stacks(segment)),
				     process };
	struct cqs_recording *recording = read_all(pool, &origin);

	*cqs_list_add(pool, &recording->stat.status.processes) = *process;
	recording->read_ns = cqs_known(process->read_ns);
	/* That word is for the module, which sees the kernel's QPs. */
	cqs_list_for_each(device, &recording->devices)
		device->watched = false;
	read_chains(recording, &origin);
	return recording;
}

/* Its pid may be another's by now, so only a process that has not ended is asked for its name. */
static struct cqs_recording *read_failure(struct cqs_pool *pool, int fd, u32 pid, u64 ended_ns,
					  const char *reason, const struct cqs_recordings *others)
{
	struct cqs_process process = { .pid = pid, .program = "a program", .unrecorded = reason };
	struct stat status = {};
	char *name = ended_ns ? NULL : cqs_machine_program(pid);

	fstat(fd, &status);
	process.started_ns = status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec;
	process.read_ns = ended_ns ?: cqs_wall_ns();
	process.state = name ? "running" : "ended";
	process.program = name ? cqs_pool_text(pool, name) : process.program;
	free(name);
	return choose_id(&process, others) ? cqs_program_unrecorded(pool, process) : NULL;
}

struct cqs_recording *cqs_program_read(struct cqs_pool *pool, int fd, const char *name,
				       u64 ended_ns, const struct cqs_recordings *others)
{
	const char *complaint = NULL;
	struct cqs_segment *segment;
	struct cqs_recording *recording = NULL;
	u32 pid = cqs_segment_pid(name);
	struct cqs_process process;

	/* Else malloc() learns to take the copies from the heap, where each leaves a hole. */
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	segment = cqs_segment_copy(fd, ended_ns, &complaint);
	if (!segment)
		return read_failure(pool, fd, pid, ended_ns,
				    complaint && lseek(fd, 0, SEEK_END) > 0 ? "unreadable" :
									      "no_memory",
				    others);
	process = process_of(pool, cqs_segment_summary(segment), pid);
	if (choose_id(&process, others))
		recording = read_segment(pool, segment, &process);
	cqs_segment_free(segment);
	return recording;
}

static bool has_room(const struct cqs_recording *whole)
{
	static bool has_warned;
	bool has = cqs_pool_size(whole->pool) < MOST_MEMORY;

	if (!has && !has_warned)
		cqs_warn("the programs under 'run' have more records than can be read at once\n"
			 "some are left out; use 'run --save', and read the captures");
	has_warned |= !has;
	return has;
}

/* Another user could name any pid, and so hide what the module saw of that process. */
static void add_program(struct cqs_recording *whole, int folder, struct cqs_recording *recording)
{
	struct stat owner = {}, status;

	fstat(folder, &owner);
	cqs_list_for_each(process, &recording->stat.status.processes) {
		const char *path = cqs_pool_format(whole->pool, "/proc/%llu", process->pid);

		if (is_module(process->program))
			return;
		process->is_unverified = owner.st_uid != geteuid() &&
					 (stat(path, &status) || status.st_uid != owner.st_uid);
	}
	*cqs_list_add(whole->pool, &whole->programs) = recording;
}

static void add_captures(struct cqs_recording *whole, int folder, const char *path)
{
	struct cqs_texts names = cqs_run_folder_list(whole->pool, folder);

	cqs_list_for_each(name, &names) {
		const char *suffix = strrchr(*name, '.');
		void **seen = cqs_pool_slot(whole->pool, cqs_pool_text(whole->pool, path), *name,
					    strlen(*name));
		struct cqs_recording *recording;
		struct cqs_process process;
		int fd;

		if (*seen || !cqs_text_is(suffix, CQS_RUN_CAPTURE_SUFFIX) || !has_room(whole))
			continue;
		*seen = whole;
		fd = cqs_run_folder_open(folder, *name);
		recording = fd < 0 ? NULL : cqs_capture_try_read(whole->pool, fd);
		if (!recording)
			continue;
		cqs_confine_to_process(recording);
		if (recording->stat.status.processes.nr)
			process = *recording->stat.status.processes.at;
		if (!recording->stat.status.processes.nr || choose_id(&process, &whole->programs))
			add_program(whole, folder, recording);
	}
}

static void add_segments(struct cqs_recording *whole, int folder, bool only_running)
{
	struct cqs_texts names = cqs_run_folder_list(whole->pool, folder);

	cqs_list_for_each(name, &names) {
		int fd = cqs_segment_pid(*name) ? cqs_run_folder_open(folder, *name) : -1;
		struct cqs_recording *recording = NULL;

		if (fd < 0)
			continue;
		if (has_room(whole) && (!only_running || cqs_segment_is_running(fd)))
			recording = cqs_program_read(whole->pool, fd, *name, 0, &whole->programs);
		if (recording)
			add_program(whole, folder, recording);
		close(fd);
	}
}

/* A process that ends meanwhile has its capture before its segment goes, so it is found. */
static void add_folder(int folder, const char *path, void *whole)
{
	bool is_abandoned = !flock(folder, LOCK_SH | LOCK_NB);

	flock(folder, LOCK_UN);
	if (!is_abandoned)
		add_captures(whole, folder, path);
	add_segments(whole, folder, is_abandoned);
	if (!is_abandoned)
		add_captures(whole, folder, path);
}

static bool can_ask_module(void)
{
	return cqs_machine_grants(CAP_NET_ADMIN) && !access("/sys/module/" CQS_GENL_NAME, F_OK) &&
	       cqs_kernel_is_reachable();
}

struct cqs_recording *cqs_live_new_with_programs(void)
{
	/* The first look decides, so that 'top' and --follow go on as they began. */
	static bool has_decided, lacks_module;
	struct cqs_recording *whole = cqs_live_new();

	cqs_run_folders_each(add_folder, whole);
	if (!has_decided)
		lacks_module = whole->programs.nr && !can_ask_module();
	has_decided = true;
	whole->lacks_module = lacks_module;
	return whole;
}
