#pragma once

#include <string>
#include <string_view>
#include <sys/types.h>

namespace paddock::test {

/// A new folder that is removed with its content. Failures throw.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    std::string path(std::string_view relative = {}) const;
    /// Makes missing parents too. Returns the full path.
    std::string write(std::string_view relative, std::string_view content, mode_t mode = 0644) const;
    std::string mkdir(std::string_view relative) const;
    std::string read(std::string_view relative) const;
    bool has(std::string_view relative) const;

private:
    std::string m_path;
};

/// Every name, type, mode and content beneath a folder, as text that can be compared.
std::string describeTree(const std::string& path);

} // namespace paddock::test
