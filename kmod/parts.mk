# SPDX-License-Identifier: GPL-2.0
# The module's parts and flags, for its Kbuild and for the test modules that link some of them.

cqs-part = $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/$(1)/*.c)))
# Link cqs-lib first and cqs-last last: between them lie the sites of the branch hints.
cqs-last := kmod/lib/hint_end.o
cqs-lib := $(filter-out $(cqs-last),$(call cqs-part,lib))
cqs-callchain := $(call cqs-part,callchain)
cqs-watch := $(call cqs-part,record) $(call cqs-part,record/protocol) \
	$(call cqs-part,events) $(call cqs-part,watch)
cqs-iser := $(call cqs-part,iser)
cqs-profile := $(call cqs-part,profile)
cqs-control := $(call cqs-part,encode) $(call cqs-part,control)

ccflags-y += -I$(src)/kmod -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-y += -fmacro-prefix-map=$(src)/= $(if $(HINTS),-DCQS_HINTS_$(HINTS))
# The second flag is for the kernel's own headers, as in the kernels that chose C11 themselves.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11 -Wno-shift-negative-value)
# Without vector registers, gcc 12 "vectorises" two stores into more shifts than it saves.
ccflags-y += -fno-tree-slp-vectorize
# Else gcc may realign a hook's stack and copy its return address. CQS_CALLER would find that copy,
# and no stack through the hook could be remembered.
ccflags-y += $(call cc-option,-maccumulate-outgoing-args)

# RDMA_DIR is a vendor's stack, whose headers and symbol versions go before the kernel's.
ifneq ($(RDMA_DIR),)
ifeq ($(and $(filter /%,$(RDMA_DIR)),$(wildcard $(RDMA_DIR)/Module.symvers),$(wildcard $(RDMA_DIR)/include/rdma)),)
$(error RDMA_DIR=$(RDMA_DIR): give the absolute path of the folder with the stack's Module.symvers and include/rdma)
endif
NOSTDINC_FLAGS += -I$(RDMA_DIR)/include -I$(RDMA_DIR)/include/uapi
# modpost lets a symbol be replaced only by a module with another path.
$(obj)/vendor.symvers: FORCE
	@sed 's|\t|\tvendor/|2' $(RDMA_DIR)/Module.symvers >$@
always-y += vendor.symvers
KBUILD_EXTRA_SYMBOLS += $(obj)/vendor.symvers
ccflags-y += -DCQS_RDMA_DIR='"$(RDMA_DIR)"'
# The headers of OFED rely on this one without including it.
ccflags-y += $(addprefix -include ,$(wildcard $(RDMA_DIR)/include/linux/compat-2.6.h))
endif

# $(call cqs-have,NAME,TEXT,HEADER) defines CQS_HAVE_NAME for compat.h if HEADER holds TEXT.
cqs-header = $(firstword $(wildcard $(RDMA_DIR:=/include/$(1))) $(srctree)/include/$(1))
cqs-have = $(shell grep -qswF '$(2)' $(call cqs-header,$(3)) && echo -DCQS_HAVE_$(1))
# $(call cqs-verb-takes,NAME,VERB,TYPE) does so if that entry of ib_device_ops has such a parameter.
cqs-verb-takes = $(shell sed -n '/[*]$(2)[^_a-z]/,/;/p' $(call cqs-header,rdma/ib_verbs.h) 2>/dev/null | \
	grep -qw $(3) && echo -DCQS_HAVE_$(1))
# $(call cqs-exports,NAME,SYMBOL,FOLDER) does so if the Module.symvers there has that symbol.
cqs-exports = $(shell grep -qsw $(2) $(3)/Module.symvers && echo -DCQS_HAVE_$(1))
cqs-features := $(call cqs-have,GENL_INFO_DUMP,genl_info_dump,net/genetlink.h) \
	$(call cqs-have,LINUX_UNALIGNED,get_unaligned,linux/unaligned.h) \
	$(call cqs-have,WQ_PERCPU,WQ_PERCPU,linux/workqueue.h) \
	$(call cqs-have,HRTIMER_SETUP,hrtimer_setup,linux/hrtimer.h) \
	$(call cqs-have,RESTRACK_DETAILS,show_details,rdma/restrack.h) \
	$(call cqs-have,PANIC_NOTIFIER,panic_notifier_list,linux/panic_notifier.h) \
	$(call cqs-have,RB_ADD,rb_add,linux/rbtree.h) \
	$(call cqs-have,NLA_STRSCPY,nla_strscpy,net/netlink.h) \
	$(call cqs-have,GET_KRETPROBE,get_kretprobe,linux/kprobes.h) \
	$(call cqs-have,IRQ_WORK_IS_BUSY,irq_work_is_busy,linux/irq_work.h) \
	$(call cqs-have,KTHREAD_COMPLETE_AND_EXIT,kthread_complete_and_exit,linux/kthread.h) \
	$(call cqs-have,SEQ_ESCAPE_STR,seq_escape_str,linux/seq_file.h) \
	$(call cqs-have,SWITCH_PREV_STATE,unsigned int prev_state,trace/events/sched.h) \
	$(call cqs-have,TASK_IS_RUNNING,task_is_running,linux/sched.h) \
	$(call cqs-have,IB_MAP_SGTABLE,ib_dma_map_sgtable_attrs,rdma/ib_verbs.h) \
	$(call cqs-have,HW_PORT_STATS,alloc_hw_port_stats,rdma/ib_verbs.h) \
	$(call cqs-have,STAT_DESC,rdma_stat_desc,rdma/ib_verbs.h) \
	$(call cqs-have,RESTRACK_SRQ,RDMA_RESTRACK_SRQ,rdma/restrack.h) \
	$(call cqs-have,DRIVER_IRDMA,RDMA_DRIVER_IRDMA,uapi/rdma/ib_user_ioctl_verbs.h) \
	$(call cqs-verb-takes,CREATE_QP_ON_PD,create_qp,ib_pd) \
	$(call cqs-verb-takes,CREATE_CQ_BUNDLE,create_cq,uverbs_attr_bundle) \
	$(call cqs-verb-takes,USER_MR_DMAH,reg_user_mr,ib_dmah) \
	$(call cqs-exports,FILTER_IRQ_STACKS,filter_irq_stacks,$(objtree)) \
	$(call cqs-exports,RESTRACK_BEGIN_DEL,rdma_restrack_begin_del,$(or $(RDMA_DIR),$(objtree)))
ccflags-y += $(cqs-features)
# kvmalloc() and its kin have moved, and too many files use them for each to include compat.h.
ccflags-y += $(if $(call cqs-have,KVMALLOC,kvfree,linux/slab.h),,-include linux/mm.h)
