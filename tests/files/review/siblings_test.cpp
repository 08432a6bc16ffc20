#include "core/files/review/context.h"
#include "core/files/snapshots/operations.h"
#include "core/files/transfer/discard.h"
#include "core/files/workspace/outside_references.h"
#include "tests/files/review/fault_injection.h"
#include "tests/files/review/review_fixture.h"

namespace paddock::test {
namespace {

/// Changes in two repositories, the project and a sibling or two siblings, and a fault at each system call of
/// an operation in turn.
class SiblingFaults : public ReviewFixture {
protected:
    /// The upper layers are written directly, since not every kernel can mount one that lies in memory.
    void prepare(bool changesProject)
    {
        for (const char* name : names)
            top.write(std::string(name) + "/edit", "1\n");
        start();
        for (std::size_t at = 1; at < (changesProject ? 2 : 3); ++at)
            must(store.create(workspace::siblingId(box.id, at - 1), top.path(names.at(at))));
        work(changesProject ? 0 : 1, "seq 2 > edit");
        reopen();
    }

    void work(std::size_t from, const std::string& script) const
    {
        const auto all = must(workspace::withSiblings(box));
        for (auto at = from; at < all.size(); ++at)
            shell(all[at].upper, script);
    }

    /// The user's files and the review, as a new daemon finds them.
    std::string settled()
    {
        must(snapshots::finishRestore(box));
        must(review::recover(box));
        EXPECT_FALSE(must(review::recover(box)));
        reopen();
        std::string all = testing::PrintToString(must(review->work()).paths);
        for (const auto& each : must(workspace::withSiblings(box)))
            all += sys::readFile(each.upper + "/edit").value_or("");
        for (const char* name : names)
            all += describeTree(top.path(name));
        return all;
    }

    /// `back` leads from the operation's result to its start.
    void sweep(Fault fault, const std::function<bool()>& operation, const std::function<bool()>& back)
    {
        const auto before = settled();
        ASSERT_TRUE(operation());
        const auto after = settled();
        ASSERT_NE(before, after);
        std::set<bool> outcomes;
        bool isDone = true;
        for (int target = 0; !HasFailure(); ++target) {
            SCOPED_TRACE("call " + std::to_string(target));
            if (isDone) {
                ASSERT_TRUE(back());
                ASSERT_EQ(settled(), before);
            }
            const auto verdict = runWithFault(operation, fault, target);
            const auto now = settled();
            ASSERT_TRUE(now == before || now == after) << now;
            isDone = now == after;
            EXPECT_TRUE(isDone || (verdict != Succeeded && verdict != NeverReached));
            if (verdict == NeverReached)
                break;
            outcomes.insert(isDone);
        }
        EXPECT_EQ(outcomes.size(), 2U);
    }

    void sweepExport(Fault fault, bool changesProject, bool undoing)
    {
        inMemory(top, "16M", [&] {
            prepare(changesProject);
            const std::function<bool()> exporting = [&] { return exportAll().has_value(); };
            const std::function<bool()> takingBack = [&] { return review->undo().has_value(); };
            ASSERT_TRUE(!undoing || exporting());
            sweep(fault, undoing ? takingBack : exporting, undoing ? exporting : takingBack);
        });
    }

    void snapshot(const std::string& tag) const
    {
        must(snapshots::take(*review, tag, snapshots::Reason::User,
                             []() -> Result<std::shared_ptr<void>> { return nullptr; }));
    }

    static constexpr std::array names{"project", "lib", "tools"};
};

TEST_F(SiblingFaults, ExportSurvivesAKillAtEachCall)
{
    sweepExport(Fault::Kill, true, false);
}

TEST_F(SiblingFaults, ExportWithoutTheProjectSurvivesTheFailureOfEachCall)
{
    sweepExport(Fault::FailOnce, false, false);
}

TEST_F(SiblingFaults, UndoSurvivesAKillAtEachCall)
{
    sweepExport(Fault::Kill, false, true);
}

TEST_F(SiblingFaults, DiscardSurvivesAKillAtEachCall)
{
    inMemory(top, "16M", [&] {
        prepare(true);
        sweep(
            Fault::Kill,
            [&] { return inbound::discard(*review, {}, named({"edit", "../lib/edit"})).has_value(); },
            [&] { return inbound::undiscard(*review, {}).has_value(); });
    });
}

TEST_F(SiblingFaults, RestoreSurvivesAKillAtEachCall)
{
    inMemory(top, "16M", [&] {
        prepare(true);
        snapshot("earlier");
        work(0, "echo later >> edit");
        snapshot("later");
        sweep(
            Fault::Kill, [&] { return snapshots::restore(*review, "earlier").has_value(); },
            [&] { return snapshots::restore(*review, "later").has_value(); });
    });
}

TEST_F(SiblingFaults, AnExportThatOneHasForgottenIsNotHalfUndone)
{
    inMemory(top, "16M", [&] {
        prepare(true);
        must(exportAll());
        for (int round = 0; round < 20; ++round) {
            work(1, "echo more >> edit");
            must(exportAll());
        }
        for (int round = 0; round < 20; ++round)
            EXPECT_THAT(must(review->undo()), ElementsAre("../lib/edit"));
        EXPECT_FALSE(must(review->changes()).undo);
        EXPECT_FALSE(review->undo());
        EXPECT_EQ(top.read("project/edit"), "1\n2\n");
    });
}

class OutsideReferences : public ProjectFixture {
protected:
    std::vector<std::string> found() const
    {
        std::vector<std::string> lines;
        for (const auto& [folder, namedBy] : findOutsideReferences(around))
            lines.push_back(namedBy + ' ' + workspace::siblingPath(project, folder));
        return lines;
    }

    const workspace::Surroundings around{project, top.mkdir("home"), {top.mkdir("paddock")}};
};

TEST_F(OutsideReferences, AreFoundInEachKindOfManifest)
{
    top.write("lib/.git/HEAD", "");
    top.write("lib/core/x.csproj", "");
    const std::vector<std::pair<std::string, std::string>> manifests{
        {"package.json", R"({"dependencies":{"lib":"file:../lib"}})"},
        {"package.json", R"({"dependencies": {"lib": "link:../lib/core"}})"},
        {"package.json", R"({"workspaces": ["../lib/*"]})"},
        {"web/app/package.json", R"({"dependencies": {"lib": "portal:../../../lib"}})"},
        {"pnpm-workspace.yaml", "packages:\n  - '../lib'\n"},
        {"Cargo.toml", "[dependencies]\nlib = { version = \"1\", path = \"../lib\" }\n"},
        {"go.mod", "replace example.test/lib => ../lib // local\n"},
        {"go.mod", "replace (\n\texample.test/lib v1.0.0 => " + top.path("lib") + "\n)\n"},
        {"go.work", "use (\r\n\t.\r\n\t../lib\r\n)\r\n"},
        {"pyproject.toml", "[tool.uv.sources]\nlib = {path='../lib', editable=true}\n"},
        {"pyproject.toml", "dependencies = [\"lib @ file://" + top.path("lib") + "\"]\n"},
        {"requirements-dev.txt", "-e ../lib[extra]\n"},
        {"Gemfile", "gem 'lib', path: '../lib'\n"},
        {"settings.gradle.kts", "includeBuild(\"../lib\")\n"},
        {"a.csproj", R"(<ProjectReference Include="..\lib\core\x.csproj" />)"},
        {"CMakeLists.txt", "add_subdirectory(${CMAKE_SOURCE_DIR}/../lib lib)\n"},
        {"CMakeLists.txt", "add_subdirectory(\"${CMAKE_SOURCE_DIR}/../lib\" lib)\n"}};
    for (const auto& [name, content] : manifests) {
        const auto path = top.write("project/" + name, content);
        EXPECT_THAT(found(), ElementsAre(name + " ../lib")) << content;
        must(sys::removeTree(path));
    }
}

TEST_F(OutsideReferences, AreFoundBehindLinksButNeverInPrivatePlaces)
{
    shell(top.path(), "mkdir -p lib ui home/.ssh project/own project/node_modules/@x project/node_modules/y; "
                      "touch lib/a.h");
    onHost(
        R"(ln -s ../home/.ssh keys; ln -s ../home home; ln -s ../paddock paddock; ln -s .. up; ln -s own inside
              ln -s /usr/bin/env env; ln -s /etc etc; ln -s ../missing missing
              echo '# lib = { path = "../lib" }' > Cargo.toml; echo '"../../../lib"' > node_modules/y/package.json
              echo '{"own": "file:../own"}' > own/package.json)");
    EXPECT_THAT(found(), IsEmpty());
    onHost("ln -s ../../lib/a.h own/a.h; ln -s ../../../ui node_modules/@x/ui");
    EXPECT_THAT(found(), ElementsAre("own/a.h ../lib", "node_modules/@x/ui ../ui"));
}

} // namespace
} // namespace paddock::test
