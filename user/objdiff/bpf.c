// SPDX-License-Identifier: GPL-2.0
#include <linux/bpf.h>

#include "objdiff/arch.h"
#include "objdiff/layout.h"

#define SLOT sizeof(struct bpf_insn)
#define OFFSET_AT offsetof(struct bpf_insn, off)
#define IMMEDIATE_AT offsetof(struct bpf_insn, imm)

/* Not in glibc's elf.h. */
#define RELOCATION_ABS64 2

/* Returns the signed field, and zeroes it. */
static u64 take(struct cqs_section *section, u64 at, size_t len)
{
	u64 sign = 1ULL << (8 * len - 1), value = 0;

	if (at + len > section->size)
		return 0;
	for (size_t i = 0; i < len; i++) {
		u8 *byte = &section->bytes[at + (section->big_endian ? len - 1 - i : i)];

		value |= (u64)*byte << 8 * i;
		*byte = 0;
	}
	return (value ^ sign) - sign;
}

static void take_jump(struct cqs_section *section, u64 at)
{
	u8 code = section->bytes[at], registers = section->bytes[at + 1];
	u8 source = section->big_endian ? registers & 15 : registers >> 4;
	u64 slots;

	if (BPF_OP(code) == BPF_EXIT || (BPF_OP(code) == BPF_CALL && source != BPF_PSEUDO_CALL))
		return;
	if (BPF_OP(code) == BPF_CALL || code == (BPF_JMP32 | BPF_JA))
		slots = take(section, at + IMMEDIATE_AT, sizeof(u32));
	else
		slots = take(section, at + OFFSET_AT, sizeof(u16));
	cqs_layout_add_ref(section, at, at + (slots + 1) * SLOT, true);
}

static void decode(struct cqs_section *section, u64 at, u64 end)
{
	while (at < end) {
		u8 code = section->bytes[at];
		u8 len = MIN(end - at, code == (BPF_LD | BPF_DW | BPF_IMM) ? 2 * SLOT : SLOT);

		if (len == SLOT && (BPF_CLASS(code) == BPF_JMP || BPF_CLASS(code) == BPF_JMP32) &&
		    !cqs_ref_at(section, at))
			take_jump(section, at);
		cqs_layout_add_insn(section, at, len, false);
		at += len;
	}
}

static void relocate(struct cqs_section *section, struct cqs_ref *ref)
{
	if (!cqs_section_is_code(section)) {
		ref->offset += take(section, ref->at,
				    ref->kind <= RELOCATION_ABS64 ? sizeof(u64) : sizeof(u32));
	} else if (ref->kind == R_BPF_64_32) {
		ref->offset += (take(section, ref->at + IMMEDIATE_AT, sizeof(u32)) + 1) * SLOT;
		ref->kind = 0;
		ref->branch = true;
	} else {
		ref->offset += take(section, ref->at + IMMEDIATE_AT, sizeof(u32));
	}
}

const struct cqs_arch cqs_bpf = {
	.name = "BPF",
	.machine = EM_BPF,
	.disassemblers = { "llvm-objdump", "bpf-objdump" },
	.comment = " #",
	.relocate = relocate,
	.decode = decode,
};
