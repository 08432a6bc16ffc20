// Linked into the daemon under ThreadSanitizer, which cannot see the locks inside Qt's library. The linker
// sends the calls that hand work to another thread through these, which tell it what Qt guarantees and no
// more.
#include <QObject>
#include <QThreadPool>
#include <functional>
#include <sanitizer/tsan_interface.h>

namespace {

using Slot = QtPrivate::QSlotObjectBase;

struct HandedSlot : Slot {
    explicit HandedSlot(Slot* wrapped) : Slot(&operate), inner(wrapped) {}

    static void operate(int operation, Slot* base, QObject* receiver, void** arguments, bool*)
    {
        auto* const self = static_cast<HandedSlot*>(base);
        __tsan_acquire(self);
        if (operation == Call) {
            self->inner->call(receiver, arguments);
            // The thread that posted it may be the last to let go of it.
            __tsan_release(self);
        } else if (operation == Destroy) {
            self->inner->destroyIfLastRef();
            delete self;
        }
    }

    Slot* inner;
};

} // namespace

#define INVOKE                                                                                               \
    "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv"
#define START_FUNCTION "_ZN11QThreadPool5startESt8functionIFvvEEi"
#define WAIT "_ZN11QThreadPool11waitForDoneEi"

bool realInvoke(QObject*, Slot*, Qt::ConnectionType, void*) asm("__real_" INVOKE);
bool invoke(QObject*, Slot*, Qt::ConnectionType, void*) asm("__wrap_" INVOKE);
void start(QThreadPool*, std::function<void()>, int) asm("__wrap_" START_FUNCTION);
bool realWait(QThreadPool*, int) asm("__real_" WAIT);
bool waitForDone(QThreadPool*, int) asm("__wrap_" WAIT);

bool invoke(QObject* receiver, Slot* slot, Qt::ConnectionType type, void* result)
{
    auto* const handed = new HandedSlot(slot);
    __tsan_release(handed);
    return realInvoke(receiver, handed, type, result);
}

void start(QThreadPool* pool, std::function<void()> function, int priority)
{
    struct HandedWork : QRunnable {
        HandedWork(QThreadPool* owner, std::function<void()> wrapped) : pool(owner), work(std::move(wrapped))
        {}
        void run() override
        {
            __tsan_acquire(this);
            work();
            work = {};
            __tsan_release(pool);
        }
        QThreadPool* pool;
        std::function<void()> work;
    };
    auto* const handed = new HandedWork(pool, std::move(function));
    __tsan_release(handed);
    pool->start(handed, priority);
}

bool waitForDone(QThreadPool* pool, int timeoutMs)
{
    const bool done = realWait(pool, timeoutMs);
    __tsan_acquire(pool);
    return done;
}

/// What Qt's library allocates and frees, it guards with those same locks.
extern "C" const char* __tsan_default_suppressions()
{
    return "called_from_lib:libQt6Core.so\n";
}
