#pragma once

#include "core/features/blueprints/recipe.h"
#include "core/setup/blueprint/built.h"
#include "core/setup/blueprint/fetch.h"

#include <condition_variable>
#include <mutex>
#include <set>

namespace paddock::blueprints {

/// The keys that are being built. Whoever needs one of them waits, and then finds it in the cache.
struct KeysInWork {
    std::mutex mutex;
    std::condition_variable freed;
    std::set<std::string> keys;
};

/// Finds each part of a recipe in the cache, or has it made. It blocks, so it runs on a worker.
class Assembly {
public:
    struct Job {
        Recipe recipe;
        blueprint::Fetch fetch;
        std::string from;     ///< As in a Spec.
        bool rebuild = false; ///< Nothing is taken from the cache.
        /// Told what takes time, other than a step.
        std::function<void(const std::string& title)> announce;
        /// Runs the steps on `below`, whose `draft` gets what they write.
        std::function<Result<>(const blueprint::Stage& stage, const blueprint::Built& below)> runStage;
    };
    Assembly(blueprint::Cache cache, std::shared_ptr<KeysInWork> inWork, Job job);

    Result<blueprint::Built> run();

private:
    using Make = std::function<Result<blueprint::Cache::Item>(const std::string& draft)>;

    Result<> addImage(const policy::ImageName& name);
    Result<> addRepository(const policy::PinnedRepository& repository);
    Result<> addLayer(const Recipe::Part& part);
    Result<std::string> keyOf(const blueprint::Stage& stage, std::vector<std::string>& unmatched) const;
    std::vector<std::string> foundations() const;
    Result<blueprint::Cache::Item> obtain(const std::string& key, const Make& make);
    Result<> claim(const std::string& key);

    blueprint::Cache m_cache;
    std::shared_ptr<KeysInWork> m_inWork;
    Job m_job;
    blueprint::Built m_built;
};

} // namespace paddock::blueprints
