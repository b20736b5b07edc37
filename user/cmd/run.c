// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/source.h"
#include "live/programs.h"
#include "run/command.h"
#include "run/preload.h"
#include "run/summary.h"
#include "segment/environment.h"
#include "symbols/symbols.h"
#include "util/units.h"
#include "util/wait.h"
#include "why/why.h"

enum {
	SAVE = CQS_LONG_ONLY,
	STRICT,
	NO_COMMANDS,
	MEMORY
};

/* How the recorder ends. Anything else means that it could not tell. */
enum {
	ALL_IS_WELL = 100,
	IS_NOT_WELL
};

struct options {
	const char *save_in;
	bool is_strict;
	struct cqs_preload preload;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == SAVE)
		options->save_in = text;
	else if (key == STRICT)
		options->is_strict = true;
	else if (key == NO_COMMANDS)
		options->preload.reads_commands = false;
	else if (key == MEMORY)
		options->preload.memory = cqs_units_argument(
			CQS_SIZE, "memory", text, CQS_MIN_SEGMENT_SIZE, CQS_MAX_SEGMENT_SIZE);
	else if (key == ARGP_KEY_ARG)
		cqs_die_usage("the command must follow --\nfor example: cqscope run -- %s", text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "save", SAVE, "DIR", 0,
			  "Save a capture in DIR for each process that uses verbs" },
			{ "strict", STRICT, NULL, 0,
			  "Exit 1 if COMMAND succeeds, but 'why' finds a failure, or too much was lost to tell" },
			{ "no-commands", NO_COMMANDS, NULL, 0,
			  "Read no message's header, and so follow no storage commands" },
			{ "memory", MEMORY, "SIZE", 0,
			  "The most shared memory for each process (default 256M)" },
			{},
		},
	.parser = parse,
	.args_doc = "-- COMMAND...",
	.doc = "Record the verbs of COMMAND and its children, with neither root nor the module. At "
	       "the end, print a summary and what went wrong on the standard error, and end as "
	       "COMMAND did. Meanwhile 'why', 'stat', 'top' and the others show it.\v"
	       "Examples:\n"
	       "  cqscope run -- ib_write_bw -d mlx5_0 server\n"
	       "  cqscope run --strict -- ./test.sh\n"
	       "  mpirun cqscope run --save job -- ./app; cqscope why job",
	.children = (const struct argp_child[]){ { &cqs_source_lines_argp }, {} },
};

/* Before the command starts, so that a long job is not run for nothing. */
static void check_save_folder(const char *folder)
{
	char *inside = cqs_format("%s/.", folder);

	if ((mkdir(folder, 0700) && errno != EEXIST) || access(inside, W_OK | X_OK))
		cqs_die_usage("captures cannot be saved in %s: %m\n"
			      "give a folder that you may write to",
			      folder);
	free(inside);
}

static bool tell(const struct options *options, const struct cqs_run_result *result)
{
	struct cqs_verdict verdict = cqs_why(cqs_fleet_of(result->whole),
					     &(struct cqs_why_options){ CQS_DEFAULT_STUCK_NS });
	const char *blind_spot = cqs_run_blind_spot(result);
	bool has_failure = cqs_verdict_has_failure(&verdict);

	cqs_source_name_parties(&verdict.findings);
	if (cqs_wants_json)
		cqs_run_print_json(result, &verdict);
	else
		cqs_run_print(result, &verdict);
	if (result->nr_unsaved)
		cqs_warn("%s could not be saved in %s: %s",
			 cqs_counted(result->whole->pool, result->nr_unsaved, "capture"),
			 options->save_in, strerror(result->save_error));
	if (options->is_strict && !result->command.status && !has_failure && blind_spot)
		cqs_warn("a failure cannot be ruled out, since %s", blind_spot);
	/* Advice on source lines belongs beside frames. */
	if (verdict.findings.nr && !cqs_wants_json)
		cqs_symbols_advise();
	return !has_failure && !blind_spot;
}

/* Its signals stay blocked. Its stdout is stderr, and is written at once, among other ranks' too. */
static __noreturn void be_recorder(const struct options *options,
				   const struct cqs_run_folder *folder, int news)
{
	static char buffer[1 << 16];
	struct cqs_run_result result;
	struct rlimit files;
	bool is_well;

	setsid();
	cqs_close_all_but((int[]){ STDERR_FILENO, folder->fd, news }, 3);
	open("/dev/null", O_RDONLY);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });

	result = cqs_record(folder, news, options->save_in);
	cqs_run_folder_remove(folder);
	is_well = tell(options, &result);
	fflush(stdout);
	_exit(is_well ? ALL_IS_WELL : IS_NOT_WELL);
}

/* Only a new Ctrl-C ends the wait: a launcher's SIGTERM comes just when the records matter most. */
static bool await_recorder(pid_t recorder)
{
	sigset_t signals;
	siginfo_t info;
	int status;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigtimedwait(&signals, NULL, &(struct timespec){});
	sigaddset(&signals, SIGCHLD);
	while (waitpid(recorder, &status, WNOHANG) != recorder) {
		if (sigwaitinfo(&signals, &info) == SIGINT && info.si_code == SI_KERNEL)
			return false;
	}
	if (WIFSIGNALED(status))
		cqs_warn("the records are lost, since the recorder was killed: %s",
			 strsignal(WTERMSIG(status)));
	return status == W_EXITCODE(ALL_IS_WELL, 0);
}

static void send_news(int fd, const struct cqs_command_news *news)
{
	/* If the recorder has died, that is told at the end. */
	(void)!write(fd, news, sizeof(*news));
}

/* Only --strict has something to add when it ends, so otherwise nothing need stand in between. */
static __noreturn void run_unrecorded(const struct options *options, char *const *command)
{
	struct cqs_signal_state signals;
	pid_t child;
	int status;

	if (!options->is_strict)
		cqs_command_exec(command);
	cqs_signals_hold(&signals);
	child = cqs_command_start(command, &signals);
	if (child < 0)
		cqs_die("%s could not be run: %m", command[0]);
	status = cqs_command_await(child);
	if (!status)
		cqs_warn("a failure cannot be ruled out, since nothing was recorded");
	cqs_exit_as(status ?: W_EXITCODE(CQS_EXIT_FAILED, 0));
}

/* So that no file of this process takes the place of a standard stream. The command gets none. */
static void fill_closed_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

static __noreturn void run_recorded(const struct options *options, char *const *command,
				    const struct cqs_run_folder *folder)
{
	struct cqs_command_news news = {};
	struct cqs_signal_state signals;
	pid_t recorder = -1;
	int pipe_ends[2];
	bool is_well;

	cqs_signals_hold(&signals);
	if (!pipe2(pipe_ends, O_CLOEXEC))
		recorder = fork();
	if (!recorder)
		be_recorder(options, folder, pipe_ends[0]);
	news.pid = recorder < 0 ? -1 : cqs_command_start(command, &signals);
	if (news.pid < 0) {
		cqs_warn("%s could not be run: %m", command[0]);
		cqs_run_folder_remove(folder);
		exit(126);
	}
	cqs_close_all_but((int[]){ STDERR_FILENO, folder->fd, pipe_ends[0], pipe_ends[1] }, 4);
	send_news(pipe_ends[1], &news);
	news.status = cqs_command_await(news.pid);
	news.ended_ns = cqs_wall_ns();
	send_news(pipe_ends[1], &news);
	is_well = await_recorder(recorder);
	if (waitpid(recorder, NULL, WNOHANG))
		cqs_run_folder_remove(folder);
	if (options->is_strict && !news.status && !is_well)
		news.status = W_EXITCODE(CQS_EXIT_FAILED, 0);
	cqs_exit_as(news.status);
}

int cqs_cmd_run(int argc, char **argv)
{
	struct options options = { .preload.reads_commands = true };
	static struct cqs_run_folder folder;
	int own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	cqs_command_parse(&argp, own, argv, &options);
	if (own + 1 >= argc)
		cqs_die_usage("a command is missing\nfor example: cqscope run -- ib_write_bw");
	if (options.save_in)
		check_save_folder(options.save_in);
	fill_closed_streams();
	if (!cqs_run_folder_make(&folder)) {
		cqs_warn("nothing is recorded, since no folder can be made in %s: %m\n"
			 "mount a tmpfs there, or name another in CQSCOPE_SHM_DIR",
			 cqs_shm_path());
		run_unrecorded(&options, argv + own + 1);
	}
	options.preload.folder = folder.path;
	if (!cqs_preload_set_up(&options.preload)) {
		cqs_run_folder_remove(&folder);
		run_unrecorded(&options, argv + own + 1);
	}
	run_recorded(&options, argv + own + 1, &folder);
}
