// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <string.h>

#include "objdiff/arch.h"
#include "objdiff/layout.h"

#define NOP 0xd503201f
#define SP 31
#define NR_ARGUMENTS 8
#define NR_SCRATCH 19

/* An instruction, by its fixed bits, and where it keeps an offset. */
struct form {
	u32 mask, match;
	u8 shift, bits;
	bool is_signed;
};

enum {
	B,
	B_COND,
	CBZ,
	TBZ,
	LDR_LITERAL,
	ADR,
	NR_DISTANT,
	ADD = NR_DISTANT,
	LDR,
	LDUR,
	LDP,
	NONE
};

static const struct form forms[] = {
	[B] = { 0x7c000000, 0x14000000, 0, 26, true },
	[B_COND] = { 0xff000000, 0x54000000, 5, 19, true },
	[CBZ] = { 0x7e000000, 0x34000000, 5, 19, true },
	[TBZ] = { 0x7e000000, 0x36000000, 5, 14, true },
	[LDR_LITERAL] = { 0x3b000000, 0x18000000, 5, 19, true },
	[ADR] = { 0x9f000000, 0x10000000, 5, 19, true },
	[ADD] = { 0xffc00000, 0x91000000, 10, 12 },
	/* The stores as well. */
	[LDR] = { 0x3b000000, 0x39000000, 10, 12 },
	[LDUR] = { 0x3b200c00, 0x38000000, 12, 9, true },
	[LDP] = { 0x3b800000, 0x29000000, 15, 7, true },
	[NONE] = {},
};

/*
 * Compilers load one address, an anchor, and reach a file's other variables and tables by adding
 * to it, with no relocation. So this follows, in the order of the code, which registers hold one.
 */
struct anchor {
	struct cqs_ref *ref;
	bool used_as_is;
};

static int form_of(u32 word)
{
	int form = 0;

	while ((word & forms[form].mask) != forms[form].match)
		form++;
	return form;
}

static int scale_of(u32 word, int form)
{
	bool vector = word >> 26 & 1;

	if (form == LDR)
		return vector && word >> 23 & 1 ? 4 : (int)(word >> 30);
	if (form == LDP)
		return 2 + (int)(word >> (vector ? 30 : 31));
	return form < NR_DISTANT ? 2 : 0;
}

/* Returns the offset in bytes, and zeroes it in @word. */
static u64 take_offset(u32 *word, int form)
{
	u32 mask = (1U << forms[form].bits) - 1;
	u64 sign = forms[form].is_signed ? mask / 2 + 1 : 0;
	u64 value = *word >> forms[form].shift & mask;

	*word &= ~(mask << forms[form].shift);
	return ((value ^ sign) - sign) << scale_of(*word, form);
}

static void use_as_is(struct anchor *anchor)
{
	anchor->used_as_is = true;
	if (anchor->ref)
		anchor->ref->blank = false;
}

static void derive(struct cqs_section *section, u64 at, struct anchor *anchor, u64 offset)
{
	anchor->ref->blank = !anchor->used_as_is;
	cqs_push(section->found, { .at = at,
				   .section = anchor->ref->section,
				   .offset = anchor->ref->offset + offset });
}

static void follow_branch(struct anchor *anchors, u32 word)
{
	bool is_call = word >> 26 == 0x25 || word >> 10 == 0x358fc0;

	if (is_call || word >> 26 == 0x05 || word >> 25 == 0x6b) {
		for (int i = 0; i < NR_ARGUMENTS; i++)
			use_as_is(&anchors[i]);
	}
	if (is_call)
		memset(anchors, 0, NR_SCRATCH * sizeof(*anchors));
}

static void follow_registers(struct anchor *anchors, u32 word, bool derived)
{
	bool is_memory = (word >> 25 & 5) == 4, is_store = is_memory && !(word >> 22 & 3);
	bool is_pair = is_memory && (word >> 27 & 7) == 5;
	u32 first = word & 31, base = word >> 5 & 31;

	if ((word >> 26 & 7) == 5)
		return follow_branch(anchors, word);
	if (!derived && (word & 0x1f000000) != 0x10000000) /* ADRP reads no register */
		use_as_is(&anchors[base]);
	if ((word >> 25 & 7) == 5)
		use_as_is(&anchors[word >> 16 & 31]);
	if (word >> 26 & 1) /* the register is a vector one */
		return;
	if (is_store || (is_pair && !(word >> 22 & 1)))
		use_as_is(&anchors[first]);
	else if (!is_pair || base != SP) /* the code after an epilogue still has its anchors */
		anchors[first] = (struct anchor){};
}

static void decode_one(struct cqs_section *section, u64 at, struct anchor *anchors)
{
	struct cqs_ref *ref = cqs_ref_at(section, at);
	struct anchor *base;
	bool derived;
	u32 word;
	int form;

	memcpy(&word, section->bytes + at, sizeof(word));
	word = le32toh(word);
	form = form_of(word);
	base = &anchors[word >> 5 & 31];
	derived = !ref && form >= NR_DISTANT && form != NONE && base->ref;
	if (ref)
		ref->branch = form <= TBZ;
	else if (form < NR_DISTANT)
		cqs_layout_add_ref(section, at, at + take_offset(&word, form), form <= TBZ);
	else if (derived)
		derive(section, at, base, take_offset(&word, form));

	follow_registers(anchors, word, derived);
	if (ref && ref->kind == R_AARCH64_ADD_ABS_LO12_NC && !ref->symbol &&
	    !(ref->section->flags & (SHF_MERGE | SHF_EXECINSTR)))
		anchors[word & 31].ref = ref;
	memcpy(section->bytes + at, &(u32){ htole32(word) }, sizeof(word));
	cqs_layout_add_insn(section, at, sizeof(word), word == NOP);
}

static void decode(struct cqs_section *section, u64 at, u64 end)
{
	struct anchor anchors[32] = {};

	for (; at + sizeof(u32) <= end; at += sizeof(u32))
		decode_one(section, at, anchors);
	if (at < end)
		cqs_layout_add_insn(section, at, end - at, false);
}

static void relocate(struct cqs_section *section, struct cqs_ref *ref)
{
	ref->relative = ref->kind == R_AARCH64_PREL32 || ref->kind == R_AARCH64_PREL64;
	/* The instruction that adds the low bits names the target again. */
	ref->blank = ref->kind == R_AARCH64_ADR_PREL_PG_HI21 && !ref->symbol;
	if (ref->kind == R_AARCH64_CALL26 || ref->kind == R_AARCH64_JUMP26 ||
	    ref->kind == R_AARCH64_CONDBR19 || ref->kind == R_AARCH64_TSTBR14)
		ref->kind = 0;
}

const struct cqs_arch cqs_arm64 = {
	.name = "arm64",
	.machine = EM_AARCH64,
	.disassemblers = { "aarch64-linux-gnu-objdump", "llvm-objdump", "objdump" },
	.comment = " //",
	.relocate = relocate,
	.decode = decode,
};
