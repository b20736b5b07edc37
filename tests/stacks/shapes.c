// SPDX-License-Identifier: GPL-2.0
/* shapes CASE [ARGUMENT...]: posts from stacks of many shapes, and holds them against libunwind's. */
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <fcntl.h>
#include <libunwind.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "harness.h"
#include "process/chains_copy.h"
#include "stacks/memory.h"
#include "stacks/stacks.h"

#define check(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define use(room) asm volatile("" : : "r"(room) : "memory")

static char **arguments;
static __thread size_t variable_room = 16;
static __thread u32 (*last_step)(void);

static void fail(int line, const char *condition)
{
	fprintf(stderr, "%s:%d: %s\n", __FILE__, line, condition);
	_exit(1);
}

static struct cqs_copied_chain chain(u32 id)
{
	return cqs_copied_chain(cqs_stacks_memory, id);
}

static bool is_frame(unsigned long frame, void *ip)
{
	struct link_map *object;
	Dl_info unused;

	return dladdr1(ip - 1, &unused, (void **)&object, RTLD_DL_LINKMAP) &&
	       frame % BIT(CQS_STACKS_FILE_SHIFT) == (unsigned long)ip - object->l_addr;
}

/* The two start at different calls within this function. */
static noinline u32 post_and_compare(void)
{
	void *ips[CQS_STACKS_DEPTH + 1];
	int nr = unw_backtrace(ips, ARRAY_SIZE(ips));
	u32 id = post(0);
	struct cqs_copied_chain got = chain(id);

	check(got.nr == min(nr, CQS_STACKS_DEPTH));
	check(got.truncated == (nr > CQS_STACKS_DEPTH));
	for (int i = 1; i < got.nr; i++)
		check(is_frame(got.frames[i], ips[i]));
	return id;
}

static noinline u32 post_only(void)
{
	return called(post(0));
}

/* Takes each letter of @path through the function of that name, and posts at the end. */
static __always_inline u32 follow(const char *path);

#define define_step(letter, size, alignment, variable)        \
	static noinline u32 step_##letter(const char *path)   \
	{                                                     \
		char room[size] __aligned(alignment);         \
                                                              \
		use(room);                                    \
		if (variable)                                 \
			use(__builtin_alloca(variable_room)); \
		return called(follow(path));                  \
	}

define_step(a, 8, 8, false);
define_step(b, 40, 8, false);
define_step(c, 5000, 8, false);
define_step(r, 8, 64, false);
define_step(v, 8, 8, true);
define_step(w, 8, 64, true);

static noinline u32 step_l(const char *path)
{
	char room[variable_room];

	use(room);
	return called(follow(path));
}

static const char letters[] = "abcrvwl";

static __always_inline u32 follow(const char *path)
{
	static u32 (*const steps[])(const char *) = { step_a, step_b, step_c, step_r,
						      step_v, step_w, step_l };

	if (!*path)
		return (last_step ?: post_and_compare)();
	return steps[strchr(letters, *path) - letters](path + 1);
}

static noinline u32 post_through(const char *path)
{
	return called(follow(path));
}

static noinline void post_randomly(unsigned int seed, int nr, int depth)
{
	while (nr--) {
		char path[8] = {};

		for (int i = rand_r(&seed) % (depth + 1); i--;)
			path[i] = letters[rand_r(&seed) % strlen(letters)];
		variable_room = 1 + rand_r(&seed) % 300;
		errno = EDOM;
		post_through(path);
		check(!last_step || errno == EDOM);
	}
}

/* Stale return addresses of one path lie where another has its own. */
static void case_random(void)
{
	post_randomly(atoi(arguments[0]), 4000, 3);
}

static void case_sizes(void)
{
	for (variable_room = 1; variable_room <= 1000; variable_room++)
		post_through("avbl");
}

static void case_deep(void)
{
	char path[1001] = {};

	for (volatile int round = 0; round < 2; round++) {
		for (size_t depth = 0; depth < sizeof(path) - 1; depth += depth < 70 ? 1 : 200) {
			memset(path, 0, sizeof(path));
			memset(path, 'a', depth);
			post_through(path);
		}
	}
}

static void *post_in_thread(void *seed)
{
	last_step = post_only;
	post_randomly((uintptr_t)seed, 1000, 2);
	return NULL;
}

static void run_threads(void *(*run)(void *), uintptr_t nr)
{
	pthread_t threads[8];
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, max_t(size_t, PTHREAD_STACK_MIN, 32 << 10));
	for (uintptr_t i = 0; i < nr; i++)
		check(!pthread_create(&threads[i], &small, run, (void *)i));
	while (nr--)
		pthread_join(threads[nr], NULL);
}

static pthread_barrier_t barrier;

static void *post_together(void *unused)
{
	post_only();
	pthread_barrier_wait(&barrier);
	return NULL;
}

/* Threads that live at once have a block each, and later ones inherit those. */
static void case_threads(void)
{
	pthread_barrier_init(&barrier, NULL, 8);
	for (int i = 0; i < 10; i++)
		run_threads(post_together, 8);
	check(cqs_stacks_memory->nr_blocks == 8);
	run_threads(post_in_thread, 8);
}

static u32 last_id;

static void post_in_handler(int signal)
{
	last_id = post_through("av");
}

static void *interrupt_self(void *unused)
{
	static char other[1 << 17];
	static const stack_t stack = { .ss_sp = other, .ss_size = sizeof(other) };
	u32 first;

	last_step = post_only;
	sigaction(SIGUSR1, &(struct sigaction){ { post_in_handler }, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
	first = last_id;
	pthread_kill(pthread_self(), SIGUSR1);
	check(last_id == first);
	sigaltstack(&stack, NULL);
	raise(SIGUSR1);
	check(last_id == first);
	return NULL;
}

static void case_signal(void)
{
	run_threads(interrupt_self, 1);
	check(chain(last_id).nr == 6 && !chain(last_id).truncated);
}

static void post_in_coroutine(void)
{
	last_id = post_through("awb");
}

/* Between two pages that fault. */
static void *guarded_stack(size_t size)
{
	size_t page = getpagesize();
	void *stack = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(!mprotect(stack + page, size, PROT_READ | PROT_WRITE));
	return stack + page;
}

static void case_coroutine(void)
{
	static ucontext_t main_context, context;
	size_t size = atoi(arguments[0]);

	last_step = post_only;
	for (volatile int i = 0; i < 3; i++) {
		getcontext(&context);
		context.uc_stack = (stack_t){ .ss_sp = guarded_stack(size), .ss_size = size };
		context.uc_link = &main_context;
		makecontext(&context, post_in_coroutine, 0);
		swapcontext(&main_context, &context);
		check(chain(last_id).nr == 7 && !chain(last_id).truncated);
	}
}

/* Posts as if nobody had called it, if @is_first. */
static noinline u32 post_as_entry(bool is_first)
{
	unsigned long *volatile slot = (unsigned long *)__builtin_frame_address(0) + 1;
	unsigned long real = *slot;
	u32 id;

	*slot = is_first ? 0 : real;
	id = post(0);
	*slot = real;
	return id;
}

static void case_zero(void)
{
	for (volatile int i = 0; i < 4; i++) {
		struct cqs_copied_chain got = chain(post_as_entry(i % 2 == 0));

		check(!got.truncated && (got.nr == 1) == (i % 2 == 0));
	}
}

/* Each argument is a build of plugin.c. They are loaded in turn, and likely at one address. */
static void case_plugins(void)
{
	for (char **path = arguments; *path; path++) {
		void *plugin = dlopen(*path, RTLD_NOW);
		u32 (*call)(u32(*)(void)) = plugin ? dlsym(plugin, "plugin_call") : NULL;

		check(call);
		for (volatile int i = 0; i < 2; i++)
			call(post_only);
		dlclose(plugin);
		cqs_stacks_code_unloaded();
	}
}

/* Changing a chain behind the back of what is remembered makes that wrong. */
static void case_spoilt(void)
{
	last_step = post_only;
	for (volatile int i = 0; i < 3; i++) {
		struct cqs_copied_chain got = chain(post_through("a"));

		if (i == 1)
			*(unsigned long *)got.frames += 1;
	}
}

static bool is_over;

static void *keep_walking(void *unused)
{
	for (unsigned int i = 0; !READ_ONCE(is_over); i++)
		post(i % CQS_STACKS_TAGS);
	return NULL;
}

/* In verify mode, the other thread is nearly always within libunwind. */
static void case_fork(void)
{
	pthread_t thread;
	int status;

	pthread_create(&thread, NULL, keep_walking, NULL);
	for (int i = 0; i < 20; i++) {
		post_through("ab");
		if (!fork()) {
			alarm(60);
			attach(SIZE_MAX);
			check(post_through("ab") == 1);
			check(cqs_stacks_memory->blocks[0][1] == 1);
			_exit(0);
		}
		check(wait(&status) > 0 && !status);
	}
	WRITE_ONCE(is_over, true);
	pthread_join(thread, NULL);
}

/* So many chains, twice, with so many bytes to commit. */
static void case_many(void)
{
	attach(atol(arguments[1]));
	for (int i = 0; i < 2 * atoi(arguments[0]); i++) {
		int number = i % atoi(arguments[0]);
		char path[14] = {};

		for (size_t bit = 0; bit < sizeof(path) - 1; bit++)
			path[bit] = letters[number >> bit & 1];
		last_step = post_only;
		post_through(path);
	}
}

/* As a daemon does, it closes all, so that its own files get the numbers of libunwind's pipe. */
static void case_descriptors(void)
{
	int ends[2];
	char left[8];

	closefrom(3);
	check(!pipe2(ends, O_NONBLOCK) && write(ends[1], "abc", 3) == 3);
	last_step = post_only;
	check(chain(post_through("ccc")).nr > 6);
	check(read(ends[0], left, sizeof(left)) == 3 && !memcmp(left, "abc", 3));
}

#define named(name) #name, case_##name

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { named(random) },      { named(sizes) },	  { named(deep) },
		      { named(threads) },     { named(signal) },  { named(coroutine) },
		      { named(zero) },	      { named(plugins) }, { named(fork) },
		      { named(descriptors) }, { named(many) },	  { named(spoilt) } };

	arguments = argv + 2;
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(cases); i++) {
		if (!strcmp(cases[i].name, argv[1])) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
