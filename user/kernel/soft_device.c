// SPDX-License-Identifier: GPL-2.0
/*
 * The device sits on a TAP interface. The kernel deletes such an interface when its descriptor is
 * closed, and Soft-RoCE then deletes its device, so not even SIGKILL leaves either behind. Nothing
 * reads the descriptor: packets between local addresses do not pass through the interface.
 *
 * The modules that had to be loaded are unloaded at exit, since Soft-RoCE can hold RoCE's UDP port
 * for as long as it is loaded. Unloading it deletes all of its devices, so each load holds a shared
 * lock from before it looks for the module, and the module stays if any device is left.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <linux/if_tun.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "kernel/family.h"
#include "kernel/module.h"
#include "kernel/soft_device.h"
#include "util/wait.h"

/* 198.19.0.0/16, which RFC 2544 sets aside for benchmarks. */
#define NETWORK 0xc6130000U

/* Room for RoCE's largest, 4096, with its headers. */
#define INTERFACE_MTU 4200

#define REMOVAL_WAIT_NS (5 * NSEC_PER_SEC)
#define REMOVAL_POLL_US 10000

static char name[IFNAMSIZ]; /* of the interface, and of the device */
static int tap, lock;
static bool has_loaded_tun, has_loaded_rxe;

static void configure(int fd, unsigned long operation, struct ifreq *request, const char *what)
{
	memcpy(request->ifr_name, name, sizeof(name));
	if (ioctl(fd, operation, request))
		cqs_die("--soft could not %s the interface %s: %m", what, name);
}

static void set_address(int fd, unsigned long operation, u32 address)
{
	struct sockaddr_in in = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(address) };
	struct ifreq request = {};

	memcpy(&request.ifr_addr, &in, sizeof(in));
	configure(fd, operation, &request, "give an address to");
}

/* Its index makes the address differ from that of another such load. */
static u32 add_interface(void)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	u32 address;

	tap = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
	if (tap < 0)
		cqs_die("--soft needs /dev/net/tun: %m\n"
			"without it, make a device yourself: rdma link add rxe0 type rxe netdev NETDEV");
	configure(tap, TUNSETIFF, &(struct ifreq){ .ifr_flags = IFF_TAP | IFF_NO_PI }, "create");
	address = NETWORK | (u16)if_nametoindex(name);
	set_address(fd, SIOCSIFADDR, address);
	set_address(fd, SIOCSIFNETMASK, INADDR_BROADCAST);
	configure(fd, SIOCSIFMTU, &(struct ifreq){ .ifr_mtu = INTERFACE_MTU }, "set the MTU of");
	configure(fd, SIOCSIFFLAGS, &(struct ifreq){ .ifr_flags = IFF_UP }, "bring up");
	close(fd);
	return address;
}

/* As 'rdma link add NAME type rxe netdev NAME'. */
static void add_link(void)
{
	struct nl_msg *message = cqs_must(
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_NEWLINK), 0));
	struct nl_sock *socket = cqs_must(nl_socket_alloc());
	int err;

	nla_put_string(message, RDMA_NLDEV_ATTR_DEV_NAME, name);
	nla_put_string(message, RDMA_NLDEV_ATTR_LINK_TYPE, "rxe");
	nla_put_string(message, RDMA_NLDEV_ATTR_NDEV_NAME, name);
	err = nl_connect(socket, NETLINK_RDMA) ?: nl_send_sync(socket, message);
	if (err)
		cqs_die("--soft could not make a Soft-RoCE device: %s\nsee dmesg",
			nl_geterror(err));
	nl_socket_free(socket);
}

/* The kernel would do this anyway, but only after the command has returned. */
static void remove_device(void)
{
	char *path = cqs_format("/sys/class/infiniband/%s", name);
	u64 deadline_ns = cqs_now_ns() + REMOVAL_WAIT_NS;

	cqs_kernel_disconnect();
	close(tap);
	while (!access(path, F_OK) && cqs_now_ns() < deadline_ns)
		usleep(REMOVAL_POLL_US);
	free(path);
}

/* Of the software devices, only Soft-RoCE's have this file. */
static bool has_any_soft_device(void)
{
	glob_t found;
	int err = glob("/sys/class/infiniband/*/parent", 0, NULL, &found);

	globfree(&found);
	return err != GLOB_NOMATCH;
}

static void unload_modules(void)
{
	if (flock(lock, LOCK_EX | LOCK_NB))
		return;
	if (has_loaded_rxe && !has_any_soft_device())
		cqs_module_unload_stock("rdma_rxe");
	if (has_loaded_tun)
		cqs_module_unload_stock("tun");
}

/* Returns whether it was not loaded before. */
static bool need(const char *module)
{
	bool was_loaded = cqs_module_is_loaded(module);
	int err = cqs_module_load_stock(module);

	if (err)
		cqs_die("--soft needs the module %s, which %s%s\n"
			"install this kernel's extra modules, or test a real adapter",
			module, err == ENOENT ? "this kernel lacks" : "could not be loaded: ",
			err == ENOENT ? "" : strerror(err));
	return !was_loaded;
}

struct cqs_portal cqs_soft_device_add(void)
{
	struct cqs_portal portal;
	struct in_addr address;

	lock = open("/sys/module/" CQS_GENL_NAME, O_RDONLY | O_CLOEXEC);
	flock(lock, LOCK_SH);
	atexit(unload_modules);
	has_loaded_tun = need("tun");
	has_loaded_rxe = need("rdma_rxe");
	snprintf(name, sizeof(name), "cqsoft%d", getpid());
	address.s_addr = htonl(add_interface());
	atexit(remove_device);
	add_link();
	cqs_portal_parse(inet_ntoa(address), &portal);
	return portal;
}
