// Lets a program that was built with AddressSanitizer start with this library loaded.

/// The start of the loader's `link_map` and `r_debug`. <link.h> would also declare what is defined here.
struct LoadedObject {
    unsigned long address;
    const char* name;
    const void* dynamic;
    LoadedObject* next;
};
struct LoadedObjects {
    int version;
    LoadedObject* first;
};

extern "C" {
[[gnu::weak]] void __asan_init();
[[gnu::weak]] extern LoadedObjects _r_debug;
[[gnu::visibility("hidden")]] extern const char _DYNAMIC[];
}

namespace {

/// AddressSanitizer stops a program in which another library comes before its own, but overlooks one with no
/// name. This runs before it looks, since the library is linked to be initialised first.
[[gnu::constructor]] void stepBehindSanitizer()
{
    if (!__asan_init || !&_r_debug)
        return;
    for (LoadedObject* object = _r_debug.first; object; object = object->next)
        if (object->dynamic == _DYNAMIC)
            object->name = "";
}

} // namespace

/// For glibc before 2.34, where libpthread takes the place of the library that is initialised first.
extern "C" const char* __asan_default_options()
{
    return "verify_asan_link_order=0";
}
