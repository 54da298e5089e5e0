/* The structure of a module: its directives, variables and functions. */
#include "ptx/translator.h"

static bool next_is(const translator *tr, const char *text) {
    return strcmp(peek(tr, 0), text) == 0;
}

static bool next_is_module_variable(const translator *tr) {
    return next_is(tr, ".shared") || next_is(tr, ".global") || next_is(tr, ".const");
}

static void translate_local_array(translator *tr) {
    symbol array = declare_variable(tr);
    expect(tr, ";");
    emit(tr, "__builtin_memset(r+%zu,0xFF,%zu);\n", array.index, array.size);
}

static void translate_label(translator *tr) {
    const char *name = take(tr);
    expect(tr, ":");
    emit(tr, "%s:;\n", name);
    if (take_if(tr, ".branchtargets")) {
        emit(tr, "static void *const %s[]={", name);
        do {
            emit(tr, "&&%s,", take(tr));
        } while (take_if(tr, ","));
        expect(tr, ";");
        emit(tr, "};\n");
    }
}

static void translate_statement(translator *tr) {
    if (take_if(tr, ".reg")) {
        declare_registers(tr);
    } else if (next_is(tr, ".local")) {
        translate_local_array(tr);
    } else if (next_is(tr, ".param") || next_is_module_variable(tr)) {
        declare_variable(tr);
        expect(tr, ";");
    } else if (take_if(tr, ".pragma")) {
        skip_past(tr, ";");
    } else if (take_if(tr, ".loc")) {
        skip_line(tr);
    } else if (strcmp(peek(tr, 1), ":") == 0) {
        translate_label(tr);
    } else {
        translate_instruction(tr);
    }
}

static void translate_body(translator *tr) {
    size_t outer_symbols[32];
    size_t depth = 0;
    do {
        if (take_if(tr, "{")) {
            if (depth == COUNT_OF(outer_symbols)) {
                refuse(tr, "blocks nest too deeply");
            }
            outer_symbols[depth++] = tr->symbol_count;
        } else if (depth == 0) {
            expect(tr, "{");
        } else if (take_if(tr, "}")) {
            tr->symbol_count = outer_symbols[--depth];
        } else {
            translate_statement(tr);
        }
    } while (depth > 0);
}

static void read_parameters(translator *tr) {
    if (!take_if(tr, "(") || take_if(tr, ")")) {
        return;
    }
    do {
        symbol declared = declare_variable(tr);
        ptx_parameter parameter = {declared.index, declared.size};
        APPEND(tr->function.parameters, tr->function.parameter_count, parameter);
    } while (take_if(tr, ","));
    expect(tr, ")");
}

static void read_tuning(translator *tr) {
    for (;;) {
        if (take_if(tr, ".maxntid")) {
            tr->function.max_threads = 1;
            do {
                tr->function.max_threads *= take_count(tr);
            } while (take_if(tr, ","));
        } else if (take_if(tr, ".minnctapersm") || take_if(tr, ".maxnreg")) {
            take_count(tr);
        } else if (!take_if(tr, ".noreturn")) {
            return;
        }
    }
}

/* Numbers start at 1. A function keeps the number of its prototype. */
static size_t number_function(translator *tr, const char *name) {
    size_t number = 0;
    if (!find_symbol(tr, name, &number)) {
        number = ++tr->function_count;
        emit(tr, "thread_function " FUNCTION_FORMAT ";\nstatic const u32 slots_%zu;\n", number, number);
    }
    return number;
}

static void define_function(translator *tr) {
    ptx_kernel *function = &tr->function;
    tr->resume_points = 0;
    emit(tr, "thread_state " FUNCTION_FORMAT "(thread *self, slot *frame) {\n", function->number);
    emit(tr, "register thread *t=self;register slot *r=frame;register void *p;f64 whole;\n");
    emit(tr, "switch(r[0].u32){case 0:;\n");
    translate_body(tr);
    emit(tr, "}\nreturn THREAD_FINISHED;\n}\n");
    emit(tr, "static const u32 slots_%zu=%zu;\n", function->number, function->frame_slots);
}

static void translate_function(translator *tr, bool is_kernel) {
    ptx_module *module = tr->module;
    size_t outer_symbols = tr->symbol_count;
    tr->function = (ptx_kernel){.frame_slots = 1};
    read_parameters(tr); /* the result */
    symbol declared = {.name = take(tr), .kind = SYMBOL_FUNCTION};
    declared.index = tr->function.number = number_function(tr, declared.name);
    read_parameters(tr);
    tr->function.argument_slots = tr->function.frame_slots;
    read_tuning(tr);
    APPEND(tr->symbols, tr->symbol_count, declared); /* so that it can call itself */
    if (!take_if(tr, ";")) {
        define_function(tr);
    }
    tr->symbol_count = outer_symbols;
    APPEND(tr->symbols, tr->symbol_count, declared);
    if (is_kernel) {
        tr->function.name = must_have(strdup(declared.name));
        APPEND(module->kernels, module->kernel_count, tr->function);
    } else {
        module->call_slots += tr->function.frame_slots;
        free(tr->function.parameters);
    }
    tr->function = (ptx_kernel){0};
}

static void read_target(translator *tr) {
    const char *target = take(tr);
    if (strncmp(target, "sm_", strlen("sm_")) != 0) {
        refuse(tr, "unknown target '%s'", target);
    }
    tr->module->capability = (int)strtol(target + strlen("sm_"), NULL, 10);
    skip_line(tr);
}

static void translate_directive(translator *tr) {
    if (take_if(tr, ".version") || take_if(tr, ".address_size") || take_if(tr, ".file")) {
        skip_line(tr);
    } else if (take_if(tr, ".target")) {
        read_target(tr);
    } else if (take_if(tr, ".section")) { /* debugging information */
        skip_past(tr, "}");
    } else if (take_if(tr, ".entry")) {
        translate_function(tr, true);
    } else if (take_if(tr, ".func")) {
        translate_function(tr, false);
    } else if (next_is_module_variable(tr)) {
        declare_variable(tr);
        expect(tr, ";");
    } else if (take_if(tr, ".extern")) {
        if (!next_is(tr, ".shared")) {
            refuse(tr, "external functions and variables, such as printf, are not simulated");
        }
    } else if (!take_if(tr, ".visible") && !take_if(tr, ".weak")) {
        refuse(tr, "unknown directive '%s'", take(tr));
    }
}

static bool translate_module(translator *tr) {
    if (setjmp(tr->failure)) {
        return false;
    }
    while (tr->position < tr->token_count) {
        translate_directive(tr);
    }
    if (!tr->module->capability) {
        refuse(tr, "the text has no .target");
    }
    return true;
}

bool ptx_translate(const char *ptx, ptx_module *module) {
    *module = (ptx_module){0};
    APPEND(module->shared_sizes, module->shared_count, 0); /* DYNAMIC_SHARED */
    size_t length = 0;
    translator tr = {.module = module, .out = must_have(open_memstream(&module->source, &length))};
    read_tokens(&tr, ptx);
    bool translated = translate_module(&tr);
    fclose(tr.out);
    free(tr.function.parameters);
    free(tr.symbols);
    free(tr.tokens);
    free(tr.spellings);
    return translated;
}

void ptx_module_free(ptx_module *module) {
    for (size_t i = 0; i < module->kernel_count; i++) {
        free(module->kernels[i].name);
        free(module->kernels[i].parameters);
    }
    for (size_t i = 0; i < module->global_count; i++) {
        free(module->globals[i].name);
        free(module->globals[i].bytes);
        free(module->globals[i].pointers);
    }
    free(module->kernels);
    free(module->globals);
    free(module->shared_sizes);
    free(module->source);
}
