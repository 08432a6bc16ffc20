#include "core/base/loop/boundary.h"
#include "core/base/loop/fd_watch.h"
#include "core/base/loop/token.h"
#include "core/base/loop/workers.h"
#include "core/base/sys/fd.h"
#include "core/record/database/store.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

#include <QTimer>
#include <future>

namespace paddock::test {
namespace {

using testing::ElementsAre;

[[noreturn]] void throwPlanted()
{
    throw std::runtime_error("planted\x1b");
}

struct Aborting : QObject, loop::Boundary {
    void abort(const Error& cause) override { causes.push_back(cause.message()); }
    std::vector<std::string> causes;
};

class Loop : public testing::Test {
protected:
    static bool runUntil(const std::function<bool()>& condition)
    {
        return eventually([&] {
            QCoreApplication::processEvents();
            return condition();
        });
    }

    int argc = 0;
    loop::Application application{argc, nullptr};
    loop::Workers workers;
    const std::string planted = "Paddock met an internal error (planted?)";
};

TEST_F(Loop, AStrandGoesOnAfterWorkThatThrows)
{
    loop::Strand strand(workers);
    std::vector<std::string> told;
    const auto tell = [&](const Result<int>& got) {
        told.push_back(got ? std::to_string(*got) : got.error().message());
    };
    strand.run([]() -> int { throwPlanted(); }, tell);
    strand.start(throwPlanted);
    workers.start(throwPlanted);
    strand.run([] {}, [](const Result<>&) { throwPlanted(); });
    strand.run([]() -> Result<int> { return 7; }, tell);
    ASSERT_TRUE(runUntil([&] { return told.size() == 2; }));
    EXPECT_THAT(told, ElementsAre(planted, "7"));
}

TEST_F(Loop, ACallbackThatThrowsAbortsOnlyTheNearestBoundary)
{
    Aborting outer;
    Aborting inner;
    inner.setParent(&outer);
    QObject child(&inner);
    const auto pipe = must(sys::makePipe());
    loop::FdWatch watch(
        pipe.write.get(), loop::FdWatch::Ready::ToWrite,
        [&] {
            watch.setEnabled(false);
            throwPlanted();
        },
        &child);
    watch.setEnabled(true);
    QTimer::singleShot(0, &child, throwPlanted);
    QTimer::singleShot(0, &application, throwPlanted);
    ASSERT_TRUE(runUntil([&] { return inner.causes.size() == 2; }));
    EXPECT_THAT(inner.causes, ElementsAre(planted, planted));
    EXPECT_THAT(outer.causes, ElementsAre());
}

TEST_F(Loop, ATokenCallsBackOnceWhenItsLastHolderLetsGoOrTakesTooLong)
{
    int released = 0;
    int impatient = 0;
    int orphaned = 0;
    auto token = loop::whenReleased(application, [&] { ++released; });
    auto copy = std::exchange(token, {});
    auto stuck = loop::whenReleased(application, [&] { ++impatient; }, std::chrono::milliseconds(1));
    auto context = std::make_unique<QObject>();
    auto late = loop::whenReleased(*context, [&] { ++orphaned; });
    ASSERT_TRUE(runUntil([&] { return impatient == 1; }));
    EXPECT_EQ(released, 0);
    context.reset();
    late.reset();
    stuck.reset();
    copy.reset();
    ASSERT_TRUE(runUntil([&] { return released == 1; }));
    EXPECT_EQ(impatient, 1);
    EXPECT_EQ(orphaned, 0);
}

TEST(WriterThread, DropsAChangeThatThrowsAndKeepsTheOthers)
{
    const TempFolder folder;
    auto store = must(database::Store::open(folder.path("state.db"), [](const std::string&) {}));
    const auto flush = [&] {
        const auto written = std::make_shared<std::promise<Result<>>>();
        auto outcome = written->get_future();
        store.writer->flush([written](Result<> flushed) { written->set_value(std::move(flushed)); });
        return outcome.get();
    };
    store.writer->queue(database::addProject("/before"));
    store.writer->queue([](database::Database&) -> Result<> { throwPlanted(); });
    store.writer->flush([](const Result<>&) { throwPlanted(); });
    store.writer->queue(database::addProject("/after"));
    ASSERT_TRUE(eventually([&] { return flush().has_value(); }));
    EXPECT_THAT(must(database::readProjects(store.reader)),
                testing::UnorderedElementsAre("/before", "/after"));
}

} // namespace
} // namespace paddock::test
