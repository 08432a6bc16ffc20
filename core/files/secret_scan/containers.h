#pragma once

#include <string>
#include <vector>

/// Reading what archives and databases hold. The bytes may be hostile or cut short, and what cannot be read
/// is left out.
namespace paddock::secret_scan {

/// Of a larger archive or database, only so much is read, and so much unpacked.
constexpr std::size_t largestContainer = 8 << 20;
constexpr std::size_t mostUnpacked = 32 << 20;

struct Member {
    std::string path;
    std::string content;
};

/// The files of a zip or tar archive or of a gzip stream, and of archives in those, three deep. `name` is the
/// container's own.
std::vector<Member> membersOf(std::string_view name, std::string_view bytes);

/// Whether it begins like a zip archive or a gzip stream.
bool isCompressed(std::string_view bytes);
/// Whether it begins like an SQLite database or its write-ahead log.
bool isDatabase(std::string_view bytes);
/// The texts of each row on a line, and then every other run of text, such as that of deleted rows.
std::string textOfDatabase(std::string_view bytes);

} // namespace paddock::secret_scan
