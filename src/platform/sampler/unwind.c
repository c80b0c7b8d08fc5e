#include "platform/sampler/unwind.h"

#include <string.h>

enum {
    MOST_GUESSES = 48,
    ADDRESS_BITS = 48 /* above them, AArch64 may sign a return address */
};

typedef struct unwind_state {
    uint64_t registers[TARE_REGISTERS + 1];
    bool is_return; /* the program counter is past a call, perhaps past the end of its function */
} unwind_state;

typedef enum unwind_ending {
    UNWIND_GOING,
    UNWIND_COMPLETE,
    UNWIND_TOO_DEEP,
    UNWIND_STUCK
} unwind_ending;

static bool read_word(uint64_t *out, const tare_unwinder *self, uint64_t address)
{
    uint64_t offset = address - (self->header->registers[TARE_STACK_POINTER] - TARE_RED_ZONE);
    if (offset > TARE_STACK_BYTES || offset + sizeof *out > self->header->stack_bytes)
        return false;

    memcpy(out, self->stack + offset, sizeof *out);
    return true;
}

static bool apply_rule(uint64_t *out, const tare_unwinder *self, const unwind_state *state,
                       tare_register_rule rule)
{
    uint64_t value = state->registers[rule.base] + (uint64_t)rule.offset;
    if (rule.kind == TARE_RULE_SAME)
        return true;
    if (rule.kind != TARE_RULE_VALUE &&
        (rule.kind != TARE_RULE_STORED || !read_word(&value, self, value)))
        return false;

    *out = value + (uint64_t)rule.addend;
    return true;
}

static uint64_t code_address(uint64_t word)
{
    return word & ((1ULL << ADDRESS_BITS) - 1);
}

static unwind_ending step(unwind_state *state, const tare_unwinder *self,
                          const tare_frame_rules *rules)
{
    uint64_t *cfa = &state->registers[TARE_CFA], below = state->registers[TARE_STACK_POINTER];
    if (rules->of[TARE_RETURN_REGISTER].kind == TARE_RULE_UNDEFINED)
        return UNWIND_COMPLETE;
    if (!apply_rule(cfa, self, state, rules->of[TARE_CFA]) || *cfa < below + state->is_return)
        return UNWIND_STUCK;

    unwind_state caller = *state;
    caller.registers[TARE_STACK_POINTER] = *cfa;
    for (size_t i = 0; i < TARE_REGISTERS; i++) {
        if (apply_rule(&caller.registers[i], self, state, rules->of[i]) ||
            i != TARE_RETURN_REGISTER)
            continue;
        /* A frame pointer that is not one would mostly lead much further off. */
        return self->header->stack_bytes == TARE_STACK_BYTES &&
                       *cfa - below < 16 * (uint64_t)TARE_STACK_BYTES
                   ? UNWIND_TOO_DEEP
                   : UNWIND_STUCK;
    }
    caller.registers[TARE_PROGRAM_COUNTER] = code_address(caller.registers[TARE_RETURN_REGISTER]);
    caller.is_return = !rules->is_signal_frame;
    *state = caller;
    return UNWIND_GOING;
}

/* Appends frames for as long as the rules lead on. Leaves the state at the last of them. */
static unwind_ending follow_rules(tare_native_stack *out, const tare_unwinder *self,
                                  unwind_state *state)
{
    for (unwind_state next = *state;;) {
        uint64_t address = next.registers[TARE_PROGRAM_COUNTER] - next.is_return;
        tare_code_place *place = tare_code_at(self->map, self->loaded, address);
        if (out->count == TARE_MOST_NATIVE_FRAMES)
            return UNWIND_TOO_DEEP;
        if (!place && out->count > 0)
            return UNWIND_STUCK;

        *state = next;
        out->frames[out->count] = tare_name_place(self->tree, place);
        if (out->frames[out->count++].roles & TARE_ROLE_EVALUATOR && self->stops_at_python)
            return UNWIND_COMPLETE;

        unwind_ending ending =
            place && place->has_rules ? step(&next, self, &place->rules) : UNWIND_STUCK;
        if (ending != UNWIND_GOING)
            return ending;
    }
}

static bool follows_a_call(const tare_unwinder *self, uint64_t address)
{
    const tare_loaded_module *found = tare_module_at(self->map, self->loaded, address);
    unsigned char before[8];
    if (!found || !found->module || !tare_elf_is_code(&found->module->elf, address - found->bias) ||
        !tare_elf_read(before, &found->module->elf, address - found->bias - sizeof before,
                       sizeof before))
        return false;

#ifdef __aarch64__
    return (before[7] & 0xfc) == 0x94 || (before[7] == 0xd6 && before[6] == 0x3f); /* bl, blr */
#else
    bool is_call = before[3] == 0xe8;
    for (size_t i = 1; i + 1 < sizeof before; i++) /* an indirect one, of 2 to 7 bytes */
        is_call |= before[i] == 0xff && (before[i + 1] & 0x38) == 0x10;
    return is_call;
#endif
}

/* Generated code and hand-written kernels lack rules. So this takes the first return address above
 * them from which the rules lead all the way. The frame pointer is as it was, or lies beside that.
 */
static bool scan_for_caller(tare_native_stack *out, const tare_unwinder *self,
                            const unwind_state *stuck)
{
    size_t count = out->count, guesses = 0;
    uint64_t word;

    for (uint64_t at = stuck->registers[TARE_STACK_POINTER];
         guesses < MOST_GUESSES && read_word(&word, self, at); at += sizeof word) {
        if (!follows_a_call(self, code_address(word)))
            continue;
        for (int is_saved = 0; is_saved < 2; is_saved++, guesses++) {
            unwind_state guess = *stuck;
            guess.is_return = true;
            guess.registers[TARE_PROGRAM_COUNTER] = code_address(word);
            guess.registers[TARE_STACK_POINTER] = at + sizeof word;
            if (is_saved)
                read_word(&guess.registers[TARE_FRAME_POINTER], self, at - sizeof word);
            if (follow_rules(out, self, &guess) == UNWIND_COMPLETE)
                return true;
            out->count = count;
        }
    }
    return false;
}

void tare_unwind(tare_native_stack *out, const tare_unwinder *unwinder)
{
    unwind_state state = {.is_return = false};

    memcpy(state.registers, unwinder->header->registers, sizeof unwinder->header->registers);
    out->count = 0;

    unwind_ending ending = follow_rules(out, unwinder, &state);
    out->is_complete = ending == UNWIND_COMPLETE ||
                       (ending == UNWIND_STUCK && scan_for_caller(out, unwinder, &state));
}
