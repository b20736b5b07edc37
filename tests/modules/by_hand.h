/* SPDX-License-Identifier: GPL-2.0 */
/* Connects a QP on Soft-RoCE without the connection manager. */
#ifndef CQS_TEST_BY_HAND_H
#define CQS_TEST_BY_HAND_H

#include <rdma/ib_cache.h>
#include <rdma/ib_verbs.h>

#define PORT 1
#define IPV4_GID 1

/* About a second. */
#define ACK_TIMEOUT 18

/* The device over that interface, to be put, or NULL. New kernels do not find one by its own name. */
static inline struct ib_device *device_over(const char *interface)
{
	struct net_device *netdev = dev_get_by_name(&init_net, interface);
	struct ib_device *device;

	if (!netdev)
		return NULL;
	device = ib_device_get_by_netdev(netdev, RDMA_DRIVER_UNKNOWN);
	dev_put(netdev);
	return device;
}

/* @peer is on this machine, and may be @qp. */
static inline int connect_by_hand(struct ib_qp *qp, const struct ib_qp *peer, u8 rnr_retry)
{
	const struct ib_gid_attr *gid = rdma_get_gid_attr(peer->device, PORT, IPV4_GID);
	struct ib_qp_attr attr = {
		.port_num = PORT,
		.qp_access_flags = IB_ACCESS_REMOTE_WRITE,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer->qp_num,
		.timeout = qp == peer ? 0 : ACK_TIMEOUT,
		.retry_cnt = 7,
		.rnr_retry = rnr_retry,
		.min_rnr_timer = 20,
		.ah_attr.type = RDMA_AH_ATTR_TYPE_ROCE,
	};
	static const struct {
		enum ib_qp_state state;
		int mask;
	} steps[] = {
		{ IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS },
		{ IB_QPS_RTR, IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
				      IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER },
		{ IB_QPS_RTS, IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_SQ_PSN |
				      IB_QP_MAX_QP_RD_ATOMIC },
	};
	union ib_gid address;
	int err;

	if (IS_ERR(gid))
		return PTR_ERR(gid);
	address = gid->gid;
	err = rdma_read_gid_l2_fields(gid, NULL, attr.ah_attr.roce.dmac);
	rdma_put_gid_attr(gid);
	rdma_ah_set_port_num(&attr.ah_attr, PORT);
	rdma_ah_set_grh(&attr.ah_attr, &address, 0, IPV4_GID, 64, 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(steps) && !err; i++) {
		attr.qp_state = steps[i].state;
		err = ib_modify_qp(qp, &attr, IB_QP_STATE | steps[i].mask);
	}
	return err;
}

#endif
