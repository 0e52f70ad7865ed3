// Each function of the interface, with good arguments and bad.

#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "wavesmith.h"

static wavesmith_result *assemble(const char *source, wavesmith_options options) {
    return wavesmith_assemble(source, strlen(source), &options);
}

static void expect_failure(wavesmith_result *result, wavesmith_status status, const char *message) {
    assert(result->status == status && result->size == 0 && strstr(result->log, message));
    assert(result->diagnostic_count > 0 && result->diagnostics[0].is_error);
    wavesmith_free(result);
}

static bool resolve(void *context, const char *name, const char *parent, wavesmith_bytes *contents) {
    assert(strcmp(parent, "main.s") == 0);
    *contents = (wavesmith_bytes){context, strlen(context)};
    return strcmp(name, "delay.inc") == 0;
}

static void options_and_includes(void) {
    wavesmith_definition delay = {"DELAY", 3};
    wavesmith_options options = {.target = "gfx942", .name = "main.s", .format = WAVESMITH_FORMAT_RAW,
                                 .definitions = &delay, .definition_count = 1};
    expect_failure(assemble(".include \"delay.inc\"", options), WAVESMITH_STATUS_SOURCE_ERROR, "may not read");
    options.resolver = resolve;
    options.context = "s_nop DELAY";
    expect_failure(assemble(".include \"other.inc\"", options), WAVESMITH_STATUS_SOURCE_ERROR, "other.inc");

    wavesmith_result *code = assemble(".include \"delay.inc\"", options);
    assert(code->size == 4 && memcmp(code->data, "\x03\x00\x80\xbf", 4) == 0 && *code->log == 0);
    wavesmith_result *text = wavesmith_disassemble(code->data, code->size, "gfx942");
    assert(strstr((const char *)text->data, "s_nop 3") && strlen((const char *)text->data) == text->size);
    wavesmith_free(text);
    wavesmith_free(code);
}

static void diagnostics(void) {
    wavesmith_result *result = assemble(".warning \"careful\"\n  v_mov_b32 v0, v999", (wavesmith_options){.target = "gfx942"});
    assert(result->status == WAVESMITH_STATUS_SOURCE_ERROR && result->diagnostic_count == 2);
    const wavesmith_diagnostic *warning = &result->diagnostics[0], *error = &result->diagnostics[1];
    assert(!warning->is_error && strcmp(warning->message, "careful") == 0);
    assert(error->is_error && strcmp(error->file, "<source>") == 0 && error->line == 2 && error->column == 17);
    wavesmith_free(result);
}

static void linking(void) {
    wavesmith_options options = {.target = "gfx1100", .format = WAVESMITH_FORMAT_RELOCATABLE};
    wavesmith_result *object = assemble(".globl done\ndone: s_endpgm", options);
    wavesmith_bytes twice[] = {{object->data, object->size}, {object->data, object->size}};
    expect_failure(wavesmith_link(twice, 2), WAVESMITH_STATUS_LINK_ERROR, "done");

    wavesmith_result *linked = wavesmith_link(twice, 1);
    wavesmith_result *text = wavesmith_disassemble(linked->data, linked->size, NULL);
    assert(strstr((const char *)text->data, "done:"));
    wavesmith_free(text);
    wavesmith_free(linked);
    wavesmith_free(object);
}

static void hazards(void) {
    const char *source = "global_load_dword v0, v[2:3], off\nv_mov_b32 v1, v0\ns_endpgm";
    wavesmith_result *object = assemble(source, (wavesmith_options){.target = "gfx942", .check = true});
    assert(object->status == WAVESMITH_STATUS_OK && object->diagnostic_count == 1 && object->diagnostics[0].line == 2);
    wavesmith_result *report = wavesmith_check(object->data, object->size);
    assert(report->diagnostic_count == 1 && strstr(report->log, "vmcnt(0)"));
    wavesmith_free(report);
    wavesmith_free(object);
}

static void bad_arguments(void) {
    wavesmith_status invalid = WAVESMITH_STATUS_INVALID_ARGUMENT;
    expect_failure(wavesmith_assemble(NULL, 1, NULL), invalid, "NULL");
    expect_failure(wavesmith_assemble(NULL, 0, NULL), WAVESMITH_STATUS_SOURCE_ERROR, "target");
    expect_failure(assemble("", (wavesmith_options){.target = "gfx1"}), invalid, "gfx1");
    expect_failure(assemble("", (wavesmith_options){.format = 7}), invalid, "wavesmith_format");
    expect_failure(assemble("", (wavesmith_options){.wave_size = 16}), invalid, "32 or 64");
    expect_failure(wavesmith_link(NULL, 0), WAVESMITH_STATUS_LINK_ERROR, "no objects");
    expect_failure(wavesmith_disassemble("\177ELF", 4, NULL), WAVESMITH_STATUS_OBJECT_ERROR, "error");
    wavesmith_free(NULL);
}

int main(void) {
    assert(strchr(wavesmith_version(), '.'));
    assert(wavesmith_has_instruction("gfx1100", "v_dual_mov_b32") && !wavesmith_has_instruction("gfx942", "v_dual_mov_b32"));
    assert(!wavesmith_has_instruction(NULL, NULL));
    options_and_includes();
    diagnostics();
    linking();
    bad_arguments();
    hazards();
}
