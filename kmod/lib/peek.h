/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Single loads from a consumer's buffer in the linear map, which may be unaligned, changing or gone.
 * One that faults gives 0. Any context.
 */
#ifndef CQS_PEEK_H
#define CQS_PEEK_H

#include <linux/types.h>
#include <linux/uaccess.h>

#include "compat.h"

#ifdef CQS_HAVE_ZEROING_FIXUP
/* clang-format off */
#define cqs_peek_with(instruction, type, at)                                       \
	({                                                                         \
		u64 __value;                                                       \
                                                                                   \
		asm volatile("1: " instruction "\n2:\n"                            \
			     _ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_ZERO_REG,       \
						   %0)                             \
			     : "=r"(__value) : "m"(*(const type *)(at)));          \
		(type)__value;                                                     \
	})
#define cqs_peek8(at) cqs_peek_with("movzbl %1, %k0", u8, at)
#define cqs_peek16(at) cqs_peek_with("movzwl %1, %k0", u16, at)
#define cqs_peek32(at) cqs_peek_with("movl %1, %k0", u32, at)
#define cqs_peek64(at) cqs_peek_with("movq %1, %0", u64, at)

static __always_inline bool cqs_can_peek(const u8 *at)
{
	asm goto("1: cmpb $0, %0\n" _ASM_EXTABLE(1b,
						   %l[fault]) : : "m"(*at) : "cc" : fault);
	return true;
fault:
	return false;
}
/* clang-format on */
#else
static __always_inline bool cqs_peek_into(void *to, const void *at, size_t size)
{
#if defined(__get_kernel_nofault) && defined(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS)
	pagefault_disable();
	if (size == 1)
		__get_kernel_nofault(to, at, u8, fault);
	else if (size == 2)
		__get_kernel_nofault(to, at, u16, fault);
	else if (size == 4)
		__get_kernel_nofault(to, at, u32, fault);
	else
		__get_kernel_nofault(to, at, u64, fault);
	pagefault_enable();
	return true;
fault:
	pagefault_enable();
	return false;
#else
	return !copy_from_kernel_nofault(to, at, size);
#endif
}

#define cqs_peek_as(type, at)                                                    \
	({                                                                       \
		type __value;                                                    \
                                                                                 \
		(type)(cqs_peek_into(&__value, at, sizeof(type)) ? __value : 0); \
	})
#define cqs_peek8(at) cqs_peek_as(u8, at)
#define cqs_peek16(at) cqs_peek_as(u16, at)
#define cqs_peek32(at) cqs_peek_as(u32, at)
#define cqs_peek64(at) cqs_peek_as(u64, at)

static __always_inline bool cqs_can_peek(const u8 *at)
{
	u8 byte;

	return cqs_peek_into(&byte, at, sizeof(byte));
}
#endif

#endif
