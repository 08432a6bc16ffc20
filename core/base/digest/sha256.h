#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace paddock::digest {

class Sha256 {
public:
    Sha256();
    Sha256& add(std::string_view bytes);
    /// 64 hexadecimal digits. Nothing can be added afterwards.
    std::string finish();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> m_context;
};

std::string sha256(std::string_view bytes);

} // namespace paddock::digest
