// SPDX-License-Identifier: GPL-2.0
/* Scenes with the messages of storage protocols, in memory of each kind. */
#include <sys/mman.h>

#include <platform.h>

#include "messages.h"
#include "rig.h"

#define PAGE 4096UL

struct session {
	struct rig *rig;
	struct pair out, back;
};

static void say(const struct rig *rig, struct pair pair, struct wire wire)
{
	struct ibv_sge sge = part_of(rig->mr, 0, wire.len);

	memcpy(rig->mr->addr, wire.bytes, wire.len);
	post_receive(pair.far, part_of(rig->mr, 2048, 1024));
	post(pair.near, request(rig, pair, IBV_WR_SEND, &sge));
	must(drain(rig) == 2);
}

static struct session new_session(void)
{
	struct session session = { rig_open(0) };

	session.out = new_pair(session.rig, (struct shape){});
	session.back = (struct pair){ session.out.far, session.out.near };
	return session;
}

static struct session nvme_session(void)
{
	struct wire connect = nvme_command(0, 0x7f, 1, 0, 1024);
	struct session session = new_session();

	put_le(&connect, 40, 10, 1 << 16 | 31UL << 32); /* queue 1, of 32 */
	say(session.rig, session.out, connect);
	say(session.rig, session.back, nvme_answer(0));
	return session;
}

/* nvme [hang]: a Connect and 10 reads are answered, and the read of block 4242 is not. */
SCENE(nvme)
{
	struct session session = nvme_session();

	for (int id = 1; id <= 10; id++) {
		say(session.rig, session.out, nvme_command(id, 2, 1, id, 4096));
		say(session.rig, session.back, nvme_answer(id));
	}
	say(session.rig, session.out, nvme_command(11, 2, 1, 4242, 4096));
	if (args[0])
		hang(session.rig);
}

/* iser [hang]: the same, after a login. */
SCENE(iser)
{
	struct session session = new_session();

	say(session.rig, session.out, iser_pdu(0x43, 0x87, 0, 0));
	say(session.rig, session.back, iser_pdu(0x23, 0x87, 0, 0));
	for (int tag = 1; tag <= 10; tag++) {
		say(session.rig, session.out, iser_read(tag, 1, tag, 4096));
		say(session.rig, session.back, iser_answer(tag));
	}
	say(session.rig, session.out, iser_read(11, 1, 4242, 4096));
	if (args[0])
		hang(session.rig);
}

/* Random bytes of the lengths that NVMe has, which are no protocol. */
SCENE(noise)
{
	struct session session = new_session();

	for (int i = 0; i < 2000; i++) {
		struct wire wire = { .len = i % 2 ? 16 : 64 };

		for (u32 at = 0; at < wire.len; at++)
			wire.bytes[at] = lrand48();
		say(session.rig, i % 2 ? session.back : session.out, wire);
		if (i % 4 == 3) {
			destroy_pair(session.out);
			session.out = new_pair(session.rig, (struct shape){});
			session.back = (struct pair){ session.out.far, session.out.near };
		}
	}
}

static char *map(int protection, int fd)
{
	char *pages = mmap(NULL, 2 * PAGE, protection,
			   fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);

	must(pages != MAP_FAILED);
	return pages;
}

/* The device sends from there and receives there, and the CPU has no business with it. */
static void start_transfer(const struct session *session, struct ibv_sge place)
{
	post_receive(session->out.far, place);
	post(session->out.near, request(session->rig, session->out, IBV_WR_SEND, &place));
}

static bool was_touched(char *page)
{
	unsigned char is_resident;

	must(!mincore(page, PAGE, &is_resident));
	return is_resident & 1;
}

static struct ibv_mr *register_oddly(struct ibv_pd *pd, const char *kind, char *pages)
{
	int access = IBV_ACCESS_LOCAL_WRITE;

	if (!strcmp(kind, "dmabuf"))
		return ibv_reg_dmabuf_mr(pd, 0, 2 * PAGE, (uintptr_t)pages, 0, access);
	if (!strcmp(kind, "iova"))
		return ibv_reg_mr_iova2(pd, map(PROT_READ, -1), 2 * PAGE, (uintptr_t)pages, access);
	if (!strcmp(kind, "implicit"))
		return ibv_reg_mr_iova2(pd, NULL, SIZE_MAX, 0, access | IBV_ACCESS_ON_DEMAND);
	return ibv_reg_mr(pd, pages, 2 * PAGE, IBV_ACCESS_LOCAL_WRITE);
}

/*
 * memory KIND: an NVMe session goes on in a region that must not be read.
 *
 *   gpu        it has addresses, but no access
 *   dmabuf     its iova is the address of something else; "iova" is the same for host memory
 *   implicit   it is all of the address space
 *   protected  the program takes away its own access after registering
 *   unmapped   the program unmaps it between the post and the poll, which pinned pages allow
 *   truncated  it is a file that has shrunk
 */
SCENE(memory)
{
	struct session session = nvme_session();
	const char *kind = args[0];
	int fd = !strcmp(kind, "truncated") ? memfd_create("buffer", 0) : -1;
	struct ibv_mr *mr;
	char *pages;

	if (fd >= 0)
		must(!ftruncate(fd, 2 * PAGE));
	pages = map(strcmp(kind, "gpu") ? PROT_READ | PROT_WRITE : PROT_NONE, fd);
	session.rig->standin->has_own_memory = true;
	mr = must(register_oddly(session.rig->pd, kind, pages));
	if (!strcmp(kind, "protected"))
		must(!mprotect(pages, 2 * PAGE, PROT_NONE));
	if (fd >= 0)
		must(!ftruncate(fd, 0));
	start_transfer(&session, (struct ibv_sge){ (uintptr_t)pages + PAGE, 64, mr->lkey });
	if (!strcmp(kind, "unmapped"))
		must(!munmap(pages, 2 * PAGE));
	must(drain(session.rig) == 2);
	if (!strcmp(kind, "dmabuf") || !strcmp(kind, "iova") || !strcmp(kind, "implicit"))
		must(!was_touched(pages + PAGE));
}

/* Messages of each length end where the memory does; the last are longer than their region. */
SCENE(edge)
{
	char *pages = map(PROT_READ | PROT_WRITE, -1);

	must(!mprotect(pages + PAGE, PAGE, PROT_NONE));
	for (u32 length = 0; length <= 100; length++) {
		struct session session = nvme_session();
		struct ibv_mr *mr = must(ibv_reg_mr(session.rig->pd, pages, PAGE, ALL_ACCESS));
		u32 room = length > 90 ? 8 : length;

		post_receive(session.out.far, part_of(session.rig->mr, 0, 1024));
		post(session.out.near, request(session.rig, session.out, IBV_WR_SEND,
					       &(struct ibv_sge){ (uintptr_t)pages + PAGE - room,
								  length, mr->lkey }));
		drain(session.rig);
		destroy_pair(session.out);
		must(!ibv_dereg_mr(mr));
		rig_close(session.rig);
	}
}
