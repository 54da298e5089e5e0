/* Instructions that compute a register from other registers. */
#include <fenv.h>
#include <inttypes.h>

#include "ptx/translator.h"

enum { INTEGER = UNSIGNED | SIGNED, NUMBER = INTEGER | FLOATING, LOGICAL = UNSIGNED | PREDICATE };

/* `operands` has a letter for each operand's type: t is the instruction's own, b its unsigned twin,
 * w twice as wide, u is u32 and p is a predicate.
 *
 * In `code`, $0 to $4 are the operands, $B is the type's width in bits, $U its unsigned twin, $W the
 * type twice as wide, and $F the suffix of its <math.h> functions. */
typedef struct rule {
    const char *name;
    unsigned kinds;
    const char *operands, *code;
} rule;

static const rule rules[] = {
    {"add", NUMBER, "ttt", "$0=$1+$2"},
    {"sub", NUMBER, "ttt", "$0=$1-$2"},
    {"neg", NUMBER, "tt", "$0=-$1"},
    {"selp", NUMBER, "tttp", "$0=$3?$1:$2"},

    {"mul", FLOATING, "ttt", "$0=$1*$2"},
    {"fma", FLOATING, "tttt", "$0=__builtin_fma$F($1,$2,$3)"},
    {"mad", FLOATING, "tttt", "$0=__builtin_fma$F($1,$2,$3)"},
    {"div", FLOATING, "ttt", "$0=$1/$2"},
    {"rcp", FLOATING, "tt", "$0=1/$1"},
    {"sqrt", FLOATING, "tt", "$0=__builtin_sqrt$F($1)"},
    {"abs", FLOATING, "tt", "$0=__builtin_fabs$F($1)"},
    {"copysign", FLOATING, "ttt", "$0=__builtin_copysign$F($2,$1)"},
    {"min", FLOATING, "ttt", "$0=FLOAT_MIN($1,$2)"},
    {"max", FLOATING, "ttt", "$0=FLOAT_MAX($1,$2)"},

    /* The hardware is within a few units in the last place of these. */
    {"div.approx", FLOATING, "ttt", "$0=$1/$2"},
    {"div.full", FLOATING, "ttt", "$0=$1/$2"},
    {"rcp.approx", FLOATING, "tt", "$0=1/$1"},
    {"sqrt.approx", FLOATING, "tt", "$0=__builtin_sqrt($1)"},
    {"rsqrt.approx", FLOATING, "tt", "$0=1/__builtin_sqrt($1)"},
    {"ex2.approx", FLOATING, "tt", "$0=__builtin_exp2($1)"},
    {"lg2.approx", FLOATING, "tt", "$0=__builtin_log2($1)"},
    {"sin.approx", FLOATING, "tt", "$0=__builtin_sin($1)"},
    {"cos.approx", FLOATING, "tt", "$0=__builtin_cos($1)"},
    {"tanh.approx", FLOATING, "tt", "$0=__builtin_tanh($1)"},

    {"setp.eq", NUMBER, "ptt", "$0=$1==$2"},
    {"setp.ne", INTEGER, "ptt", "$0=$1!=$2"},
    {"setp.ne", FLOATING, "ptt", "$0=__builtin_islessgreater($1,$2)"},
    {"setp.lt", NUMBER, "ptt", "$0=$1<$2"},
    {"setp.le", NUMBER, "ptt", "$0=$1<=$2"},
    {"setp.gt", NUMBER, "ptt", "$0=$1>$2"},
    {"setp.ge", NUMBER, "ptt", "$0=$1>=$2"},
    {"setp.lo", UNSIGNED, "ptt", "$0=$1<$2"},
    {"setp.ls", UNSIGNED, "ptt", "$0=$1<=$2"},
    {"setp.hi", UNSIGNED, "ptt", "$0=$1>$2"},
    {"setp.hs", UNSIGNED, "ptt", "$0=$1>=$2"},
    {"setp.equ", FLOATING, "ptt", "$0=!__builtin_islessgreater($1,$2)"},
    {"setp.neu", FLOATING, "ptt", "$0=$1!=$2"},
    {"setp.ltu", FLOATING, "ptt", "$0=!($1>=$2)"},
    {"setp.leu", FLOATING, "ptt", "$0=!($1>$2)"},
    {"setp.gtu", FLOATING, "ptt", "$0=!($1<=$2)"},
    {"setp.geu", FLOATING, "ptt", "$0=!($1<$2)"},
    {"setp.num", FLOATING, "ptt", "$0=!__builtin_isunordered($1,$2)"},
    {"setp.nan", FLOATING, "ptt", "$0=__builtin_isunordered($1,$2)"},
    {"testp.finite", FLOATING, "pt", "$0=!!__builtin_isfinite($1)"},
    {"testp.infinite", FLOATING, "pt", "$0=!!__builtin_isinf($1)"},
    {"testp.number", FLOATING, "pt", "$0=$1==$1"},
    {"testp.notanumber", FLOATING, "pt", "$0=$1!=$1"},

    {"mul.lo", INTEGER, "ttt", "$0=$1*$2"},
    {"mul.hi", INTEGER, "ttt", "$0=($W)$1*$2>>$B"},
    {"mul.wide", INTEGER, "wtt", "$0=($W)$1*$2"},
    {"mad.lo", INTEGER, "tttt", "$0=$1*$2+$3"},
    {"mad.hi", INTEGER, "tttt", "$0=(($W)$1*$2>>$B)+$3"},
    {"mad.wide", INTEGER, "wttw", "$0=($W)$1*$2+$3"},
    {"abs", SIGNED, "tt", "$0=$1<0?-$1:$1"},
    {"min", INTEGER, "ttt", "$0=$1<$2?$1:$2"},
    {"max", INTEGER, "ttt", "$0=$1>$2?$1:$2"},

    /* A GPU does not trap on division by zero, or on its overflow. */
    {"div", UNSIGNED, "ttt", "$0=$2?$1/$2:-1"},
    {"rem", UNSIGNED, "ttt", "$0=$2?$1%$2:-1"},
    {"div", SIGNED, "ttt", "$0=$2==-1?-$1:$2?$1/$2:-1"},
    {"rem", SIGNED, "ttt", "$0=$2==-1?0:$2?$1%$2:-1"},

    {"add.cc", INTEGER, "bbb", "WITH_CARRY(t,$0,$B,(u128)$1+$2)"},
    {"addc.cc", INTEGER, "bbb", "WITH_CARRY(t,$0,$B,(u128)$1+$2+t->carry)"},
    {"addc", INTEGER, "bbb", "$0=$1+$2+t->carry"},
    {"sub.cc", INTEGER, "bbb", "WITH_CARRY(t,$0,$B,(u128)$1-$2)"},
    {"subc.cc", INTEGER, "bbb", "WITH_CARRY(t,$0,$B,(u128)$1-$2-t->carry)"},
    {"subc", INTEGER, "bbb", "$0=$1-$2-t->carry"},
    {"mad.lo.cc", INTEGER, "bttb", "WITH_CARRY(t,$0,$B,(u128)($U)($1*$2)+$3)"},
    {"mad.hi.cc", INTEGER, "bttb", "WITH_CARRY(t,$0,$B,(u128)($U)(($W)$1*$2>>$B)+$3)"},
    {"madc.lo.cc", INTEGER, "bttb", "WITH_CARRY(t,$0,$B,(u128)($U)($1*$2)+$3+t->carry)"},
    {"madc.hi.cc", INTEGER, "bttb", "WITH_CARRY(t,$0,$B,(u128)($U)(($W)$1*$2>>$B)+$3+t->carry)"},
    {"madc.lo", INTEGER, "bttb", "$0=$1*$2+$3+t->carry"},
    {"madc.hi", INTEGER, "bttb", "$0=(($W)$1*$2>>$B)+$3+t->carry"},

    {"and", LOGICAL, "ttt", "$0=$1&$2"},
    {"or", LOGICAL, "ttt", "$0=$1|$2"},
    {"xor", LOGICAL, "ttt", "$0=$1^$2"},
    {"not", UNSIGNED, "tt", "$0=~$1"},
    {"not", PREDICATE, "tt", "$0=!$1"},
    {"cnot", UNSIGNED, "tt", "$0=!$1"},
    {"shl", UNSIGNED, "ttu", "$0=$2<$B?$1<<$2:0"},
    {"shr", UNSIGNED, "ttu", "$0=$2<$B?$1>>$2:0"},
    {"shr", SIGNED, "ttu", "$0=$1>>($2<$B?$2:$B-1)"},
    {"shf.l.wrap", UNSIGNED, "tttu", "$0=((u64)$2<<32|$1)<<($3&31)>>32"},
    {"shf.r.wrap", UNSIGNED, "tttu", "$0=((u64)$2<<32|$1)>>($3&31)"},
    {"shf.l.clamp", UNSIGNED, "tttu", "$0=((u64)$2<<32|$1)<<($3<32?$3:32)>>32"},
    {"shf.r.clamp", UNSIGNED, "tttu", "$0=((u64)$2<<32|$1)>>($3<32?$3:32)"},
    {"popc", UNSIGNED, "ut", "$0=__builtin_popcountll($1)"},
    {"clz", UNSIGNED, "ut", "$0=$1?__builtin_clzll($1)-(64-$B):$B"},
    {"bfind", UNSIGNED, "ut", "$0=$1?63-__builtin_clzll($1):-1"},
    {"bfind.shiftamt", UNSIGNED, "ut", "$0=$1?__builtin_clzll($1)-(64-$B):-1"},
    {"brev", UNSIGNED, "tt", "$0=reverse_bits($1,$B)"},
    {"bfe", UNSIGNED, "bbuu", "$0=extract_bits($1,$2&255,$3&255,$B,0)"},
    {"bfe", SIGNED, "bbuu", "$0=extract_bits($1,$2&255,$3&255,$B,1)"},
    {"bfi", UNSIGNED, "tttuu", "$0=insert_bits($1,$2,$3&255,$4&255)"},
    {"prmt", UNSIGNED, "tttt", "$0=permute_bytes($1,$2,$3)"},
};

static ptx_type operand_type(char letter, ptx_type own) {
    switch (letter) {
    case 'b':
        return type_of(UNSIGNED, own.bytes);
    case 'w':
        return type_of(own.kind, 2 * own.bytes);
    case 'u':
        return type_of(UNSIGNED, 4);
    case 'p':
        return type_of(PREDICATE, 4);
    default:
        return own;
    }
}

static bool is_first_guess(const instruction *in) {
    return in->flushes && in->types[0].bytes == sizeof(f64) && strstr(in->name, ".approx");
}

static expression source_as(translator *tr, const instruction *in, size_t index, ptx_type type) {
    expression value = operand_as(tr, in, index, type);
    if (in->flushes && type.kind == FLOATING) {
        value = expression_of("FLUSH_%s(%s)", type.name, value.text);
    }
    return is_first_guess(in) ? expression_of("upper_half(%s)", value.text) : value;
}

/* Unoptimised code keeps its order, so the mode can change around one statement. */
static void begin_rounding(translator *tr, const instruction *in) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (in->rounding != NEAREST) {
        emit(tr, "fesetround(%d);", modes[in->rounding]);
    }
}

static void finish_result(translator *tr, const instruction *in, ptx_type type) {
    if (in->rounding != NEAREST) {
        emit(tr, "fesetround(%d);", FE_TONEAREST);
    }
    if (type.kind != FLOATING) {
        return;
    }
    expression result = operand_as(tr, in, 0, type);
    if (in->flushes) {
        emit(tr, "%s=FLUSH_%s(%s);", result.text, type.name, result.text);
    }
    if (is_first_guess(in)) {
        emit(tr, "%s=upper_half(%s);", result.text, result.text);
    }
    if (in->saturates) {
        emit(tr, "%s=SATURATE(%s);", result.text, result.text);
    }
}

static expression placeholder(translator *tr, const instruction *in, const rule *chosen, char key) {
    ptx_type own = in->types[0];
    switch (key) {
    case 'B':
        return expression_of("%u", 8 * own.bytes);
    case 'U':
        return expression_of("%s", operand_type('b', own).name);
    case 'W':
        return expression_of("%s", operand_type('w', own).name);
    case 'F':
        return expression_of("%s", own.bytes == sizeof(f32) ? "f" : "");
    case '0':
        return operand_as(tr, in, 0, operand_type(chosen->operands[0], own));
    default:
        return source_as(tr, in, (size_t)(key - '0'), operand_type(chosen->operands[key - '0'], own));
    }
}

static void apply_rule(translator *tr, const instruction *in, const rule *chosen) {
    require_shape(tr, in, 1, strlen(chosen->operands));
    begin_rounding(tr, in);
    for (const char *code = chosen->code; *code; code++) {
        if (*code == '$') {
            emit(tr, "%s", placeholder(tr, in, chosen, *++code).text);
        } else {
            fputc(*code, tr->out);
        }
    }
    emit(tr, ";");
    finish_result(tr, in, operand_type(chosen->operands[0], in->types[0]));
}

static void float_to_integer(translator *tr, const char *result, ptx_type to, ptx_type from) {
    u64 top_bit = (u64)1 << (8 * to.bytes - 1);
    u64 lowest = to.kind == SIGNED ? top_bit : 0;
    u64 from_nan = from.bytes == sizeof(f64) || to.bytes == sizeof(u64) ? top_bit : 0;
    emit(tr, "%s=TO_INTEGER(%s,whole,0x%" PRIx64 ",0x%" PRIx64 ",0x%" PRIx64 ");", result, to.name, lowest,
         ~lowest, from_nan);
}

/* `to_whole` names the function that first rounds to a whole number, or is NULL. */
static void convert(translator *tr, const instruction *in, const char *to_whole) {
    require_shape(tr, in, 2, 2);
    ptx_type to = in->types[0];
    ptx_type from = in->types[1];
    expression result = whole_register(tr, in->operands[0].terms[0], to);
    expression value = source_as(tr, in, 1, from);
    begin_rounding(tr, in);
    if (!to_whole) {
        emit(tr, "%s=(%s)%s;", result.text, to.name, value.text);
    } else if (to.kind == FLOATING) {
        emit(tr, "%s=__builtin_%s(%s);", result.text, to_whole, value.text);
    } else {
        emit(tr, "whole=__builtin_%s(%s);", to_whole, value.text);
        float_to_integer(tr, result.text, to, from);
    }
    finish_result(tr, in, to);
}

bool translate_arithmetic(translator *tr, const instruction *in) {
    static const char *const conversions[][2] = {
        {"cvt", NULL}, {"cvt.rni", "rint"}, {"cvt.rzi", "trunc"}, {"cvt.rmi", "floor"}, {"cvt.rpi", "ceil"}};
    if (in->saturates && in->types[0].kind != FLOATING) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        if (strcmp(in->name, conversions[i][0]) == 0) {
            convert(tr, in, conversions[i][1]);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if ((rules[i].kinds & in->types[0].kind) && strcmp(in->name, rules[i].name) == 0) {
            apply_rule(tr, in, &rules[i]);
            return true;
        }
    }
    return false;
}
