/* DWARF's call frame information, from .eh_frame: how to find the caller at an address. libunwind
 * would do this too, but its archives cannot be linked into a wheel. */
#ifndef TARE_PLATFORM_SYMBOLS_CALL_FRAME_H
#define TARE_PLATFORM_SYMBOLS_CALL_FRAME_H

#include "platform/agent/protocol.h"
#include "platform/symbols/elf_file.h"

/* As the base of a rule: the canonical frame address, which is the caller's stack pointer. */
enum {
    TARE_CFA = TARE_REGISTERS
};

typedef struct tare_register_rule {
    enum __attribute__((packed)) {
        TARE_RULE_SAME,
        TARE_RULE_UNDEFINED,
        TARE_RULE_UNKNOWN, /* an expression that tare does not evaluate */
        TARE_RULE_VALUE,   /* base + offset */
        TARE_RULE_STORED   /* the word at that address */
    } kind;
    uint8_t base;
    int16_t addend; /* to the stored word */
    int32_t offset;
} tare_register_rule;

typedef struct tare_frame_rules {
    uint64_t function; /* where it begins */
    bool is_signal_frame;
    tare_register_rule of[TARE_REGISTERS + 1]; /* each register, and TARE_CFA */
} tare_frame_rules;

bool tare_find_frame_rules(tare_frame_rules *out, tare_elf *elf, uint64_t address);

#endif
