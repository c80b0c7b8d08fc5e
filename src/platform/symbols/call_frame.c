/* Follows section 6.4 of DWARF 5, and the Linux Standard Base for .eh_frame. */
#include "platform/symbols/call_frame.h"

#include <stdlib.h>
#include <string.h>

/* Encodings of a pointer. */
enum {
    FORM_MASK = 0x0f,
    UNSIGNED_4 = 0x03,
    FROM_ITS_PLACE = 0x10,
    SIGNED_4_FROM_THE_INDEX = 0x3b
};

enum {
    OP_DEREF = 0x06,
    OP_PLUS_UCONST = 0x23,
    OP_BREG0 = 0x70
};

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_ARGS_SIZE = 0x2e,
    /* These have an operand in their low six bits. */
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0
};

enum {
    INDEX_HEADER_BYTES = 12,
    MOST_RECORD_BYTES = 1 << 20,
    MOST_REMEMBERED = 8
};

/* Reading past the end gives zeros, and sets `failed`. Signed values wrap round. */
typedef struct frame_cursor {
    const unsigned char *at, *end;
    uint64_t address; /* of `at` */
    bool failed;
} frame_cursor;

static uint64_t take_fixed(frame_cursor *in, size_t size)
{
    uint64_t value = 0;

    if (size > (size_t)(in->end - in->at)) {
        in->failed = true;
        return 0;
    }
    memcpy(&value, in->at, size);
    in->at += size;
    in->address += size;
    return value;
}

static uint64_t take_leb(frame_cursor *in, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;

    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_fixed(in, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

/* One that its length comes before. */
static frame_cursor take_block(frame_cursor *in)
{
    uint64_t length = take_leb(in, false);

    in->failed |= length > (size_t)(in->end - in->at);
    length = in->failed ? 0 : length;
    frame_cursor block = {in->at, in->at + length, in->address, in->failed};
    in->at += length;
    in->address += length;
    return block;
}

static uint64_t take_pointer(frame_cursor *in, uint64_t encoding)
{
    static const unsigned char sizes[] = {8, 0, 2, 4, 8, 0, 0, 0};
    uint64_t base = (encoding & 0x70) == FROM_ITS_PLACE ? in->address : 0;
    size_t size = sizes[encoding & 7];
    bool is_signed = encoding & 8;
    if (size == 0)
        return base + take_leb(in, is_signed);

    uint64_t value = take_fixed(in, size), sign = is_signed ? 1ULL << (8 * size - 1) : 0;
    return base + ((value ^ sign) - sign);
}

/* Compilers and hand-written assembly use one form: a register and an offset, perhaps read through,
 * perhaps plus a constant. */
static tare_register_rule take_expression(frame_cursor *outer, bool is_address)
{
    frame_cursor in = take_block(outer);
    uint64_t base = take_fixed(&in, 1) - OP_BREG0;
    tare_register_rule rule = {is_address ? TARE_RULE_STORED : TARE_RULE_VALUE, (uint8_t)base, 0,
                               (int32_t)take_leb(&in, true)};

    if (!is_address && in.at < in.end && *in.at == OP_DEREF) {
        take_fixed(&in, 1);
        rule.kind = TARE_RULE_STORED;
        if (in.at < in.end && take_fixed(&in, 1) == OP_PLUS_UCONST)
            rule.addend = (int16_t)take_leb(&in, false);
    }
    return base < TARE_REGISTERS && in.at == in.end && !in.failed
               ? rule
               : (tare_register_rule){TARE_RULE_UNKNOWN};
}

typedef struct frame_program {
    uint64_t code_factor, data_factor, pointer_encoding;
    bool has_augmentation;
    uint64_t address, wanted;
    tare_frame_rules rules, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
} frame_program;

/* Vector registers are no concern of ours. */
static void set_rule(frame_program *self, uint64_t number, tare_register_rule rule)
{
    if (number < TARE_REGISTERS)
        self->rules.of[number] = rule;
}

static void save_at(frame_program *self, uint64_t number, frame_cursor *in, bool is_signed)
{
    int32_t offset = (int32_t)(take_leb(in, is_signed) * self->data_factor);

    set_rule(self, number, (tare_register_rule){TARE_RULE_STORED, TARE_CFA, 0, offset});
}

static tare_register_rule value_of(uint64_t base, int32_t offset)
{
    return base < TARE_REGISTERS ? (tare_register_rule){TARE_RULE_VALUE, (uint8_t)base, 0, offset}
                                 : (tare_register_rule){TARE_RULE_UNKNOWN};
}

static bool run_register_instruction(frame_program *self, frame_cursor *in, uint64_t code,
                                     uint64_t number)
{
    switch (code) {
    case CFA_OFFSET:
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        save_at(self, number, in, code == CFA_OFFSET_EXTENDED_SF);
        return true;
    case CFA_RESTORE:
    case CFA_RESTORE_EXTENDED:
        set_rule(self, number, self->initial.of[number % TARE_REGISTERS]);
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set_rule(
            self, number,
            (tare_register_rule){code == CFA_UNDEFINED ? TARE_RULE_UNDEFINED : TARE_RULE_SAME});
        return true;
    case CFA_REGISTER:
        set_rule(self, number, value_of(take_leb(in, false), 0));
        return true;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        set_rule(self, number, take_expression(in, code == CFA_EXPRESSION));
        return true;
    case CFA_DEF_CFA:
        self->rules.of[TARE_CFA] = value_of(number, (int32_t)take_leb(in, false));
        return true;
    case CFA_DEF_CFA_SF:
        self->rules.of[TARE_CFA] =
            value_of(number, (int32_t)(take_leb(in, true) * self->data_factor));
        return true;
    case CFA_DEF_CFA_REGISTER:
        self->rules.of[TARE_CFA] = value_of(number, self->rules.of[TARE_CFA].offset);
        return true;
    default:
        return code == CFA_ARGS_SIZE;
    }
}

static bool run_instruction(frame_program *self, frame_cursor *in)
{
    uint64_t code = take_fixed(in, 1), operand = code & 0x3f;

    switch (code < CFA_ADVANCE ? code : code - operand) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        return true;
    case CFA_ADVANCE:
        self->address += operand * self->code_factor;
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        self->address += take_fixed(in, 1U << (code - CFA_ADVANCE_1)) * self->code_factor;
        return true;
    case CFA_OFFSET:
    case CFA_RESTORE:
        return run_register_instruction(self, in, code - operand, operand);
    case CFA_REMEMBER_STATE:
        if (self->remembered_count == MOST_REMEMBERED)
            return false;
        self->remembered[self->remembered_count++] = self->rules;
        return true;
    case CFA_RESTORE_STATE:
        if (self->remembered_count == 0)
            return false;
        self->rules = self->remembered[--self->remembered_count];
        return true;
    case CFA_DEF_CFA_OFFSET:
        self->rules.of[TARE_CFA].offset = (int32_t)take_leb(in, false);
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        self->rules.of[TARE_CFA].offset = (int32_t)(take_leb(in, true) * self->data_factor);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        self->rules.of[TARE_CFA] = take_expression(in, false);
        return true;
    default:
        return run_register_instruction(self, in, code, take_leb(in, false));
    }
}

static bool run_program(frame_program *self, frame_cursor *in)
{
    while (in->at < in->end && !in->failed && self->address <= self->wanted) {
        if (!run_instruction(self, in))
            return false;
    }
    return !in->failed;
}

/* Returns the block that the cursor reads, to free. */
static void *load_record(frame_cursor *out, const tare_elf *elf, uint64_t address)
{
    static const unsigned char none[1];
    uint32_t length = 0;
    unsigned char *bytes =
        tare_elf_read(&length, elf, address, sizeof length) && length <= MOST_RECORD_BYTES
            ? tare_elf_load(elf, address + sizeof length, length)
            : NULL;

    *out = bytes ? (frame_cursor){bytes, bytes + length, address + sizeof length}
                 : (frame_cursor){none, none, .failed = true};
    return bytes;
}

/* The common information entry, which a function's own record refers to. */
static bool read_common(frame_program *self, frame_cursor *in)
{
    char augmentation[8] = "";

    take_fixed(in, 4);
    uint64_t version = take_fixed(in, 1);
    for (size_t i = 0; (augmentation[i] = (char)take_fixed(in, 1)); i++) {
        if (i + 1 == sizeof augmentation)
            return false;
    }
    self->code_factor = take_leb(in, false);
    self->data_factor = take_leb(in, true);
    if ((version == 1 ? take_fixed(in, 1) : take_leb(in, false)) != TARE_RETURN_REGISTER)
        return false;

    self->has_augmentation = *augmentation == 'z';
    frame_cursor data = self->has_augmentation ? take_block(in) : *in;
    for (const char *letter = augmentation; *letter; letter++) {
        uint64_t encoding = strchr("LPR", *letter) ? take_fixed(&data, 1) : 0;
        if (*letter == 'P')
            take_pointer(&data, encoding);
        if (*letter == 'R')
            self->pointer_encoding = encoding;
        self->rules.is_signal_frame |= *letter == 'S';
    }
    self->rules.of[TARE_CFA].kind = TARE_RULE_UNKNOWN;
    return run_program(self, in);
}

static bool read_function(frame_program *self, frame_cursor *in, uint64_t address)
{
    self->initial = self->rules;
    self->address = self->rules.function = take_pointer(in, self->pointer_encoding);
    self->wanted = address;
    if (address - self->address >= take_pointer(in, self->pointer_encoding & FORM_MASK))
        return false;
    if (self->has_augmentation)
        take_block(in);
    return run_program(self, in);
}

static void read_index(tare_elf *elf, uint64_t address)
{
    unsigned char header[INDEX_HEADER_BYTES];
    uint32_t count;

    elf->has_frame_index = true;
    if (!tare_elf_read(header, elf, address, sizeof header) || (header[1] & 7) != UNSIGNED_4 ||
        header[2] != UNSIGNED_4 || header[3] != SIGNED_4_FROM_THE_INDEX)
        return;
    memcpy(&count, header + 8, sizeof count);
    elf->frame_index =
        tare_elf_load(elf, address + sizeof header, count * sizeof *elf->frame_index);
    elf->frame_count = elf->frame_index ? count : 0;
}

/* The address of the record that may cover `address`, or 0. */
static uint64_t find_record(tare_elf *elf, uint64_t address)
{
    const Elf64_Phdr *index = tare_elf_segment(elf, PT_GNU_EH_FRAME);
    if (!index)
        return 0;
    if (!elf->has_frame_index)
        read_index(elf, index->p_vaddr);

    size_t low = 0, high = elf->frame_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (elf->frame_index[middle][0] <= (int64_t)(address - index->p_vaddr))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? index->p_vaddr + (uint64_t)elf->frame_index[low - 1][1] : 0;
}

bool tare_find_frame_rules(tare_frame_rules *out, tare_elf *elf, uint64_t address)
{
    frame_program program = {0};
    frame_cursor own, common;
    uint64_t record = find_record(elf, address);
    if (!record)
        return false;

    void *own_bytes = load_record(&own, elf, record);
    uint64_t common_at = own.address;
    void *common_bytes = load_record(&common, elf, common_at - take_fixed(&own, 4));
    bool is_found = read_common(&program, &common) && read_function(&program, &own, address);
    free(own_bytes);
    free(common_bytes);
    *out = program.rules;
    return is_found;
}
