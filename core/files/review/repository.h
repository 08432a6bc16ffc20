#pragma once

#include "core/files/review/review.h"

namespace paddock::review {

/// The calls of a Review for one of its repositories alone, with paths from that one's top.
class Repository {
public:
    explicit Repository(Review& review) : m_context(&review.context()) {}

    Result<> setDestination(const std::string& branch);

    Result<std::uint64_t> fingerprint();
    Result<std::size_t> countChanges();
    Result<std::pair<std::int64_t, std::int64_t>> countLines();
    Result<Work> work();

    Result<Changes> changes();
    Result<> markShown(const std::vector<Change>& changes);
    Result<Change> file(const std::string& path);
    Result<std::string> content(const std::string& path, Side side, const std::string& version);
    Result<std::string> patch(std::vector<LeftOut>* tooLarge);
    Result<std::string> patch(const Selection& selection, Exported& chosen);
    Result<std::string> finalPatch();
    Result<Written> writtenAt(const std::string& path);

    Result<Exported> exportChanges(const ExportRequest& request);
    Result<std::vector<std::string>> undo(const sys::Environment& environment);

private:
    Context* m_context;
};

} // namespace paddock::review
