#include "tests/fuzz/targets/targets.h"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    static const char* const name = std::getenv("PADDOCK_FUZZ_TARGET");
    static const auto target = paddock::fuzz::allTargets().at(name ? name : "");
    target({reinterpret_cast<const char*>(data), size});
    return 0;
}
