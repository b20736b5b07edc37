// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/programs.h"
#include "model/join.h"
#include "run/recorder.h"
#include "run/sampler.h"
#include "run/saver.h"
#include "run/strangers.h"
#include "segment/segment.h"
#include "util/wait.h"
#include "why/why.h"

#define LOOK_EVERY_MS ((int)(CQS_SAMPLE_INTERVAL_NS / NSEC_PER_MSEC / 2))
#define SAMPLE_EVERY NSEC_PER_SEC
/* Listing all QPs asks the firmware about each, so it is done ever more rarely. */
#define SEARCH_AT_LEAST_EVERY (60 * NSEC_PER_SEC)
/* Processes that end at once share a sample of the ports. */
#define SAMPLE_IS_FRESH (20 * NSEC_PER_MSEC)
/* How long the command's segment waits for the news of how it ended. After exec() none comes. */
#define NEWS_WITHIN NSEC_PER_SEC
/* A process that is killed together with the command takes a moment to go. */
#define LINGER_FOR (300 * NSEC_PER_MSEC)

/* Of ended processes, so many are kept whole; and as many more that had a failure. */
#define MOST_KEPT 1024
/* Likewise, those that are shown live: the latest, and the first that had a failure. */
#define MOST_SHOWN 32

struct segment {
	char *name;
	int pidfd; /* wakes the recorder when it ends; or -1 */
	bool has_exited; /* else it may have let go of the segment by exec() */
	u64 ended_ns;
};

struct recorder {
	const struct cqs_run_folder *folder;
	const char *save_in;
	struct cqs_run_result result;
	struct cqs_pool *pool;
	struct cqs_recording *ports;
	u64 sampled_ns, polls_sampled_ns, searched_ns, search_gap_ns;
	CQS_LIST_OF(struct segment) segments;
	struct cqs_recordings kept;
	struct cqs_recording *counted; /* has the accounts of those that are not kept */
	struct cqs_recordings strangers;
	size_t nr_failed, nr_ended;
};

static void sample(struct recorder *recorder, u64 unless_within_ns)
{
	if (recorder->ports && cqs_now_ns() < recorder->sampled_ns + unless_within_ns)
		return;
	recorder->ports = cqs_sample_ports(recorder->ports);
	recorder->sampled_ns = cqs_now_ns();
	if (recorder->segments.nr && recorder->ports->ports.nr)
		cqs_run_folder_publish(recorder->folder, "ports" CQS_RUN_CAPTURE_SUFFIX,
				       recorder->ports);
}

static void save(struct recorder *recorder, struct cqs_recording *recording)
{
	struct cqs_run_result *result = &recorder->result;
	const char *path;

	if (!recorder->save_in)
		return;
	path = cqs_save_process(recorder->save_in, recording);
	if (!path && !result->nr_unsaved++)
		result->save_error = errno;
	if (path && !result->nr_saved++)
		result->first_saved = cqs_pool_text(recorder->pool, path);
}

static bool has_failed(struct cqs_recording *recording)
{
	const struct cqs_process *process = recording->stat.status.processes.at;
	struct cqs_fleet *fleet = cqs_fleet_join(&(struct cqs_recordings){ &recording, 1 });
	struct cqs_verdict verdict =
		cqs_why(fleet, &(struct cqs_why_options){ CQS_DEFAULT_STUCK_NS });
	bool has = cqs_verdict_has_failure(&verdict) || cqs_process_has_gap(process) ||
		   process->signal.is_known;

	cqs_fleet_free(fleet);
	return has;
}

static void show(struct recorder *recorder, const struct cqs_recording *recording, bool is_failed)
{
	bool stays = is_failed && recorder->nr_failed < MOST_SHOWN;
	char *name = cqs_format("%s-%zu" CQS_RUN_CAPTURE_SUFFIX, stays ? "failed" : "ended",
				stays ? recorder->nr_failed : recorder->nr_ended++ % MOST_SHOWN);

	cqs_run_folder_publish(recorder->folder, name, recording);
	free(name);
}

/* The sum gets a new pool each time, with its own copies of all names. */
static void count(struct recorder *recorder, struct cqs_recording *recording)
{
	struct cqs_recording *sum = cqs_program_none(cqs_pool_new());
	struct cqs_recording *parts[] = { recording, recorder->counted };

	recording->stat.traffic.qps.nr = 0;
	recording->stat.traffic.srqs.nr = 0;
	recording->stat.cqs.nr = 0;
	cqs_join_queues(sum, &(struct cqs_recordings){ parts, 1 + !!recorder->counted });
	cqs_list_for_each(account, &sum->stat.traffic.accounts)
		cqs_account_move(sum->pool, account);
	cqs_recording_free(recorder->counted);
	cqs_recording_free(recording);
	recorder->counted = sum;
	recorder->result.nr_only_counted++;
}

static void keep(struct recorder *recorder, struct cqs_recording *recording)
{
	bool is_failed = has_failed(recording);

	if (!recorder->result.command.ended_ns)
		show(recorder, recording, is_failed);
	save(recorder, recording);
	recorder->nr_failed += is_failed;
	if (recorder->kept.nr < MOST_KEPT || (is_failed && recorder->nr_failed <= MOST_KEPT))
		*cqs_list_add(recorder->pool, &recorder->kept) = recording;
	else
		count(recorder, recording);
}

static void note_fate(const struct cqs_command_news *command, struct cqs_process *process)
{
	if (!command->ended_ns || process->pid != (u64)command->pid ||
	    !cqs_process_has_ended(process))
		return;
	if (WIFSIGNALED(command->status))
		process->signal = cqs_known(WTERMSIG(command->status));
	else
		process->state = "exited";
}

static void harvest(struct recorder *recorder, const struct segment *segment, int fd)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_recording *recording =
		cqs_program_read(pool, fd, segment->name, segment->ended_ns, &recorder->kept);

	if (!recording) {
		cqs_pool_free(pool);
		return;
	}
	note_fate(&recorder->result.command, recording->stat.status.processes.at);
	sample(recorder, SAMPLE_IS_FRESH);
	cqs_sample_lend(recorder->ports, recording);
	keep(recorder, recording);
}

static bool is_known(const struct recorder *recorder, const char *name)
{
	cqs_list_for_each(segment, &recorder->segments) {
		if (!strcmp(segment->name, name))
			return true;
	}
	return false;
}

static void find_segments(struct recorder *recorder)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_texts names = cqs_run_folder_list(pool, recorder->folder->fd);

	cqs_list_for_each(name, &names) {
		u32 pid = cqs_segment_pid(*name);
		struct segment segment = {};

		if (!pid || is_known(recorder, *name))
			continue;
		segment.pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
		segment.has_exited = segment.pidfd < 0 && errno == ESRCH;
		segment.name = cqs_format("%s", *name);
		*cqs_list_add(recorder->pool, &recorder->segments) = segment;
	}
	cqs_pool_free(pool);
}

/* An empty file has no lock: its process has failed to fill it, and may well still run. */
static void note_end(const struct recorder *recorder, struct segment *segment)
{
	int fd;

	if (segment->pidfd >= 0 && poll(&(struct pollfd){ segment->pidfd, POLLIN }, 1, 0) > 0) {
		close(segment->pidfd);
		segment->pidfd = -1;
		segment->has_exited = true;
	}
	if (segment->ended_ns)
		return;
	fd = cqs_run_folder_open(recorder->folder->fd, segment->name);
	if (fd < 0 ||
	    ((segment->has_exited || lseek(fd, 0, SEEK_END) > 0) && !cqs_segment_is_running(fd)))
		segment->ended_ns = cqs_wall_ns();
	if (fd >= 0)
		close(fd);
}

static bool is_ripe(const struct recorder *recorder, const struct segment *segment)
{
	const struct cqs_command_news *command = &recorder->result.command;

	return segment->ended_ns &&
	       (cqs_segment_pid(segment->name) != (u32)command->pid || command->ended_ns ||
		cqs_wall_ns() > segment->ended_ns + NEWS_WITHIN);
}

static void take(struct recorder *recorder, struct segment *segment)
{
	int fd = cqs_run_folder_open(recorder->folder->fd, segment->name);

	if (fd >= 0) {
		harvest(recorder, segment, fd);
		close(fd);
	}
	unlinkat(recorder->folder->fd, segment->name, 0);
	if (segment->pidfd >= 0)
		close(segment->pidfd);
	free(segment->name);
	segment->name = NULL;
}

static void note_ends(struct recorder *recorder)
{
	cqs_list_for_each(segment, &recorder->segments) {
		if (segment->name)
			note_end(recorder, segment);
	}
}

/* Reading one takes a while, during which the end of another must not be noted late. */
static void look(struct recorder *recorder)
{
	u64 noted_ns = cqs_now_ns();

	find_segments(recorder);
	note_ends(recorder);
	cqs_list_for_each(segment, &recorder->segments) {
		if (is_ripe(recorder, segment))
			take(recorder, segment);
		if (cqs_now_ns() > noted_ns + LOOK_EVERY_MS * NSEC_PER_MSEC) {
			note_ends(recorder);
			noted_ns = cqs_now_ns();
		}
	}
	cqs_list_keep(segment, &recorder->segments, segment->name);
}

static void sample_polls(struct recorder *recorder)
{
	if (cqs_now_ns() < recorder->polls_sampled_ns + CQS_SAMPLE_INTERVAL_NS * 3 / 4)
		return;
	recorder->polls_sampled_ns = cqs_now_ns();
	cqs_list_for_each(segment, &recorder->segments) {
		int fd = openat(recorder->folder->fd, segment->name,
				O_RDWR | O_NOFOLLOW | O_NONBLOCK);

		if (fd < 0)
			continue;
		if (!segment->ended_ns)
			cqs_segment_sample(fd);
		close(fd);
	}
}

static bool has_pid(const struct cqs_recordings *recordings, u64 pid)
{
	cqs_list_for_each(recording, recordings) {
		if ((*recording)->stat.status.processes.at->pid == pid)
			return true;
	}
	return false;
}

static void show_stranger(const struct recorder *recorder, const struct cqs_recording *stranger)
{
	char *name = cqs_format("stranger-%llu" CQS_RUN_CAPTURE_SUFFIX,
				stranger->stat.status.processes.at->pid);

	cqs_run_folder_publish(recorder->folder, name, stranger);
	free(name);
}

static void note_ends_of_strangers(const struct recorder *recorder)
{
	cqs_list_for_each(stranger, &recorder->strangers) {
		struct cqs_process *process = (*stranger)->stat.status.processes.at;

		if (cqs_process_has_ended(process))
			continue;
		process->read_ns = cqs_wall_ns();
		if (kill((pid_t)process->pid, 0) && errno == ESRCH) {
			process->state = "ended";
			show_stranger(recorder, *stranger);
		}
	}
}

static void search(struct recorder *recorder)
{
	struct cqs_processes found;
	struct cqs_pool *pool;

	if (cqs_now_ns() < recorder->searched_ns + recorder->search_gap_ns)
		return;
	pool = cqs_pool_new();
	found = cqs_find_strangers(pool, recorder->result.command.pid);
	cqs_list_for_each(process, &found) {
		struct cqs_recording *recording;

		if (has_pid(&recorder->strangers, process->pid) ||
		    has_pid(&recorder->kept, process->pid) || recorder->strangers.nr == MOST_SHOWN)
			continue;
		process->program = cqs_pool_text(recorder->pool, process->program);
		recording = cqs_program_unrecorded(recorder->pool, *process);
		*cqs_list_add(recorder->pool, &recorder->strangers) = recording;
		show_stranger(recorder, recording);
	}
	cqs_pool_free(pool);
	recorder->searched_ns = cqs_now_ns();
	recorder->search_gap_ns = MIN(recorder->search_gap_ns * 9 / 8, SEARCH_AT_LEAST_EVERY);
}

/* Until it is time to look, a process ends, or there is news. @news may be -1. */
static bool pause_for_news(const struct recorder *recorder, int news)
{
	struct pollfd *watched = cqs_must(calloc(recorder->segments.nr + 1, sizeof(*watched)));
	bool has_news;

	watched[0] = (struct pollfd){ news, POLLIN };
	for (size_t i = 0; i < recorder->segments.nr; i++)
		watched[i + 1] = (struct pollfd){ recorder->segments.at[i].pidfd, POLLIN };
	has_news = poll(watched, recorder->segments.nr + 1, LOOK_EVERY_MS) > 0 && watched->revents;
	free(watched);
	return has_news;
}

/* 'run' closes the pipe only by being killed, and that kills the command too. */
static void read_news(struct cqs_command_news *command, int news)
{
	if (read(news, command, sizeof(*command)) != sizeof(*command)) {
		command->status = W_EXITCODE(0, SIGKILL);
		command->ended_ns = cqs_wall_ns();
	}
}

static void finish(struct recorder *recorder)
{
	u64 deadline_ns = cqs_now_ns() + LINGER_FOR;

	for (look(recorder); recorder->segments.nr && cqs_now_ns() < deadline_ns; look(recorder))
		pause_for_news(recorder, -1);
	cqs_list_for_each(segment, &recorder->segments)
		take(recorder, segment);
	note_ends_of_strangers(recorder);
	cqs_list_for_each(stranger, &recorder->strangers) {
		save(recorder, *stranger);
		*cqs_list_add(recorder->pool, &recorder->kept) = *stranger;
	}
	if (recorder->counted)
		*cqs_list_add(recorder->pool, &recorder->kept) = recorder->counted;
}

struct cqs_run_result cqs_record(const struct cqs_run_folder *folder, int news, const char *save_in)
{
	struct recorder recorder = { folder, save_in, .pool = cqs_pool_new() };
	struct cqs_run_result *result = &recorder.result;

	sample(&recorder, 0);
	read_news(&result->command, news);
	recorder.searched_ns = cqs_now_ns();
	recorder.search_gap_ns = 2 * LOOK_EVERY_MS * NSEC_PER_MSEC;
	while (!result->command.ended_ns) {
		if (pause_for_news(&recorder, news)) {
			read_news(&result->command, news);
			continue;
		}
		look(&recorder);
		sample_polls(&recorder);
		sample(&recorder, SAMPLE_EVERY);
		search(&recorder);
		note_ends_of_strangers(&recorder);
	}
	finish(&recorder);
	result->whole = cqs_program_none(recorder.pool);
	cqs_join_everything(result->whole, &recorder.kept);
	return *result;
}
