#pragma once

#include "core/base/text/json.h"

#include <map>
#include <optional>
#include <vector>

namespace paddock::rpc {

/// Checked access to a JSON object that a client sent. A null counts as missing. A wrong type is
/// Code::Invalid, and names the parameter. The object must outlive this.
class Params {
public:
    explicit Params(const Json& object, std::string prefix = {})
        : m_object(&object), m_prefix(std::move(prefix))
    {}

    bool has(const std::string& key) const;
    /// Null if it is missing.
    const Json& raw(const std::string& key) const;

    /// Without a fallback, the parameter is required.
    Result<std::string> text(const std::string& key, std::optional<std::string> fallback = {}) const;
    Result<std::int64_t> integer(const std::string& key, std::int64_t least, std::int64_t most,
                                 std::optional<std::int64_t> fallback = {}) const;
    Result<double> number(const std::string& key, double least, double most) const;
    Result<bool> flag(const std::string& key, bool fallback = false) const;
    Result<std::string> base64(const std::string& key) const;
    Result<Params> object(const std::string& key) const;

    /// These are empty if the parameter is missing.
    Result<std::vector<std::string>> texts(const std::string& key) const;
    Result<std::map<std::string, std::string>> textMap(const std::string& key) const;
    Result<std::vector<Params>> objects(const std::string& key) const;

private:
    std::unexpected<Error> mustBe(const std::string& key, const std::string& what) const;

    const Json* m_object;
    std::string m_prefix;
};

} // namespace paddock::rpc
