// SPDX-License-Identifier: GPL-2.0
/* Scenes about a process's life: its children, signals, descriptors and end. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "rig.h"

static void await_child(pid_t child)
{
	int status;

	must(child > 0 && waitpid(child, &status, 0) == child && !status);
}

/* fork idle|own|inherited|exec [CHILDREN]: the parent has 10 sends, and a child that sends has 3. */
SCENE(fork)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});

	exchange(rig, pair, 5);
	for (int i = atoi(args[1] ?: "1"); i > 0; i--) {
		pid_t child = fork();

		if (child) {
			await_child(child);
			continue;
		}
		if (!strcmp(args[0], "exec"))
			must(!execl("/proc/self/exe", "scenes", "contexts", "3", NULL));
		if (!strcmp(args[0], "own")) {
			rig = rig_open(0);
			pair = new_pair(rig, (struct shape){});
		}
		if (strcmp(args[0], "idle"))
			exchange(rig, pair, 3);
		destroy_pair(pair);
		rig_close(rig);
		exit(0);
	}
	exchange(rig, pair, 5);
}

/* As a daemon: the parent opens the device and leaves, and its child makes the QPs. */
SCENE(daemon)
{
	struct rig *rig = rig_open(0);
	pid_t child = fork();

	if (child)
		return await_child(child);
	rig_new_cq(rig, 64);
	exchange(rig, new_pair(rig, (struct shape){}), 10);
}

static __attribute__((__noreturn__)) void *churn(void *rig)
{
	for (;;) {
		struct pair pair = new_pair(rig, (struct shape){});

		exchange(rig, pair, 3);
		destroy_pair(pair);
	}
}

/* Forks, and then exits, while a thread is in the verbs. The children use the other device. */
SCENE(busy_fork)
{
	pthread_t thread;

	load_standin(1);
	must(!pthread_create(&thread, NULL, churn, rig_open(0)));
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();
		struct rig *rig;

		if (child) {
			await_child(child);
			continue;
		}
		alarm(20);
		rig = rig_open(1);
		exchange(rig, new_pair(rig, (struct shape){}), 1);
		_exit(0);
	}
}

/* 5 sends, and 10 in the program that replaces it. */
SCENE(exec)
{
	struct rig *rig = rig_open(0);

	exchange(rig, new_pair(rig, (struct shape){}), 5);
	must(!execl("/proc/self/exe", "scenes", "sends", NULL));
}

static noinline void post_stuck_writes(const struct rig *rig, struct pair pair)
{
	struct ibv_sge sge = part_of(rig->mr, 0, 512);

	rig->standin->is_stalled = true;
	for (int i = 0; i < 3; i++)
		post(pair.near, request(rig, pair, IBV_WR_RDMA_WRITE, &sge));
}

/* stuck hang|crash|kill|STATUS: how it ends, after 10 sends and with 3 writes outstanding. */
SCENE(stuck)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});

	exchange(rig, pair, 10);
	post_stuck_writes(rig, pair);
	drain(rig);
	if (!strcmp(args[0], "hang"))
		hang(rig);
	if (!strcmp(args[0], "crash"))
		raise(SIGSEGV);
	if (!strcmp(args[0], "kill"))
		raise(SIGKILL);
	exit(atoi(args[0]));
}

/* unpolled [armed]: it sleeps while a completion lies in its CQ, which it has armed only afterwards. */
SCENE(unpolled)
{
	struct rig *rig = rig_open(0);
	struct pair pair = { .near = must(try_qp(rig, (struct shape){})) };
	struct ibv_sge sge = part_of(rig->mr, 0, 512);

	rig_new_cq(rig, 64);
	pair.far = must(try_qp(rig, (struct shape){}));
	connect_qp(pair.near, pair.far->qp_num);
	connect_qp(pair.far, pair.near->qp_num);
	post_receive(pair.far, part_of(rig->mr, 1024, 512));
	post(pair.near, request(rig, pair, IBV_WR_SEND, &sge));
	must(drain(rig) == 1);
	must(!args[0] || !ibv_req_notify_cq(pair.near->send_cq, 0));
	usleep(500000);
	printf("ready %d\n", getpid());
	fflush(stdout);
	pause();
}

/* Prints "ready" and its pid, and uses verbs until it is killed. */
SCENE(busy)
{
	struct rig *rig = rig_open(0);

	exchange(rig, new_pair(rig, (struct shape){}), 1);
	printf("ready %d\n", getpid());
	fflush(stdout);
	churn(rig);
}

static void print_signals(void)
{
	struct sigaction action;
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (int signal = 1; signal < NSIG; signal++) {
		if (!sigaction(signal, NULL, &action) && action.sa_handler != SIG_DFL)
			printf("signal %d is %s\n", signal,
			       action.sa_handler == SIG_IGN ? "ignored" : "caught");
		if (sigismember(&blocked, signal))
			printf("signal %d is blocked\n", signal);
	}
}

/* libunwind keeps a pipe of its own. */
static void print_descriptors(void)
{
	int nr_pipes = 0;
	struct stat file;

	for (int fd = 0; fd < 1024; fd++) {
		if (fstat(fd, &file))
			continue;
		if (S_ISFIFO(file.st_mode) && fcntl(fd, F_GETFD) & FD_CLOEXEC)
			nr_pipes++;
		else
			printf("descriptor %d is open\n", fd);
	}
	must(nr_pipes <= 4);
}

/* Prints what a program can notice of its own state, once it has used verbs. */
SCENE(surroundings)
{
	struct rig *rig = rig_open(0);

	exchange(rig, new_pair(rig, (struct shape){}), 1);
	print_signals();
	print_descriptors();
	printf("has had threads: %d\n", !__libc_single_threaded);
	printf("dlerror: %s\n", dlerror() ?: "none");
	printf("children: %d\n", waitpid(-1, NULL, WNOHANG));
}

/* Closes every descriptor that is not its own, and puts its standard output in their place. */
SCENE(descriptors)
{
	struct rig *rig = rig_open(0);

	exchange(rig, new_pair(rig, (struct shape){}), 5);
	closefrom(3);
	for (int fd = 3; fd < 64; fd++)
		must(dup2(1, fd) == fd);
	for (int i = 0; i < 50; i++)
		exchange(rig, new_pair(rig, (struct shape){ .depth = 1024 }), 1);
	for (int fd = 3; fd < 64; fd++)
		must(!close(fd));
	if (args[0])
		hang(rig);
}

static struct rig *handler_rig;
static struct pair handler_pair;
static volatile sig_atomic_t nr_handled;

static void post_in_handler(int signal)
{
	struct ibv_sge sge = part_of(handler_rig->mr, 0, 8);

	post(handler_pair.near, request(handler_rig, handler_pair, IBV_WR_RDMA_WRITE, &sge));
	must(drain(handler_rig) == 1);
	nr_handled++;
}

/* A timer's handler posts on one device while the program does on the other. Prints the sum. */
SCENE(handler)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct timeval period = { .tv_usec = 500 };
	int times = 0;

	handler_rig = rig_open(1);
	handler_pair = new_pair(handler_rig, (struct shape){});
	signal(SIGALRM, post_in_handler);
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
	for (; nr_handled < 200; times++)
		exchange(rig, pair, 1);
	signal(SIGALRM, SIG_IGN);
	printf("%d\n", 2 * times + nr_handled);
}

static void *ten_exchanges(void *unused)
{
	struct rig *rig = rig_open(0);

	exchange(rig, new_pair(rig, (struct shape){}), 10);
	return NULL;
}

/* small_stack KIB: a thread with so little does all. */
SCENE(small_stack)
{
	pthread_attr_t attr;
	pthread_t thread;

	load_standin(0);
	pthread_attr_init(&attr);
	must(!pthread_attr_setstacksize(&attr, (size_t)atoi(args[0]) << 10));
	must(!pthread_create(&thread, &attr, ten_exchanges, NULL));
	pthread_join(thread, NULL);
}

static void *post_while_cancelled(void *data)
{
	const struct rig *rig = data;

	pthread_cancel(pthread_self());
	exchange(rig, new_pair(rig, (struct shape){}), 5);
	return NULL;
}

/* These verbs are no cancellation points, so the thread gets through them. */
SCENE(cancelled)
{
	struct rig *rig = rig_open(0);
	pthread_t thread;
	void *result;

	must(!pthread_create(&thread, NULL, post_while_cancelled, rig));
	must(!pthread_join(thread, &result) && !result);
	exchange(rig, new_pair(rig, (struct shape){}), 5);
}

/* layout no_compat|other_compat|not_extended */
SCENE(layout)
{
	load_standin(0)->layout = !strcmp(args[0], "no_compat")	   ? STANDIN_NO_COMPAT :
				  !strcmp(args[0], "other_compat") ? STANDIN_OTHER_COMPAT :
								     STANDIN_NOT_EXTENDED;
	play((char *[]){ "sends", NULL });
}
