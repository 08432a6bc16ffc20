// Linked into sanitized programs. The daemon and the helper get no environment, so they read their options
// from a file beside them, which tests/sanitize.sh writes.
extern "C" {

const char* __asan_default_options()
{
    return "include_if_exists=%d/sanitizer.options";
}

const char* __ubsan_default_options()
{
    return "print_stacktrace=1:include_if_exists=%d/sanitizer.options";
}

const char* __tsan_default_options()
{
    return "include_if_exists=%d/sanitizer.options";
}
}
