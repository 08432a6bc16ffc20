// Linked into sanitized programs. The daemon and the helper get no environment, so they read their options
// from a file beside them, which tests/sanitize.sh writes.
namespace {

/// Tests have PID namespaces of their own, so the number in a report's name is not enough to keep it apart.
/// This runs before the C library can be used.
const char* options()
{
    static char text[] = "include_if_exists=%d/sanitizer.options:log_suffix=.0000000000000000";
    auto ticks = __builtin_readcyclecounter();
    for (char* digit = text + sizeof text - 2; *digit != '.'; --digit, ticks /= 16)
        *digit = "0123456789abcdef"[ticks % 16];
    return text;
}

} // namespace

extern "C" {

const char* __asan_default_options()
{
    return options();
}

const char* __ubsan_default_options()
{
    return "print_stacktrace=1:include_if_exists=%d/sanitizer.options";
}

const char* __tsan_default_options()
{
    return options();
}
}
